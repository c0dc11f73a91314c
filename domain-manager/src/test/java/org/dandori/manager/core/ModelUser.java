package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.table.DataFile;
import org.dandori.table.Task;

/** Runs, edits and retries one workflow in one folder, and brings the outputs home whenever their machine is on. */
final class ModelUser implements ModelCalls.Party {
    private static final String NAME = "ada";
    private static final String MARK = "boot 1:1 word 2";

    private final FaultSimulation simulation;
    private final ModelFiles files;
    private final SplittableRandom random;
    private final Set<String> delivering = new HashSet<>();
    private ModelWorkflow workflow;
    private int submissions;
    private int submitting;
    private double awayUntil;

    ModelUser(FaultSimulation simulation, ModelFiles files) {
        this.simulation = simulation;
        this.files = files;
        random = simulation.random;
        workflow = ModelWorkflow.random(random);
        workflow.sources().forEach((path, value) -> files.folder.write(files.folder.file(path, value)));
    }

    @Override
    public boolean isAlive() {
        return true;
    }

    @Override
    public boolean reachesManager() {
        return true;
    }

    ModelWorkflow workflow() {
        return workflow;
    }

    boolean isIdle() {
        return submitting == 0 && delivering.isEmpty() && undelivered().isEmpty();
    }

    void goAway(double seconds) {
        awayUntil = simulation.now + seconds;
    }

    void editAndSubmit() {
        int whim = files.varies ? random.nextInt(4) : 3;
        if (whim == 0) {
            workflow = workflow.withCommand(random.nextInt(workflow.steps().size()), "edit" + submissions);
        } else if (whim == 1 && submitting == 0 && simulation.world().active.isEmpty()) {
            String source = "source" + random.nextInt(2);
            workflow = workflow.withSource(source, "edit" + submissions);
            files.folder.write(files.folder.file(source, workflow.sources().get(source)));
        }
        List<String> after =
                random.nextInt(6) == 0 && simulation.store.jobs.containsKey("1") ? List.of("1") : List.of();
        submit(
                random.nextInt(4) == 0
                        ? workflow.first(1 + random.nextInt(workflow.steps().size() - 1))
                        : workflow,
                after,
                !after.isEmpty());
    }

    void submit(ModelWorkflow table, List<String> after, boolean doubt) {
        submitting++;
        String key = "files" + submissions++;
        Origin origin = origin();
        ModelReading reading = new ModelReading(table, files.folder, doubt, Set.of(), needsUpload(origin));
        Map<String, DataFile> facts = new TreeMap<>();
        table.steps().stream()
                .filter(ModelWorkflow.Step::temporary)
                .forEach(step -> facts.put(step.output(), new DataFile(0, List.of(), true)));
        JobSpec spec = new JobSpec(
                key,
                "/work",
                MARK,
                Map.of(),
                "",
                random.nextInt(3) == 0 ? "" : "model",
                0,
                after,
                true,
                facts,
                "laptop",
                origin);
        simulation.store.tables.put(key, table.tasks());
        files.workflows.put(key, table);
        List<FileEntry> entries = List.copyOf(reading.files.values());
        undelivered().forEach(this::deliver);
        // Other jobs go on while the inputs are sent.
        simulation.after(
                random.nextDouble(2),
                () -> files.calls.ask(
                        this,
                        () -> {
                            files.hold(key, entries);
                            long ticket = simulation.newTicket();
                            simulation.tell(new Event.Submitted(
                                    ticket, NAME, key, spec, JobGraph.of(table.tasks()), entries, reading.reused));
                            return ticket;
                        },
                        answer -> {
                            files.release(key);
                            submitting--;
                            if (answer instanceof Effect.Refuse) {
                                submit(table, after, true);
                            }
                        }));
    }

    /** As the job's owner does it, who reads the folder again. */
    void retry(String job) {
        if (!simulation.store.jobs.containsKey(job)) {
            return;
        }
        ModelWorkflow table = files.workflowOf(job);
        Set<String> done = table.tasks().stream()
                .map(Task::id)
                .filter(id -> simulation.store.isDone(job, id))
                .collect(Collectors.toSet());
        Origin origin = origin();
        List<FileEntry> entries =
                List.copyOf(new ModelReading(table, files.folder, true, done, needsUpload(origin)).files.values());
        String key = "retry" + submissions++;
        submitting++;
        files.calls.ask(
                this,
                () -> {
                    files.hold(key, entries);
                    return simulation.ask(
                            new JobRequest.Retry(job, "", "", new JobRequest.Afresh(MARK, origin, entries, List.of())));
                },
                answer -> {
                    files.release(key);
                    submitting--;
                });
    }

    private Origin origin() {
        List<String> sharing = files.nodes.values().stream()
                .filter(node -> node.shares)
                .map(node -> node.name)
                .toList();
        return new Origin(
                sharing, Map.of(), new Origin.Reading(simulation.now - 0.01, "/work", false, "", List.of(), false));
    }

    private boolean needsUpload(Origin origin) {
        return origin.sharing().size() < files.nodes.size();
    }

    void live() {
        simulation.after(0.5 + random.nextDouble(3), this::live);
        if (simulation.calm || simulation.now >= awayUntil) {
            undelivered().forEach(this::deliver);
        }
    }

    private List<String> undelivered() {
        return simulation.files().undelivered(NAME, "").stream()
                .map(FileRequest.Undelivered::job)
                .toList();
    }

    private void deliver(String job) {
        if (!delivering.add(job)) {
            return;
        }
        files.calls.ask(
                this, () -> simulation.ask(new FileRequest.ListFiles(job, "", FileRequest.Kind.WAITING, 0)), answer -> {
                    List<FileEntry> arrived = new ArrayList<>();
                    if (answer instanceof Effect.Reply reply) {
                        for (FileRequest.Left task : ((FileRequest.Listing) reply.value()).tasks()) {
                            write(task);
                            arrived.addAll(task.files());
                        }
                    }
                    files.calls.ask(
                            this,
                            () -> simulation.ask(new FileRequest.Delivered(job, arrived)),
                            done -> delivering.remove(job));
                });
    }

    private void write(FileRequest.Left task) {
        for (FileRequest.Whole whole : task.replacing()) {
            files.folder.putBack(whole.output());
            files.folder.remove(
                    whole.output(),
                    old -> whole.files().stream()
                            .noneMatch(file -> file.path().equals(old.path())
                                    && file.digest().equals(old.digest())));
        }
        for (FileEntry file : task.files()) {
            Invariants.require(
                    file.isFolder() || files.atManager.contains(file.digest()),
                    "an output was evicted before it came home");
            files.folder.write(file);
        }
    }
}
