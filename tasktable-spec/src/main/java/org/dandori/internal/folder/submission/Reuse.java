package org.dandori.internal.folder.submission;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.folder.outputs.SetAside;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Named;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.text.Printable;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Decides, from the records in a job's folder, which tasks need not run and why the others must. */
public final class Reuse {
    /** What becomes of a task. */
    public enum Fate {
        RUN,
        /** Up to date now, but something before it runs: its node compares the inputs again when its turn comes. */
        MAYBE,
        REUSE
    }

    /**
     * @param made null for a task that runs
     * @param outdated what it was made from, or what it made, has changed since
     */
    public record Verdict(
            Fate fate, String reason, @Nullable OutputRecord made, boolean outdated) {
        Verdict(Fate fate, String reason, @Nullable OutputRecord made) {
            this(fate, reason, made, false);
        }

        static Verdict run(String reason) {
            return new Verdict(Fate.RUN, reason, null);
        }

        static Verdict changed(String change) {
            return new Verdict(Fate.RUN, change, null, true);
        }
    }

    private static final Verdict NO_OUTPUTS = Verdict.run("it declares no outputs");

    private final Folder folder;
    private final List<Task> tasks;
    private final Writers writers;
    private final ProjectBounds project;
    private final Map<String, String> environment;
    private final Map<String, DataFile> files;
    private final MarkedFiles temporaries;
    private final NameReader childNames;
    private final Verdict[] verdicts;
    private final Set<Integer> mayRemake = new HashSet<>();
    private final Map<String, Integer> indexes = new HashMap<>();
    private final Map<String, List<FileEntry>> summed = new HashMap<>();
    /** Temporary outputs of tasks that are up to date, as they were before they were deleted. */
    private final NavigableMap<String, FileEntry> deleted = new PathMap<>();

    /**
     * @param named what each task names, by its place
     * @param settled gives the verdict on a task whose record does not matter, and null for the others
     * @param doubt why nothing can be called up to date before its turn comes; empty if there is no such cause
     */
    Reuse(
            Folder folder,
            List<Task> tasks,
            Writers writers,
            IntFunction<Named> named,
            Map<String, String> environment,
            Map<String, DataFile> files,
            Function<Task, @Nullable Verdict> settled,
            String doubt,
            ProjectBounds project)
            throws IOException {
        this.project = project;
        this.folder = folder;
        this.tasks = tasks;
        this.writers = writers;
        this.environment = environment;
        this.files = files;
        temporaries = MarkedFiles.temporary(files);
        childNames = new NameReader(folder.root(), environment);
        verdicts = new Verdict[tasks.size()];
        Arrays.fill(verdicts, NO_OUTPUTS);
        if (TaskPages.examples(tasks).stream().allMatch(task -> task.outputs().isEmpty())) {
            return;
        }
        int[] order = dependenciesFirst();
        for (int task : order) {
            if (!tasks.get(task).outputs().isEmpty()) {
                Verdict given = settled.apply(tasks.get(task));
                Verdict verdict = given != null ? given : judge(tasks.get(task), named.apply(task), new HashSet<>());
                verdicts[task] = verdict.fate() == Fate.REUSE && !doubt.isEmpty() ? later(verdict, doubt) : verdict;
            }
            followDependencies(task);
        }
        if (!deleted.isEmpty()) {
            for (int i = order.length - 1; i >= 0; i--) {
                remakeDeletedInputs(order[i]);
            }
            Arrays.stream(order).forEach(this::followDependencies);
            for (int i = order.length - 1; i >= 0; i--) {
                mayRemakeDeletedInputs(order[i]);
            }
        }
    }

    public Verdict of(int task) {
        return verdicts[task];
    }

    /** One that is reused runs after all if a reader turns out to need a temporary file of its that has been deleted. */
    boolean mayRun(int task) {
        return verdicts[task].fate() != Fate.REUSE || mayRemake.contains(task);
    }

    boolean isTemporary(FileEntry file) {
        return temporaries.covers(file.path());
    }

