package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.folder.outputs.SpawnNotes;
import org.dandori.internal.home.Home;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Named;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What one run's outputs are being made from: settled as it starts, and verified when it ends. */
final class RunRecord {

    private final NodeJob job;
    private final Task task;
    private final Assignment run;

    /** Where the inputs that were not brought lie. */
    final Folder sources;

    /** Those inputs, and the programs, as they were before they were read. */
    private final Map<String, String> stamps = new HashMap<>();

    private final Map<String, FileEntry> inputs = new TreeMap<>();
    private @Nullable OutputRecord made;
    private @Nullable SpawnNotes notes;
    private @Nullable Making making;
    private String doubt;

    RunRecord(NodeJob job, Assignment run, Folder sources) {
        this.job = job;
        this.run = run;
        this.sources = sources;
        task = run.start().task();
        doubt = task.env().containsKey(TaskVariables.UNSUCCESSFUL)
                ? "it came after work that did not succeed"
                : job.doubt;
    }

    /** What the task names, as the folder is now. */
    Named names(Path folder) throws IOException {
        Map<String, String> variables = new HashMap<>(run.job().spec().env());
        variables.put("DANDORI_JOB", run.start().job());
        return job.rights.call(() -> {
            Named named = new NameReader(folder, variables).read(task);
            NetworkCache.refresh(folder, Stream.concat(named.files().stream(), named.programs().values().stream()));
            return named;
        });
    }

    /** An input whose checksum the manager gave. */
    void add(FileEntry input) {
        inputs.put(input.path(), input);
    }

    /** Reads inputs where they lie, unless they are known already. */
    void read(String name, List<FileEntry> files) throws IOException {
        for (FileEntry file : files) {
            if (file.isFolder()) {
                inputs.putIfAbsent(file.path(), file);
            } else if (!inputs.containsKey(file.path()) && Reads.counts(task, file)) {
                watch(file.path());
                try {
                    add(Reads.summed(sources, task, name, file));
                } catch (IOException e) {
                    unreadable(name, e);
                }
            }
        }
    }

    /** What a name stands for where it lies. */
    List<FileEntry> list(String name) throws IOException {
        try {
            return job.origin.projectBounds().narrow(name, sources.list(name));
        } catch (IOException e) {
            unreadable(name, e);
            return List.of();
        }
    }

    /** A word that only looks like a file must not fail the task. */
    private void unreadable(String name, IOException fault) throws IOException {
        if (task.inputs().contains(name)) {
            throw fault;
        }
        doubt = "it names what cannot be read: " + Printable.line(Disk.explain(fault));
    }

    /** The file must stay as it is now. */
    void watch(String path) {
        if (!FilePaths.anyCovers(task.outputs(), path)) {
            stamps.put(path, sources.stamp(path));
        }
    }

    /** As {@link #watch}, for a file that goes by the manager's checksum. Someone may have written over it already. */
    void watchArrived(FileEntry file) {
        watch(file.path());
        if (!sources.has(file)) {
            doubt = Printable.quote(file.path()) + " changed as it started";
        }
    }

    /** Whether these earlier outputs were made from the inputs as they are now, and by the same programs. */
    boolean matches(String expected, List<FileEntry> outputs, Named named) {
        return doubt.isEmpty()
                && named.doubt().isEmpty()
                && recipe().withOutputs(outputs).fingerprint().equals(expected)
                && named.programs().entrySet().stream()
                        .allMatch(program -> isAsSubmitted(program.getKey(), program.getValue()));
    }

    private boolean isAsSubmitted(String name, String path) {
        Origin.Program submitted = job.origin.programs().get(name);
        return submitted == null
                || !submitted.path().equals(path)
                || submitted.digest().equals(programSum(name, path));
    }

    private OutputRecord recipe() {
        OutputRecord now = OutputRecord.from(task, inputs.values());
        return job.shares
                ? OutputRecord.read(job.home, task)
                        .map(earlier -> now.knowing(task, earlier))
                        .orElse(now)
                : now;
    }

    /** The submitter compares a record with its own programs, so a node's own build of one goes by the submitter's. */
    private String programSum(String name, String path) {
        Origin.Program submitted = job.origin.programs().get(name);
        boolean same = run.job().spec().host().equals(Home.hostName())
                || (job.shares && !NodeJob.SYSTEM_FOLDERS.contains(FilePaths.parent(path)));
        return same || submitted == null || submitted.digest().isEmpty()
                ? Reads.programSum(sources, path)
                : submitted.digest();
    }

