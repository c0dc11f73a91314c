package org.dandori.internal.folder.submission;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.names.Findings;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Named;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.RequiredPaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Spells out what a table's tasks need of their folder, so that a result does not depend on where they run. What a task
 * names becomes its input, or keeps it where the folder is shared; {@link TaskFiles} decides which.
 */
public final class Declarations {
    /** Each distinct cause or path costs a refusal by every node that lacks it, so only the first few are named. */
    private static final int MOST_CAUSES = 50;

    private final Path folder;
    private final NameReader reader;
    private final TaskPages tasks;
    private final Writers writers = new Writers();
    private final Map<Integer, Named> named = new HashMap<>();
    /** By the word that names a program; empty where the job's {@code PATH} leads to none outside the folder. */
    private final Map<String, String> located = new HashMap<>();

    private final Map<String, String> summed = new HashMap<>();
    private final Set<String> causes = new HashSet<>();
    private final Set<String> requiredPaths = new HashSet<>();
    private final Map<String, String> staying = new LinkedHashMap<>();
    private final Set<List<EarlierTasks.Undeclared>> passedOn = Collections.newSetFromMap(new IdentityHashMap<>());

    private final @Nullable Project project;
    private boolean maySpawn;
    private String doubt = "";

    /** @param environment the job's variables */
    public Declarations(Path folder, Map<String, String> environment, List<Task> table) throws IOException {
        this.folder = folder;
        reader = new NameReader(folder, environment);
        tasks = new TaskPages(table);
        replace(task -> !FolderChoice.hasNoFiles(task) || !task.dir().isEmpty(), this::normalized);
        project = TaskPages.examples(tasks).stream().anyMatch(Project::isReadBy) ? new Project(folder, tasks) : null;
        for (int place : TaskPages.placesWhere(tasks, task -> !task.outputs().isEmpty())) {
            writers.add(place, TaskPages.likeOf(tasks, place).outputs());
        }
        completeAll();
        if (!passedOn.isEmpty()) {
            keepWriters();
        }
        replace(task -> task.folder() != FolderUse.AUTO, this::asChosen);
    }

    private void replace(Predicate<Task> concerned, UnaryOperator<Task> change) {
        for (int place : TaskPages.placesWhere(tasks, concerned)) {
            tasks.set(place, change.apply(tasks.get(place)));
        }
    }

    private void completeAll() {
        EarlierTasks earlier = new EarlierTasks(tasks);
        int[] order = earlier.order();
        int done = 0;
        while (done < order.length) {
            int place = order[done];
            Task task = tasks.get(place);
            Task whole = complete(place, task, earlier);
            int spokenFor = earlier.isOrdered() ? 0 : NumberedPages.spokenFor(tasks, place, reader, writers);
            if (spokenFor > 0) {
                completeLike(whole, place, place + spokenFor);
                done += spokenFor;
            } else {
                if (TaskPages.packedAt(tasks, place) == null || !whole.equals(task)) {
                    tasks.set(place, whole);
                }
                done++;
            }
        }
    }

    private void completeLike(Task whole, int from, int to) {
        String cause = staying.get(whole.id());
        for (int place = from; place < to; place += AlikeTasks.SIZE) {
            AlikeTasks page = Objects.requireNonNull(TaskPages.packedAt(tasks, place));
            tasks.setPacked(place, page.like(whole));
            for (int other = 0; cause != null && other < AlikeTasks.SIZE; other++) {
                staying.put(page.id(other), cause);
            }
        }
    }