    /** The temporary files that reused tasks once made. */
    public Collection<FileEntry> deleted() {
        return deleted.values();
    }

    /** @param judged the records of the task's parents and their other children */
    private Verdict judge(Task task, Named named, Set<String> judged) throws IOException {
        if (task.tty()) {
            return Verdict.run("it has a terminal, so what it makes depends on what is typed");
        }
        if (!named.doubt().isEmpty()) {
            return Verdict.run(named.doubt());
        }
        OutputRecord made = OutputRecord.read(folder, task).orElse(null);
        if (made == null) {
            return Verdict.run("there is no record of its outputs");
        }
        if (!judged.add(OutputRecord.pathOf(task))) {
            return Verdict.run("its outputs are written more than once");
        }
        Map<String, String> programs = new TreeMap<>();
        named.programs().forEach((name, path) -> programs.put(name, Reads.programSum(folder, path)));
        String change = made.taskChange(task, OutputRecord.from(task, List.of()).using(named, environment, programs));
        if (!change.isEmpty()) {
            return Verdict.changed(change);
        }
        for (String output : task.outputs()) {
            if (new SetAside(folder.root(), output).isUnproven()) {
                return Verdict.run("an attempt at " + Printable.quote(output) + " has not finished");
            }
        }
        List<FileEntry> gone = new ArrayList<>();
        for (FileEntry output : made.outputs()) {
            if (folder.has(output)) {
                continue;
            }
            boolean exists = folder.exists(output.path());
            if (exists && writers.of(output.path()).size() == 1) {
                return Verdict.changed("the output " + Printable.quote(output.path()) + " changed");
            }
            if (exists || !temporaries.covers(output.path())) {
                return Verdict.run(
                        "the output " + Printable.quote(output.path()) + (exists ? " changed" : " is missing"));
            }
            gone.add(output);
        }
        Verdict verdict = judgeInputs(task, named, made);
        if (verdict.fate() != Fate.RUN) {
            gone.forEach(output -> deleted.put(output.path(), output));
            verdict = judgeChildren(verdict, made, judged);
        }
        if (verdict.fate() == Fate.RUN) {
            gone.forEach(output -> deleted.remove(output.path()));
        }
        return verdict;
    }

    /** Only by running can a parent add its children again, so it runs unless they are all up to date. */
    private Verdict judgeChildren(Verdict verdict, OutputRecord made, Set<String> judged) throws IOException {
        for (Task child : made.children()) {
            Verdict own = child.outputs().isEmpty() ? NO_OUTPUTS : judge(child, childNames.read(child), judged);
            if (own.fate() != Fate.REUSE) {
                return Verdict.run(
                        "it adds the task " + Printable.quote(child.id()) + ", which must run: " + own.reason());
            }
        }
        return verdict.fate() == Fate.MAYBE ? later(verdict, verdict.reason()) : verdict;
    }

    /** A node can tell whether a task's own files have changed, but not whether its children's have. */
    private static Verdict later(Verdict verdict, String reason) {
        OutputRecord made = verdict.made();
        return made == null || made.children().isEmpty()
                ? new Verdict(Fate.MAYBE, reason, made)
                : Verdict.run("it adds tasks, which may be out of date by its turn");
    }

    private List<FileEntry> summed(Task task, String name) throws IOException {
        // Whether a folder outside is declared decides how it is summed.
        String key = name.startsWith("/") && task.inputs().contains(name) ? name + "/" : name;
        List<FileEntry> known = summed.get(key);
        if (known == null) {
            known = new ArrayList<>();
            for (FileEntry file : project.narrow(name, folder.list(name))) {
                known.add(Reads.summed(folder, task, name, file));
            }
            summed.put(key, known);
        }
        return known;
    }