    /**
     * The task is about to run there.
     *
     * @param resumed what it had saved, if it goes on from that
     */
    void begin(Path folder, Named named, @Nullable SavedFiles resumed) {
        Map<String, String> programs = new TreeMap<>();
        named.programs().forEach((name, path) -> {
            watch(path);
            programs.put(name, programSum(name, path));
        });
        // Its children may be others this time, and what they made before is then an input like any other.
        OutputRecord now = OutputRecord.from(task, inputs.values())
                .withSideEffects(recipe().sideEffects())
                .using(named, run.job().spec().env(), programs);
        doubt = doubt.isEmpty() ? named.doubt() : doubt;
        if (resumed != null) {
            OutputRecord before = resumed.record();
            if (before == null || !before.fingerprint().equals(now.fingerprint())) {
                doubt = "its inputs may have changed while it was saved";
            } else {
                now = now.withChildren(before.children());
            }
        }
        made = now;
        SpawnNotes added = spawnNotes(folder);
        try {
            job.rights.run(added::expect);
            notes = added;
        } catch (IOException readOnly) {
            doubt = "its record cannot be written: " + Printable.line(Disk.explain(readOnly));
        }
    }

    private SpawnNotes spawnNotes(Path folder) {
        return new SpawnNotes(
                folder,
                run.start().job(),
                task.id(),
                Integer.toString(run.start().attempt()));
    }

    record HandedRecord(
            Map<String, String> stamps,
            List<FileEntry> inputs,
            @Nullable OutputRecord made,
            boolean expectsChildren,
            String doubt) {}

    HandedRecord handOver() {
        return new HandedRecord(stamps, List.copyOf(inputs.values()), made, notes != null, doubt);
    }

    void takeOver(HandedRecord handed, Path folder) {
        stamps.putAll(handed.stamps());
        handed.inputs().forEach(this::add);
        made = handed.made();
        notes = handed.expectsChildren() ? spawnNotes(folder) : null;
        doubt = handed.doubt();
    }

    /** The process has exited with 0. */
    void ran(Making how) {
        making = how;
        SpawnNotes added = notes;
        try {
            if (added != null && task.ranks() > 1 && run.start().rank() == 0) {
                job.rights.run(() -> added.leave(how));
            }
        } catch (IOException unwritable) {
            // The record then names the last rank.
        }
    }

    /** What there is to say of a run that {@link #verify} has not passed. */
    OutputRecord origin(List<FileEntry> outputs) {
        return OutputRecord.from(task, inputs.values()).withOutputs(outputs).madeBy(task, making);
    }

    /** The record so far, without outputs; empty if there is cause to doubt it. */
    Optional<OutputRecord> verify() {
        OutputRecord begun = made;
        SpawnNotes added = notes;
        if (begun == null || added == null || !doubt.isEmpty()) {
            return Optional.empty();
        }
        try {
            OutputRecord whole =
                    begun.withChildren(Stream.concat(begun.children().stream(), job.rights.call(added::read).stream())
                            .toList());
            Predicate<String> ofChildren = whole.madeByChildren(task);
            Set<String> sideEffects = earlierSideEffects();
            for (Map.Entry<String, String> input : stamps.entrySet()) {
                String path = input.getKey();
                boolean own = ofChildren.test(path) || (sideEffects.contains(path) && !Reads.isDeclared(task, path));
                if (!own && !sources.stamp(path).equals(input.getValue())) {
                    // A task that consumes its input, as gzip does, needs no warning.
                    doubt = sources.stamp(path).isEmpty() ? "" : Printable.quote(path) + " changed while it ran";
                    made = null;
                    return Optional.empty();
                }
            }
            Making first = task.ranks() == 1
                    ? making
                    : job.rights.call(added::leftByFirstRank).orElse(making);
            return Optional.of(whole.withoutInputs(ofChildren).madeBy(task, first));
        } catch (IOException e) {
            doubt = "the tasks that it added are not known: " + Printable.line(Disk.explain(e));
            return Optional.empty();
        }
    }

    /** Adds the files in the job's folder that the command names, and that the run has written without declaring them. */
    OutputRecord withSideEffects(OutputRecord verified) throws IOException {
        Map<String, String> written = new TreeMap<>(verified.sideEffects());
        // An input that is found changed only now has been edited since it was verified, and is no work of the run's.
        Set<String> earlier = earlierSideEffects();
        for (String name : names(job.home.root()).files()) {
            for (FileEntry file : Reads.required(task).contains(name) ? List.<FileEntry>of() : list(name)) {
                String before = stamps.get(file.path());
                // What appears in a folder or under a glob is as likely to be someone else's, and an input.
                boolean own = before == null
                        ? file.path().equals(name) && !inputs.containsKey(name)
                        : earlier.contains(file.path()) && !before.equals(sources.stamp(file.path()));
                if (own && Reads.counts(task, file)) {
                    written.put(file.path(), sources.summed(file).digest());
                }
            }
        }
        return verified.withSideEffects(written);
    }

    private Set<String> earlierSideEffects() {
        return job.shares
                ? OutputRecord.read(job.home, task)
                        .map(earlier -> earlier.sideEffects().keySet())
                        .orElse(Set.of())
                : Set.of();
    }

    /** For the user, after {@link #verify}; empty if there is nothing to say. */
    String remark() {
        return doubt.isEmpty() ? "" : doubt + ", so it will not be reused";
    }

    void close() {
        SpawnNotes added = notes;
        try {
            if (added != null) {
                job.rights.run(added::clear);
            }
        } catch (IOException litter) {
            // Only an attempt with the same numbers would ever read them, and then have more children to check.
        }
    }
}