    /** What is passed on without being declared must be written in the folder. */
    private void keepWriters() {
        passedOn.stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingInt(EarlierTasks.Undeclared::task)
                        .thenComparing(EarlierTasks.Undeclared::path))
                .filter(file -> !staying.containsKey(tasks.get(file.task()).id()))
                .forEach(file ->
                        tasks.set(file.task(), kept(tasks.get(file.task()), TaskFiles.undeclared(file.path()))));
    }

    private Task complete(int place, Task task, EarlierTasks earlier) {
        Task whole = task;
        Findings findings = reader.find(task);
        maySpawn |= findings.maySpawn();
        if (task.setup().isEmpty()) {
            findings.started()
                    .forEach((word, path) -> located.merge(word, path, (was, now) -> was.isEmpty() ? now : was));
        }
        if (!task.outputs().isEmpty()) {
            Named names = reader.named(task, findings);
            named.put(place, names);
            names.programs().forEach(summed::putIfAbsent);
        }
        if (!findings.references().isEmpty()
                || !findings.chosenPrograms().isEmpty()
                || !task.after().isEmpty()
                || !task.dir().isEmpty()
                || !FolderChoice.hasNoFiles(task)) {
            TaskFiles files =
                    new TaskFiles(task, findings, reader, earlier, writers, Project.isReadBy(task) ? project : null);
            passedOn.addAll(files.passedOn);
            if (doubt.isEmpty() && !files.partlyRead.isEmpty()) {
                doubt = "Task " + Printable.quote(task.id()) + " names the folder " + Printable.quote(files.partlyRead)
                        + ", but only the inputs that it declares there are copied and compared. If it reads more, declare the folder.";
            }
            whole = completed(task, files);
        }
        earlier.add(place, findings.references());
        return whole;
    }

    private Task completed(Task task, TaskFiles files) {
        Task whole = task;
        if (!files.found.isEmpty() || !files.makers.isEmpty()) {
            whole = task.toBuilder()
                    .inputs(union(task.inputs(), files.found))
                    .found(union(task.found(), files.found))
                    .after(union(task.after(), files.makers))
                    .build();
        }
        if (!files.required.isEmpty()) {
            whole = RequiredPaths.adding(
                    whole, files.required.stream().map(this::requirable).toList());
        }
        if (files.usesEnvironment && task.folder() == FolderUse.ANY) {
            whole = whole.toBuilder().folder(FolderUse.AUTO).build();
        }
        return files.cause.isEmpty() ? whole : kept(whole, files.cause);
    }

    private static List<String> union(List<String> first, Collection<String> more) {
        return Stream.concat(first.stream(), more.stream()).distinct().toList();
    }

    /** Past the first few, a file's folder stands for it. */
    private String requirable(String path) {
        if (requiredPaths.size() < MOST_CAUSES) {
            requiredPaths.add(path);
        }
        return requiredPaths.contains(path) || !reader.view().isFile(path) ? path : FilePaths.parent(path) + "/";
    }

    private Task kept(Task task, String cause) {
        staying.put(task.id(), cause);
        if (causes.size() < MOST_CAUSES) {
            causes.add(cause);
        }
        return RequiredPaths.staying(task, causes.contains(cause) ? cause : "names files there without declaring them");
    }

    private Task asChosen(Task task) {

        Task chosen = FolderChoice.applied(folder.toString(), task);
        String cause = FolderChoice.causeOfStaying(chosen);
        staying.compute(task.id(), (id, guessed) -> cause.isEmpty() ? null : cause);
        return chosen;
    }

    public List<Task> tasks() {
        return tasks;
    }

    /** What the task at that place in the table names; nothing for one without outputs. */
    public Named named(int task) {
        return named.getOrDefault(task, Named.NOTHING);
    }

    /** What the table may have left out, in words for its user; empty if nothing seems so. */
    public String doubt() {
        return doubt;
    }

    /** What its patterns match of tasks that it no longer has, in words for its user; empty if nothing. */
    String leftovers() throws IOException {
        return Leftovers.warning(folder, tasks, writers, reader.view());
    }

    /** Whether a task may add others, which may have inputs. */
    boolean maySpawn() {
        return maySpawn;
    }

    /** @param known the files that the manager is told of */
    ProjectBounds projectBounds(Collection<String> known) throws IOException {
        return project == null ? ProjectBounds.NONE : project.bounds(known);
    }

    public Writers writers() {
        return writers;
    }

    /** Why a task stays where the folder is shared, by id. */
    public Map<String, String> staying() {
        return staying;
    }

    /** The programs outside the folder, with checksums where reuse depends on them. */
    public Map<String, Origin.Program> programs(Folder sums) {
        // Nodes hold tasks to these paths, so the job's own PATH has the last word.
        Map<String, String> paths = new HashMap<>(summed);
        paths.putAll(located);
        paths.values().removeIf(String::isEmpty);
        Set<String> wanted = new HashSet<>(summed.values());
        Map<String, Origin.Program> programs = new TreeMap<>();
        paths.forEach((name, path) ->
                programs.put(name, new Origin.Program(path, wanted.contains(path) ? digest(sums, path) : "")));
        return programs;
    }

    private static String digest(Folder sums, String program) {
        try {
            return sums.summed(new FileEntry(program, "", 0, 0, List.of())).digest();
        } catch (IOException executeOnly) {
            return Digests.of(sums.stamp(program));
        }
    }

    private Task normalized(Task task) {

        String dir = normalize(task.dir());
        return task.toBuilder()
                .inputs(normalize(task, task.inputs()))
                .outputs(normalize(task, task.outputs()))
                .dir(dir.equals(".") ? "" : dir)
                .build();
    }

    private List<String> normalize(Task task, List<String> paths) {
        List<String> plain = new ArrayList<>(paths.size());
        for (String typed : paths) {
            if (typed.isEmpty() || typed.indexOf('\0') >= 0 || FilePaths.isOwn(normalize(typed))) {
                throw new InputException("task " + Printable.quote(task.id()) + ": " + Printable.quote(typed)
                        + " cannot be an input or an output");
            }
            plain.add(normalize(typed));
        }
        return plain;
    }

    private String normalize(String path) {
        return path.indexOf('\0') >= 0 ? path : FilePaths.normalize(folder.toString(), path);
    }
}
