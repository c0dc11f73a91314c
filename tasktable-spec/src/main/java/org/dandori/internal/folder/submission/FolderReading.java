package org.dandori.internal.folder.submission;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.folder.outputs.MadeFiles;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.folder.outputs.SetAside;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Named;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.text.Printable;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One look at a job's folder: what its tasks name, which of them are up to date, and the files to tell the manager of. */
final class FolderReading {
    private final JobSpec spec;
    private final Folder folder;
    private final Writers writers;
    private final MarkedFiles kept;
    private final List<Task> tasks;
    private final Reuse reuse;
    private final ProjectBounds project;
    private final NavigableMap<String, FileEntry> files = new TreeMap<>();
    private final Set<String> needed = new HashSet<>();
    private final Map<String, Predicate<String>> replaced = new HashMap<>();
    private final List<String> open;
    private final Set<String> unproven = new TreeSet<>();
    private String missing = "";

    /**
     * @param stated the table's {@code files}, with every temporary one still called so
     * @param table the tasks as {@code declared} has completed them
     * @param settled as for {@link Reuse}, and so is {@code doubt}
     * @param done tasks of which nothing need be listed, by id
     * @param outside false for a job that a task submits, which may hand on outputs that it has not finished with
     */
    FolderReading(
            JobSpec spec,
            Map<String, DataFile> stated,
            Folder folder,
            Declarations declared,
            List<Task> table,
            Function<Task, Reuse.@Nullable Verdict> settled,
            String doubt,
            Set<String> done,
            boolean outside,
            boolean marksUsersOwn,
            ProjectBounds project)
            throws IOException {
        this.project = project;
        open = outside
                ? SetAside.unproven(folder.root()).stream()
                        .filter(output -> declared.writers().within(output).isEmpty())
                        .toList()
                : List.of();
        this.spec = spec;
        this.folder = folder;
        writers = declared.writers();
        kept = MarkedFiles.kept(spec.files());
        tasks = new TaskPages(table);
        Map<Integer, Named> named = new HashMap<>();
        for (int i : TaskPages.placesWhere(tasks, task -> !task.outputs().isEmpty())) {
            named.put(i, declared.named(i));
            tasks.set(i, withNames(tasks.get(i), Objects.requireNonNull(named.get(i))));
        }
        reuse = new Reuse(
                folder,
                tasks,
                writers,
                task -> named.getOrDefault(task, Named.NOTHING),
                spec.env(),
                stated,
                settled,
                doubt,
                project);
        if (!marksUsersOwn) {
            listFiles(done);
            return;
        }
        // Read on both sides of the listing, since another job's outputs may be arriving.
        Set<String> made = MadeFiles.in(folder.root());
        listFiles(done);
        made.addAll(MadeFiles.in(folder.root()));
        markUsersOwn(made);
    }

    List<Task> tasks() {
        return tasks;
    }

    Reuse.Verdict verdict(int task) {
        return reuse.of(task);
    }

    /** By path. The caller adds what it learns of their contents and holders. */
    NavigableMap<String, FileEntry> files() {
        return files;
    }

    /** Whether a task that may run reads the file. */
    boolean isNeeded(FileEntry file) {
        return needed.contains(file.path());
    }

    /** What the tasks read of the outputs that another job's attempts have open. */
    List<String> unproven() {
        return List.copyOf(unproven);
    }

    /** Names the first input that is missing and that nothing could make; empty if there is none. */
    String missing() {
        return missing;
    }

    /** An earlier task or another job may yet make a file that it names, so the manager is told of every such name. */
    private Task withNames(Task task, Named named) {
        Set<String> found = new LinkedHashSet<>(task.found());
        Stream.concat(named.files().stream(), NameReader.candidates(task).stream())
                .filter(name -> !task.inputs().contains(name))
                .forEach(found::add);
        return found.size() == task.found().size()
                ? task
                : task.toBuilder().found(List.copyOf(found)).build();
    }