    private Verdict judgeInputs(Task task, Named named, OutputRecord made) throws IOException {
        List<FileEntry> inputs = new ArrayList<>();
        for (String input : Reads.of(task, named.files())) {
            try {
                inputs.addAll(summed(task, input));
            } catch (IOException e) {
                if (task.inputs().contains(input)) {
                    throw e;
                }
                return Verdict.run("it names what cannot be read: " + Printable.line(Disk.explain(e)));
            }
            inputs.addAll(deletedOf(input));
        }
        Map<String, String> before = new TreeMap<>(made.inputs());
        Map<String, String> now = new TreeMap<>(
                OutputRecord.from(task, inputs).knowing(task, made).inputs());
        List<String> elsewhere = before.keySet().stream()
                .filter(path -> !now.containsKey(path) && isOnNodes(path))
                .toList();
        elsewhere.forEach(before::remove);
        Optional<String> remade = Stream.concat(before.keySet().stream(), now.keySet().stream())
                .filter(this::isRemade)
                .findFirst();
        before.keySet().removeIf(this::isRemade);
        now.keySet().removeIf(this::isRemade);
        String change = OutputRecord.change("input", before, now);
        if (!change.isEmpty()) {
            return Verdict.changed(change);
        }
        if (remade.isPresent()) {
            return new Verdict(
                    Fate.MAYBE, "it runs if " + Printable.quote(remade.get()) + " comes out different", made);
        }
        return elsewhere.isEmpty()
                ? new Verdict(Fate.REUSE, "it is up to date", made)
                : new Verdict(
                        Fate.MAYBE,
                        "only its nodes can tell whether " + Printable.quote(elsewhere.get(0)) + " changed",
                        made);
    }

    private List<FileEntry> deletedOf(String input) {
        return project.narrow(input, FilePaths.select(deleted, input));
    }

    private boolean isOnNodes(String path) {
        for (String part = path; !part.isEmpty(); part = FilePaths.parent(part)) {
            DataFile file = files.get(part);
            if (file != null && !file.on().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private boolean isRemade(String path) {
        return writers.of(path).stream()
                .anyMatch(writer -> !verdicts[writer].equals(NO_OUTPUTS) && verdicts[writer].fate() != Fate.REUSE);
    }

    private void followDependencies(int task) {
        if (verdicts[task].fate() != Fate.REUSE) {
            return;
        }
        for (String id : tasks.get(task).after()) {
            if (verdicts[indexes.getOrDefault(id, task)].fate() != Fate.REUSE) {
                verdicts[task] = later(
                        verdicts[task],
                        "it comes after " + Printable.quote(id) + ", and runs if its inputs come out different");
                return;
            }
        }
    }

    private void remakeDeletedInputs(int reader) {
        if (verdicts[reader].fate() != Fate.RUN) {
            return;
        }
        for (String input : tasks.get(reader).inputs()) {
            for (FileEntry file : deletedOf(input)) {
                for (int writer : writers.of(file.path())) {
                    verdicts[writer] =
                            Verdict.run(Printable.quote(tasks.get(reader).id()) + " needs its temporary output "
                                    + Printable.quote(file.path()));
                }
            }
        }
    }

    private void mayRemakeDeletedInputs(int reader) {
        for (String input : mayRun(reader) ? Reads.of(tasks.get(reader)) : List.<String>of()) {
            deletedOf(input).forEach(file -> mayRemake.addAll(writers.of(file.path())));
        }
    }

    private int[] dependenciesFirst() {
        int[] waiting = new int[tasks.size()];
        for (int i = 0; i < tasks.size(); i++) {
            indexes.put(tasks.get(i).id(), i);
        }
        tasks.forEach(task -> dependencies(task).forEach(dependency -> waiting[dependency]++));
        Deque<Integer> free = IntStream.range(0, waiting.length)
                .filter(i -> waiting[i] == 0)
                .boxed()
                .collect(Collectors.toCollection(ArrayDeque::new));
        int[] order = new int[tasks.size()];
        for (int place = order.length - 1; place >= 0; place--) {
            order[place] = free.removeLast();
            dependencies(tasks.get(order[place]))
                    .filter(dependency -> --waiting[dependency] == 0)
                    .forEach(free::add);
        }
        return order;
    }

    private Stream<Integer> dependencies(Task task) {
        return task.after().stream().map(indexes::get).filter(Objects::nonNull);
    }
}
