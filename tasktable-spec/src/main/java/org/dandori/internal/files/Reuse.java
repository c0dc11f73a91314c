package org.dandori.internal.files;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.Origin;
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

    /** @param made null for a task that runs */
    public record Verdict(
            Fate fate, String reason, @Nullable Made made) {
        static Verdict run(String reason) {
            return new Verdict(Fate.RUN, reason, null);
        }
    }

    private static final Verdict NO_OUTPUTS = Verdict.run("it declares no outputs");

    private final Folder folder;
    private final List<Task> tasks;
    private final Writers writers;
    private final Origin origin;
    private final Map<String, DataFile> files;
    private final Temporaries temporaries;
    private final Verdict[] verdicts;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final Map<String, List<FileEntry>> summed = new HashMap<>();
    /** Temporary outputs of tasks that are up to date, as they were before they were deleted. */
    private final NavigableMap<String, FileEntry> deleted = new TreeMap<>();

    /** @param forced the tasks that run whatever their records say */
    public Reuse(
            Folder folder, Declarations declared, Origin origin, Map<String, DataFile> files, Predicate<Task> forced)
            throws IOException {
        this.folder = folder;
        this.tasks = declared.tasks();
        this.writers = declared.writers();
        this.origin = origin;
        this.files = files;
        temporaries = new Temporaries(files);
        verdicts = new Verdict[tasks.size()];
        Arrays.fill(verdicts, NO_OUTPUTS);
        if (tasks.stream().allMatch(task -> task.outputs().isEmpty())) {
            return;
        }
        int[] order = dependenciesFirst();
        for (int task : order) {
            if (!tasks.get(task).outputs().isEmpty()) {
                verdicts[task] = forced.test(tasks.get(task)) ? Verdict.run("it is forced") : judge(tasks.get(task));
            }
            followDependencies(task);
        }
        if (!deleted.isEmpty()) {
            for (int i = order.length - 1; i >= 0; i--) {
                remakeDeletedInputs(order[i]);
            }
            Arrays.stream(order).forEach(this::followDependencies);
        }
    }

    public Verdict of(int task) {
        return verdicts[task];
    }

    /** The temporary files that reused tasks once made. */
    public Collection<FileEntry> deleted() {
        return deleted.values();
    }

    private Verdict judge(Task task) throws IOException {
        Made made = Made.read(folder, task).orElse(null);
        if (made == null) {
            return Verdict.run("there is no record of its outputs");
        }
        String change = made.taskChange(Made.from(task, origin, List.of()));
        if (!change.isEmpty()) {
            return Verdict.run(change);
        }
        List<FileEntry> gone = new ArrayList<>();
        for (FileEntry output : made.outputs()) {
            if (folder.holds(output)) {
                continue;
            }
            boolean exists = folder.exists(output.path());
            if (exists || !temporaries.covers(output.path())) {
                return Verdict.run(
                        "the output " + Printable.quote(output.path()) + (exists ? " changed" : " is missing"));
            }
            gone.add(output);
        }
        Verdict verdict = judgeInputs(task, made);
        if (verdict.fate() != Fate.RUN) {
            gone.forEach(output -> deleted.put(output.path(), output));
        }
        return verdict;
    }

    private Verdict judgeInputs(Task task, Made made) throws IOException {
        List<FileEntry> inputs = new ArrayList<>();
        for (String input : task.inputs()) {
            if (!summed.containsKey(input)) {
                summed.put(input, folder.summed(folder.list(input)));
            }
            inputs.addAll(summed.getOrDefault(input, List.of()));
            inputs.addAll(FilePaths.select(deleted, input));
        }
        Map<String, String> before = new TreeMap<>(made.inputs());
        Map<String, String> now = new TreeMap<>(Made.from(task, origin, inputs).inputs());
        List<String> elsewhere = before.keySet().stream()
                .filter(path -> !now.containsKey(path) && isOnNodes(path))
                .toList();
        elsewhere.forEach(before::remove);
        before.keySet().removeIf(this::isRemade);
        now.keySet().removeIf(this::isRemade);
        String change = Made.change("input", before, now);
        if (!change.isEmpty()) {
            return Verdict.run(change);
        }
        return elsewhere.isEmpty()
                ? new Verdict(Fate.REUSE, "it is up to date", made)
                : new Verdict(
                        Fate.MAYBE,
                        "only its nodes can tell whether " + Printable.quote(elsewhere.get(0)) + " changed",
                        made);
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
                verdicts[task] = new Verdict(
                        Fate.MAYBE,
                        "it comes after " + Printable.quote(id) + ", and runs if its inputs come out different",
                        verdicts[task].made());
                return;
            }
        }
    }

    private void remakeDeletedInputs(int reader) {
        if (verdicts[reader].fate() != Fate.RUN) {
            return;
        }
        for (String input : tasks.get(reader).inputs()) {
            for (FileEntry file : FilePaths.select(deleted, input)) {
                for (int writer : writers.of(file.path())) {
                    verdicts[writer] =
                            Verdict.run(Printable.quote(tasks.get(reader).id()) + " needs its temporary output "
                                    + Printable.quote(file.path()));
                }
            }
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