    private void listFiles(Set<String> done) throws IOException {
        spec.files().forEach((path, file) -> {
            if (!file.on().isEmpty() && writers.of(path).isEmpty()) {
                files.put(path, new FileEntry(path, "", file.size(), 0644, file.on()));
            }
        });
        NavigableMap<String, FileEntry> placed = new TreeMap<>(files);
        Set<String> seen = new HashSet<>();
        Set<String> absent = new HashSet<>();
        AlikeTasks listed = null;
        for (int i = 0; i < tasks.size(); i++) {
            // The tasks of a packed page all have the same files.
            AlikeTasks page = TaskPages.packedAt(tasks, i);
            if ((page != null && page.equals(listed)) || !reuse.mayRun(i) || done.contains(TaskPages.idAt(tasks, i))) {
                continue;
            }
            listed = page;
            Task task = tasks.get(i);
            for (String name : Reads.of(
                    task,
                    task.outputs().stream()
                            .flatMap(output -> kept.covers(output) ? Stream.of(output) : kept.within(output).stream())
                            .toList())) {
                if (FilePaths.isInside(name) && seen.add(name) && !list(name, placed, done)) {
                    absent.add(name);
                }
            }
            if (missing.isEmpty()
                    && !absent.isEmpty()
                    && task.after().isEmpty()
                    && spec.after().isEmpty()) {
                Reads.required(task).stream()
                        .filter(absent::contains)
                        .findFirst()
                        .ifPresent(input ->
                                missing = "task " + Printable.quote(task.id()) + ": the input " + Printable.quote(input)
                                        + (Globs.isGlob(input) ? " matches nothing in " : " is not in ")
                                        + Printable.line(spec.folder()) + ", and no task outputs it");
            }
        }
        for (int i = 0; i < tasks.size(); i++) {
            OutputRecord made = reuse.of(i).made();
            if (made != null && !done.contains(tasks.get(i).id())) {
                listEarlier(i, made);
            }
        }
        reuse.deleted().forEach(file -> files.put(file.path(), file));
    }

    /** Where an earlier job is yet to replace a folder, these are the files that stay in it. */
    private void markUsersOwn(Set<String> made) {
        files.replaceAll((path, file) -> needed.contains(path)
                        && !file.isFolder()
                        && !made.contains(path)
                        && writers.of(path).isEmpty()
                ? file.asForeign()
                : file);
    }

    /** What a node needs to pass the task over, or the manager to clear away what is temporary. */
    private void listEarlier(int task, OutputRecord made) {
        boolean undecided = reuse.of(task).fate() == Reuse.Fate.MAYBE;
        if (undecided) {
            made.expectation(tasks.get(task)).ifPresent(entry -> files.put(entry.path(), entry));
        }
        for (FileEntry output : made.outputs()) {
            if (undecided || reuse.isTemporary(output)) {
                files.put(output.path(), output.alsoAt(FileEntry.HOME));
            }
        }
    }

    /** Says whether the name stands for anything, or will. */
    private boolean list(String name, NavigableMap<String, FileEntry> placed, Set<String> done) throws IOException {
        List<String> unfinished =
                open.stream().filter(output -> Reads.overlap(name, output)).toList();
        unproven.addAll(unfinished);
        List<FileEntry> found = project.narrow(name, folder.list(name));
        for (FileEntry file : found) {
            if (FilePaths.anyCovers(unfinished, file.path())) {
                continue;
            }
            List<Integer> makers = writers.of(file.path());
            FileEntry known = placed.get(file.path());
            FileEntry entry = file.withHolders(known == null ? List.of() : known.holders())
                    .alsoAt(FileEntry.HOME);
            if (!makers.isEmpty()) {
                Task first = tasks.get(makers.get(0));
                boolean stays = kept.covers(file.path()) || Reads.isUpdated(first, file.path());
                if (!stays && !isReplaced(first, file.path())) {
                    entry = file.isFolder() ? entry : entry.asForeign();
                } else if (!stays && reuse.of(makers.get(0)).fate() == Reuse.Fate.RUN && !done.contains(first.id())) {
                    // What an earlier run left at a path that is about to be written afresh is nobody's input.
                    continue;
                } else if (done.contains(first.id()) && reuse.isTemporary(file)) {
                    // It is deleted only while it has the checksum that the manager knows.
                    entry = folder.summed(entry);
                }
            }
            files.put(file.path(), entry);
            needed.add(file.path());
        }
        return !found.isEmpty()
                || !unfinished.isEmpty()
                || !FilePaths.select(placed, name).isEmpty()
                || FilePaths.anyCovers(placed.keySet(), name)
                || !writers.within(name).isEmpty();
    }

    private boolean isReplaced(Task maker, String path) {
        return maker.outputs().contains(path)
                || maker.outputs().stream()
                        .filter(output -> FilePaths.covers(output, path))
                        .anyMatch(output -> replaced.computeIfAbsent(
                                        output,
                                        unused -> new SetAside(folder.root(), output)
                                                .replaced(OutputRecord.keyOf(maker.outputs())))
                                .test(path));
    }
}
