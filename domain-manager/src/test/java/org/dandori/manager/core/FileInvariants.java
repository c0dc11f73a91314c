package org.dandori.manager.core;

import static org.dandori.manager.core.Invariants.require;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.table.Task;

/** What must hold of files, judged from the store, the folder and the values that a plain run would give. */
final class FileInvariants {
    private final ModelFiles files;
    private final MemoryStore store;

    /** A job that had ended may have lost its inputs, and then reads the folder as other jobs have left it. */
    final Set<String> retried = new HashSet<>();

    /** By job and task: the runs that have counted, or 0 for a reuse. */
    private final Map<String, Set<Long>> counted = new HashMap<>();

    private final Set<String> settled = new HashSet<>();

    FileInvariants(ModelFiles files) {
        this.files = files;
        store = files.simulation.store;
    }

    /** Whether the run can still count, and its job's values are therefore those of a plain run. */
    private boolean isBound(ToAgent.Start start) {
        return files.simulation.world().runs.containsKey(start.run())
                && !(files.varies && retried.contains(start.job()));
    }

    /** Returns the value of one input. */
    String read(ToAgent.Start start, List<FileEntry> input) {
        String name = input.get(0).path().split("/", -1)[0];
        Optional<ModelFolder.Content> content = files.folder.contentOf(input);
        require(
                content.isPresent() || !files.simulation.world().runs.containsKey(start.run()),
                "a reader got a mixture of attempts, or part of one");
        ModelWorkflow workflow = files.workflowOf(start.job());
        if (isBound(start) && workflow.expected(name) != null) {
            require(content.orElseThrow().value().equals(workflow.expected(name)), "a reader got a wrong value");
        }
        Set<Long> runs = workflow.makerOf(name)
                .map(maker -> counted.get(start.job() + "/" + maker.task().id()))
                .orElse(Set.of(0L));
        if (isBound(start)
                && !retried.contains(start.job())
                && content.orElseThrow().run() != 0) {
            require(
                    runs.contains(0L) || runs.contains(content.orElseThrow().run()),
                    "a reader got the files of an attempt that did not count");
        }
        if (isBound(start) && start.saved() != null) {
            require(
                    files.atManager.contains(start.saved().digest().split(":", -1)[0])
                            || start.task().repeatable(),
                    "a saved state was evicted");
        }
        return content.map(ModelFolder.Content::value).orElse("rubbish");
    }

    void collected(ToAgent.Start parent, String value, String expected) {
        require(!isBound(parent) || value.equals(expected), "a parent got a wrong value from its child");
    }

    void reused(ToAgent.Start start, List<FileEntry> outputs) {
        String expected =
                files.workflowOf(start.job()).expected(start.task().outputs().get(0));
        require(
                !isBound(start) || expected == null || hasValue(outputs, expected),
                "a task was reused with a wrong value");
    }

    private boolean hasValue(List<FileEntry> output, String expected) {
        return files.folder
                .contentOf(output)
                .filter(content -> content.value().equals(expected))
                .isPresent();
    }

    void committed(List<Change> changes) {
        for (Change change : changes) {
            if (change instanceof Change.PutTask put && put.task().state() == State.DONE) {
                Stored.TaskRow row = put.task();
                Task task = store.table(put.job()).get(row.index());
                counted.computeIfAbsent(put.job() + "/" + task.id(), unused -> new HashSet<>())
                        .add(
                                row.reused()
                                        ? 0
                                        : row.attempts()
                                                .get(row.attempts().size() - 1)
                                                .placements()
                                                .get(0)
                                                .run());
                if (row.attempts().isEmpty() && settled.add(put.job() + "/" + task.id())) {
                    checkReusedAtSubmission(put.job(), task);
                }
            }
        }
    }

    private void checkReusedAtSubmission(String job, Task task) {
        require(
                task.after().stream().allMatch(id -> store.isDone(job, id)),
                "a task was reused before its predecessors");
        ModelWorkflow workflow = files.workflowOf(job);
        String output = task.outputs().get(0);
        // A job that overlaps this one may count as the later of the two, and have deleted its temporary file.
        boolean deleted = !files.folder.exists(output)
                && files.workflows.values().stream().anyMatch(any -> any.isTemporary(output));
        require(
                deleted
                        || workflow.isTemporary(output)
                        || hasValue(files.folder.list(output), workflow.expected(output)),
                "a task was reused with a wrong value");
    }

