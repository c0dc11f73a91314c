package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.RecordedOutputs;
import org.dandori.internal.folder.outputs.Replacement;
import org.dandori.internal.folder.outputs.SetAside;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** Sees to it that what a run reports in the job's own folder is what it made, and that a failed one destroys nothing. */
final class InPlaceOutputs {
    private final NodeJob job;
    private final Assignment run;
    private final Task task;
    private final OpenOutputs open;

    /** The same for all ranks of one attempt, and for no other attempt in any domain. */
    private String attempt;

    private final List<SetAside> aside = new ArrayList<>();

    /** Files at outputs that could not be set aside, with their stamps: the run must write them to have made them. */
    private final Map<String, String> standing = new HashMap<>();

    /** What lay in the output folders that the task updates. */
    private final Map<String, Set<String>> updated = new HashMap<>();

    private String remark = "";

    InPlaceOutputs(NodeJob job, Assignment run, OpenOutputs open) {
        this.job = job;
        this.run = run;
        this.open = open;
        ToAgent.Start start = run.start();
        task = start.task();
        long first =
                start.peers().isEmpty() ? start.run() : start.peers().get(0).run();
        attempt = Digests.of(job.owner + " " + first + " " + (task.ranks() == 1 ? UUID.randomUUID() : task.id()));
    }

    void begin(boolean resumes) throws IOException {
        FilePlan plan = run.start().files();
        if (!maySave()) {
            open.opened(run.start().run(), new OpenOutputs.OpenAttempt(job.owner, attempt, task.outputs()));
        }
        for (String output : task.outputs()) {
            if (task.inputs().contains(output)) {
                updated.put(output, pathsUnder(output));
            } else if (!job.kept.covers(output)
                    && !output.equals(".")
                    && (plan == null || plan.shared().contains(output) || !setAside(output, plan, resumes))
                    && !resumes
                    && isFile(output)) {
                standing.put(output, job.home.stamp(output));
            }
        }
    }

    record HandedOutputs(
            String attempt, List<String> aside, Map<String, String> standing, Map<String, Set<String>> updated) {}

    HandedOutputs handOver() {
        return new HandedOutputs(attempt, aside.stream().map(SetAside::output).toList(), standing, updated);
    }

    void takeOver(HandedOutputs handed) {
        attempt = handed.attempt();
        handed.aside().forEach(output -> aside.add(new SetAside(job.home.root(), output)));
        standing.putAll(handed.standing());
        updated.putAll(handed.updated());
    }

    private boolean isFile(String output) throws IOException {
        return job.rights.call(() -> Files.isRegularFile(job.home.root().resolve(output)));
    }

    private Set<String> pathsUnder(String output) throws IOException {
        return job.home.list(output).stream().map(FileEntry::path).collect(Collectors.toCollection(HashSet::new));
    }

    private boolean setAside(String output, FilePlan plan, boolean resumes) {
        List<String> exempt = Stream.of(plan.nested(), task.inputs(), task.outputs(), job.kept.within(output))
                .flatMap(List::stream)
                .filter(name -> !name.equals(output) && FilePaths.covers(output, name))
                .toList();
        SetAside place = new SetAside(job.home.root(), output);
        try {
            job.rights.run(() -> place.begin(attempt, task, exempt, resumes));
            return aside.add(place);
        } catch (IOException cannotMove) {
            // The folder may be read-only, or the output a mount point.
            return false;
        }
    }

    /** Whether a later attempt may go on from saved state, and so with what this one has written. */
    private boolean maySave() {
        return task.migrate() == Migrate.CHECKPOINT || task.migrate() == Migrate.SNAPSHOT;
    }

    /** What lies at the outputs, without checksums; what the run did not make is {@linkplain FileEntry#isForeign marked}. */
    RunFolder.Found find() throws IOException, RunException {
        Map<String, SetAside.Work> work = new HashMap<>();
        for (SetAside place : aside) {
            work.put(
                    place.output(),
                    job.rights
                            .call(() -> place.inspect(attempt))
                            .orElseThrow(() -> new RunException(
                                    Ending.Kind.LOST,
                                    "another attempt has taken over its output " + Printable.quote(place.output()))));
        }
        FilePlan plan = run.start().files();
        Set<String> nested = Set.copyOf(plan == null ? List.of() : plan.nested());
        Map<String, FileEntry> files = new TreeMap<>();
        List<String> missing = new ArrayList<>();
        for (String output : task.outputs()) {
            SetAside.Work done = work.getOrDefault(output, new SetAside.Work(Set.of(), false));
            List<FileEntry> some = job.home.list(output);
            if (some.isEmpty() || done.idle() || job.home.stamp(output).equals(standing.get(output))) {
                missing.add(output);
                if (!some.isEmpty() && task.ranks() == 1) {
                    remark = "what lies at " + Printable.quote(output)
                            + " was there before; remove it, or list it under files with keep: true";
                }
                continue;
            }
            for (FileEntry file : some) {
                boolean foreign = FilePaths.liesIn(done.foreign(), file.path()) && !job.kept.covers(file.path());
                if (!FilePaths.liesIn(nested, file.path())) {
                    // One of its outputs may lie in another.
                    files.merge(
                            file.path(),
                            foreign ? file.asForeign() : file,
                            (one, other) -> one.isForeign() ? other : one);
                }
            }
        }
        return new RunFolder.Found(List.copyOf(files.values()), missing);
    }

    /** Says whether the whole attempt has now succeeded, which only the last of its ranks can tell. */
    boolean accept() throws IOException {
        for (Map.Entry<String, Set<String>> folder : updated.entrySet()) {
            Set<String> added = pathsUnder(folder.getKey());
            added.removeAll(folder.getValue());
            job.rights.run(() -> {
                RecordedOutputs recorded = new RecordedOutputs(job.home.root(), OutputRecord.keyOf(task.outputs()));
                new Replacement(job.home.root(), folder.getKey(), recorded).extend(added);
            });
        }
        boolean provable = task.ranks() == 1 || !aside.isEmpty();
        List<SetAside.Settled> settled = end(true);
        List<String> replaced =
                settled.stream().flatMap(each -> each.shelved().stream()).toList();
        if (!replaced.isEmpty()) {
            remark = "it replaced files that Dandori had not made, which are now in " + FilePaths.some(replaced);
        }
        return provable && settled.stream().allMatch(SetAside.Settled::over);
    }

    /** Called last, however the run ended. */
    void settle(Ending.Kind kind) throws IOException {
        boolean goesOn = kind == Ending.Kind.SAVED
                || (kind != Ending.Kind.FAILED
                        && maySave()
                        && (task.checkpointEvery() > 0 || run.start().saved() != null));
        List<SetAside.Settled> undone = goesOn ? List.of() : end(false);
        List<String> partial =
                undone.stream().flatMap(each -> each.shelved().stream()).toList();
        if (!partial.isEmpty()) {
            remark = RunFolder.aboutPartial("is in " + FilePaths.some(partial));
        } else if (kind == Ending.Kind.FAILED
                && remark.isEmpty()
                && undone.stream().anyMatch(SetAside.Settled::earlier)) {
            remark =
                    "its earlier output was set aside for it, and is back; a task that must find it lists it under inputs too";
        }
        open.closed(run.start().run());
    }

    private List<SetAside.Settled> end(boolean succeeded) throws IOException {
        List<SetAside.Settled> settled = new ArrayList<>();
        while (!aside.isEmpty()) {
            SetAside place = aside.remove(aside.size() - 1);
            settled.add(job.rights.call(() -> place.end(attempt, succeeded)));
        }
        return settled;
    }

    String remark() {
        return remark;
    }
}
