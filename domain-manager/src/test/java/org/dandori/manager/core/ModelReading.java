package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.submission.Reuse;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.table.Task;

/** A submitter's look at the model's folder: which steps are up to date, and the files to tell the manager of. */
final class ModelReading {
    final NavigableMap<String, FileEntry> files = new TreeMap<>();
    final List<String> reused = new ArrayList<>();

    private final ModelWorkflow workflow;
    private final ModelFolder folder;
    private final Set<String> mayRun = new HashSet<>();
    private final Map<String, Reuse.Fate> fates = new HashMap<>();
    private final NavigableMap<String, FileEntry> deleted = new TreeMap<>();

    /**
     * @param doubt other jobs may change the files before this one's turn
     * @param done for a retry, the tasks that stay done
     * @param upload the inputs go to the manager
     */
    ModelReading(ModelWorkflow workflow, ModelFolder folder, boolean doubt, Set<String> done, boolean upload) {
        this.workflow = workflow;
        this.folder = folder;
        for (ModelWorkflow.Step step : workflow.steps()) {
            fates.put(step.task().id(), judge(step));
            follow(step, doubt);
        }
        for (int index = workflow.steps().size() - 1; index >= 0; index--) {
            Task reader = workflow.steps().get(index).task();
            reader.after().stream()
                    .filter(id -> fates.get(reader.id()) == Reuse.Fate.RUN && hasDeletedOutput(id))
                    .forEach(id -> fates.put(id, Reuse.Fate.RUN));
        }
        workflow.steps().forEach(step -> follow(step, doubt));
        for (int index = workflow.steps().size() - 1; index >= 0; index--) {
            Task reader = workflow.steps().get(index).task();
            if (fates.get(reader.id()) != Reuse.Fate.REUSE || mayRun.contains(reader.id())) {
                mayRun.add(reader.id());
                reader.after().stream().filter(this::hasDeletedOutput).forEach(mayRun::add);
            }
        }
        List<Task> open = workflow.tasks().stream()
                .filter(task -> !done.contains(task.id()))
                .toList();
        open.forEach(task -> listInputs(task, done, upload));
        open.forEach(this::listEarlier);
        files.putAll(deleted);
    }

    private boolean hasDeletedOutput(String task) {
        return !FilePaths.select(deleted, "out" + task).isEmpty();
    }

    private Reuse.Fate judge(ModelWorkflow.Step step) {
        Task task = step.task();
        OutputRecord made = folder.recordOf(task).orElse(null);
        if (made == null
                || folder.isOpen(step.output())
                || !made.command().equals(OutputRecord.from(task, List.of()).command())) {
            return Reuse.Fate.RUN;
        }
        List<FileEntry> gone =
                made.outputs().stream().filter(file -> !folder.holds(file)).toList();
        if (gone.stream().anyMatch(file -> !step.temporary() || folder.exists(file.path()))) {
            return Reuse.Fate.RUN;
        }
        Map<String, String> before = new TreeMap<>(made.inputs());
        Map<String, String> now = new TreeMap<>(OutputRecord.from(
                        task,
                        task.inputs().stream()
                                .flatMap(input -> Stream.concat(
                                        folder.list(input).stream(), FilePaths.select(deleted, input).stream()))
                                .toList())
                .inputs());
        Predicate<String> remade = path -> workflow.makerOf(path)
                .filter(maker -> fates.get(maker.task().id()) != Reuse.Fate.REUSE)
                .isPresent();
        before.keySet().removeIf(remade);
        now.keySet().removeIf(remade);
        if (!before.equals(now)) {
            return Reuse.Fate.RUN;
        }
        gone.forEach(file -> deleted.put(file.path(), file));
        return Reuse.Fate.REUSE;
    }

    /** A node can tell whether a task's own files have changed, but not whether its children's have. */
    private void follow(ModelWorkflow.Step step, boolean doubt) {
        if (doubt || step.task().after().stream().anyMatch(id -> fates.get(id) != Reuse.Fate.REUSE)) {
            fates.replace(step.task().id(), Reuse.Fate.REUSE, step.spawns() ? Reuse.Fate.RUN : Reuse.Fate.MAYBE);
        }
    }

    private void listInputs(Task task, Set<String> done, boolean upload) {
        if (fates.get(task.id()) == Reuse.Fate.REUSE) {
            reused.add(task.id());
        }
        for (String input : mayRun.contains(task.id()) ? task.inputs() : List.<String>of()) {
            boolean replaced = workflow.makerOf(input)
                    .map(maker -> maker.task().id())
                    .filter(id -> fates.get(id) == Reuse.Fate.RUN && !done.contains(id))
                    .isPresent();
            for (FileEntry file : replaced ? List.<FileEntry>of() : folder.list(input)) {
                FileEntry home = file.alsoAt(FileEntry.HOME);
                files.put(
                        file.path(),
                        file.isFolder() ? home : upload ? home.alsoAt(FileEntry.MANAGER) : home.withDigest(""));
            }
        }
    }

    private void listEarlier(Task task) {
        Reuse.Fate fate = fates.get(task.id());
        if (fate == Reuse.Fate.RUN) {
            return;
        }
        OutputRecord made = folder.recordOf(task).orElseThrow();
        if (fate == Reuse.Fate.MAYBE) {
            made.expectation(task).ifPresent(entry -> files.put(entry.path(), entry));
        }
        for (FileEntry output : made.outputs()) {
            if (fate == Reuse.Fate.MAYBE || workflow.isTemporary(output.path())) {
                files.merge(
                        output.path(),
                        output.alsoAt(FileEntry.HOME),
                        (listed, recorded) -> recorded.withHolders(listed.holders()));
            }
        }
    }
}