    /** After a commit, once the manager has evicted all that it may. */
    void check(List<Effect> effects) {
        Map<String, JobEntry> writers = new HashMap<>();
        for (JobEntry job : files.simulation.world().active) {
            for (FileEntry file : store.files(job.id)) {
                require(
                        file.isFolder()
                                || file.lacksDigest()
                                || !file.holders().contains(FileEntry.MANAGER)
                                || files.pinned.contains(file.digest()),
                        "an unfinished job's file is not pinned");
            }
            for (LiveAttempt attempt : job.live) {
                // A copy that has lost its race has a private folder.
                JobEntry other = attempt.task.state().ended()
                        ? null
                        : writers.put(attempt.task.spec().outputs().get(0), job);
                require(other == null || other.equals(job), "two jobs write one output at once");
            }
        }
        for (Effect effect : effects) {
            if (effect instanceof Effect.TellAgent tell
                    && tell.message() instanceof ToAgent.AboutFiles about
                    && about.order() instanceof FileOrder.Discard discard) {
                discard.files().forEach(file -> checkDiscard(discard.owner().job(), file));
            }
        }
    }

    private void checkDiscard(String job, FileEntry file) {
        require(files.workflowOf(job).isTemporary(file.path()), "a file that is not temporary was discarded");
        for (String reader : store.jobs.keySet()) {
            boolean open = store.jobs.get(reader).summary().ended() == 0 && !retried.contains(reader);
            for (Task task : reader.equals(job) || open ? store.table(reader) : List.<Task>of()) {
                require(
                        !FilePaths.anyCovers(task.inputs(), file.path())
                                || counted.containsKey(reader + "/" + task.id()),
                        reader.equals(job)
                                ? "a temporary file was discarded before its last reader"
                                : "a temporary file was discarded that another job needs");
            }
        }
    }

    void evicted(String node, String digest) {
        for (JobEntry job : files.simulation.world().active) {
            for (FileEntry file : retried.contains(job.id) ? List.<FileEntry>of() : store.files(job.id)) {
                require(
                        !file.digest().equals(digest)
                                || !file.holders().equals(List.of(node))
                                || files.simulation
                                        .parts()
                                        .files
                                        .of(job)
                                        .makersOf(file.path())
                                        .anyMatch(maker -> maker.state() != State.DONE || maker.reused()),
                        "a sole copy was evicted");
            }
        }
    }

    /** After a last job that met no fault. */
    void checkFolder(String job) {
        require(store.jobs.get(job).summary().state() == State.DONE, "a job that met no fault did not succeed");
        ModelWorkflow workflow = files.workflowOf(job);
        for (ModelWorkflow.Step step : workflow.steps()) {
            require(
                    step.temporary() || hasValue(files.folder.list(step.output()), workflow.expected(step.output())),
                    "the folder differs from a plain run's");
        }
    }

    /** After the same job again. */
    void checkRest(String before, String job) {
        JobSummary.Counts counts = store.jobs.get(job).summary().counts();
        // A temporary folder that had to be made again has other names in it than its first readers recorded.
        boolean remade = store.whole(before).tasks().stream().anyMatch(task -> task.attemptCount() > 1);
        require(remade || counts.reused() == counts.total(), "an unchanged rerun ran something");
        for (Pin pin : store.pins) {
            require(
                    pin.reason().purpose() == Pin.Purpose.STATE
                            && !store.isDone(pin.job(), pin.reason().owner()),
                    "something stays pinned");
        }
        require(
                files.pinned.equals(store.pins.stream().map(Pin::digest).collect(Collectors.toSet())),
                "the pins differ from those stored");
        files.nodes
                .values()
                .forEach(node -> require(node.kept.isEmpty(), "a node keeps files for a job that has ended"));
    }
}
