package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.lifecycle.RunFiles;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Works out what a run is told of its job's files as it starts. */
record FilePlans(JobEntry job, FileCatalog catalog, EarlierFailures failures) {

    RunFiles.Files of(TaskEntry task) {
        List<FileEntry> inputs = inputsOf(task.spec());
        return new RunFiles.Files(failures.taskToRun(), inputs, plan(task, inputs));
    }

    /** The known files that the task may read, and the fingerprint with which it need not run. */
    private List<FileEntry> inputsOf(Task task) {
        if (catalog.isEmpty()) {
            return List.of();
        }
        Set<FileEntry> found = new LinkedHashSet<>();
        catalog.inputs(Reads.of(task)).stream()
                .filter(file -> isInput(task, file))
                .forEach(found::add);
        if (!task.outputs().isEmpty()) {
            if (!catalog.kept.isEmpty()) {
                catalog.select(task.outputs()).stream()
                        .filter(file -> catalog.kept.covers(file.path())
                                && !file.holders().isEmpty())
                        .forEach(found::add);
            }
            Optional.ofNullable(catalog.get(OutputRecord.expectationOf(task))).ifPresent(found::add);
        }
        if (readsUndeclared(task)) {
            // All that was made elsewhere must be in the folder first.
            catalog.away()
                    .forEach(maker -> catalog.select(maker.spec().outputs()).stream()
                            .filter(file -> !file.isHome() && !file.holders().isEmpty())
                            .forEach(found::add));
        }
        return List.copyOf(found);
    }

    private boolean isInput(Task task, FileEntry file) {
        if (FilePaths.anyCovers(task.outputs(), file.path())) {
            return file.isForeign() || Reads.isUpdated(task, file.path());
        }
        // A deleted file of an earlier run is not waited for if its task is yet to have its turn.
        return !file.holders().isEmpty()
                || catalog.makersOf(file.path()).allMatch(maker -> maker.state() == State.DONE);
    }

    private static boolean readsUndeclared(Task task) {
        return !task.after().isEmpty()
                && (task.env().containsKey(TaskVariables.UNDECLARED)
                        || !FolderChoice.causeOfStaying(task).isEmpty());
    }

    private @Nullable FilePlan plan(TaskEntry task, List<FileEntry> inputs) {
        Task spec = task.spec();
        if (spec.outputs().isEmpty() && spec.inputs().isEmpty() && inputs.isEmpty()) {
            return null;
        }
        List<String> nested = spec.outputs().stream()
                .flatMap(output -> catalog.writers().nestedIn(output).stream())
                .filter(other -> !spec.outputs().contains(other))
                .toList();
        boolean undecided = !spec.outputs().isEmpty() && catalog.get(OutputRecord.expectationOf(spec)) != null;
        return new FilePlan(
                undecided
                        ? spec.outputs().stream()
                                .flatMap(output -> catalog.valueOf(task, output).stream())
                                .toList()
                        : List.of(),
                spec.outputs().stream()
                        .filter(output -> catalog.isShared(task, output))
                        .toList(),
                nested,
                arriving(spec, inputs),
                job.reread.get(),
                failures.unmade());
    }

    private List<FilePlan.Arriving> arriving(Task task, List<FileEntry> inputs) {
        Set<TaskEntry> makers = new LinkedHashSet<>();
        inputs.stream()
                .filter(file -> !file.isHome())
                .flatMap(file -> catalog.makersOf(file.path()))
                .forEach(makers::add);
        // A glob may now match nothing of a folder in which it matched before.
        task.inputs().stream().flatMap(catalog::makersOf).forEach(makers::add);
        List<FilePlan.Arriving> arriving = new ArrayList<>();
        Set<String> read = inputs.stream().map(FileEntry::path).collect(Collectors.toSet());
        boolean readsAll = readsUndeclared(task);
        for (TaskEntry maker : makers) {
            if (maker.state() != State.DONE || !catalog.isAway(maker)) {
                continue;
            }
            OutputIndex index = catalog.indexOf(maker);
            for (String output : readsAll ? maker.like().outputs() : index.concerning(read)) {
                if (catalog.replacesEarlier(maker, output)) {
                    arriving.add(new FilePlan.Arriving(
                            output,
                            index.recordKey(),
                            catalog.valueOf(maker, output).stream()
                                    .filter(FileEntry::isHome)
                                    .map(FileEntry::path)
                                    .toList()));
                }
            }
        }
        return arriving;
    }
}
