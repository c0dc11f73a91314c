package org.dandori.internal.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.FileRequest;
import org.dandori.internal.protocol.JobSpec;
import org.dandori.internal.protocol.Origin;
import org.dandori.internal.text.Globs;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.wire.Client;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;

/** The submitter's part: what of a table must run, what it reads, and getting that to where the nodes can reach it. */
public final class Intake {
    private static final long WORTH_SAYING_BYTES = 16 << 20;

    private final JobSpec spec;
    private final Folder folder;
    private final Declarations declared;
    private final Map<String, Origin.Program> programs;
    private final Reuse reuse;
    private final NavigableMap<String, FileEntry> files = new TreeMap<>();
    private final Set<String> needed = new HashSet<>();

    /**
     * Reads the job's folder; the manager is not asked.
     *
     * @param only globs of ids: just these tasks and what they depend on. Empty for all
     * @param force run the chosen tasks even if they are up to date
     * @throws InputException if an input is missing or cannot be read
     */
    public Intake(JobSpec asked, List<Task> table, List<String> only, boolean force) {
        Path root = Path.of(asked.folder());
        folder = new Folder(root, Rights.OWN);
        Map<String, DataFile> facts = new LinkedHashMap<>();
        asked.files().forEach((path, file) -> facts.put(FilePaths.normalize(asked.folder(), path), file));
        Predicate<Task> named = task -> only.isEmpty() || only.stream().anyMatch(glob -> isNamed(task, glob));
        try {
            declared = new Declarations(root, asked.env(), only.isEmpty() ? table : chosen(table, only, named));
            programs = declared.programs(folder);
            reuse = new Reuse(
                    folder, declared, new Origin(List.of(), programs), facts, task -> force && named.test(task));
            if (tasks().size() < table.size()) {
                // The readers that were left out would have to make them again.
                facts.replaceAll((path, file) -> new DataFile(file.size(), file.on(), false));
            }
            spec = new JobSpec(
                    asked.name(),
                    asked.folder(),
                    "",
                    asked.env(),
                    asked.policy(),
                    asked.scheduler(),
                    asked.maxRunning(),
                    asked.after(),
                    asked.waitForNodes(),
                    facts,
                    asked.host());
            listFiles();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** As they are to be submitted. */
    public List<Task> tasks() {
        return declared.tasks();
    }

    public Reuse.Verdict verdict(int task) {
        return reuse.of(task);
    }

    /** Why a task stays where the folder is shared, by id. */
    public Map<String, String> staying() {
        return declared.staying();
    }

    private static boolean isNamed(Task task, String glob) {
        return task.id().equals(glob) || Globs.matches(glob, task.id());
    }

    private static List<Task> chosen(List<Task> table, List<String> only, Predicate<Task> named) {
        Map<String, Task> byId = new HashMap<>();
        table.forEach(task -> byId.put(task.id(), task));
        for (String glob : only) {
            if (table.stream().noneMatch(task -> isNamed(task, glob))) {
                throw new InputException("--only " + Printable.quote(glob) + " matches no task; the first is "
                        + Printable.quote(table.get(0).id()));
            }
        }
        Set<String> wanted = new HashSet<>();
        Deque<Task> open = table.stream().filter(named).collect(Collectors.toCollection(ArrayDeque::new));
        while (!open.isEmpty()) {
            Task task = open.remove();
            if (wanted.add(task.id())) {
                task.after().stream().map(byId::get).filter(Objects::nonNull).forEach(open::add);
            }
        }
        return table.stream().filter(task -> wanted.contains(task.id())).toList();
    }

    private void listFiles() throws IOException {
        spec.files().forEach((path, file) -> {
            if (!file.on().isEmpty() && declared.writers().of(path).isEmpty()) {
                files.put(path, new FileEntry(path, "", file.size(), 0644, file.on()));
            }
        });
        NavigableMap<String, FileEntry> placed = new TreeMap<>(files);
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < tasks().size(); i++) {
            Task task = tasks().get(i);
            Reuse.Verdict verdict = reuse.of(i);
            Made made = verdict.made();
            if (verdict.fate() == Reuse.Fate.MAYBE && made != null) {
                String path = FilePaths.EXPECTED + FilePaths.keyOf(task.outputs());
                files.put(path, new FileEntry(path, made.fingerprint(), 0, 0, List.of()));
            }
            for (String input : verdict.fate() == Reuse.Fate.REUSE ? List.<String>of() : task.inputs()) {
                if (FilePaths.isInside(input) && seen.add(input)) {
                    listInput(task, input, placed);
                }
            }
        }
        reuse.deleted().forEach(file -> files.putIfAbsent(file.path(), file));
    }

    private void listInput(Task task, String input, NavigableMap<String, FileEntry> placed) throws IOException {
        List<FileEntry> found = folder.list(input);
        for (FileEntry file : found) {
            if (!isReplaced(file.path())) {
                FileEntry known = placed.get(file.path());
                files.put(
                        file.path(),
                        file.withHolders(known == null ? List.of() : known.holders())
                                .alsoAt(FileEntry.HOME));
                needed.add(file.path());
            }
        }

        if (found.isEmpty()
                && task.after().isEmpty()
                && spec.after().isEmpty()
                && !isPlaced(input, placed)
                && declared.writers().within(input).isEmpty()) {
            throw new InputException("task " + Printable.quote(task.id()) + ": the input " + Printable.quote(input)
                    + (Globs.isGlob(input) ? " matches nothing in " : " is not in ") + Printable.line(spec.folder())
                    + ", and no task outputs it");
        }
    }

    private static boolean isPlaced(String input, NavigableMap<String, FileEntry> placed) {
        return !FilePaths.select(placed, input).isEmpty() || FilePaths.anyCovers(placed.keySet(), input);
    }

    /** What an earlier run left at a path that is about to be written afresh is nobody's input. */
    private boolean isReplaced(String path) {
        List<Integer> writers = declared.writers().of(path);
        return !writers.isEmpty()
                && writers.stream().allMatch(writer -> reuse.of(writer).fate() == Reuse.Fate.RUN)
                && !FilePaths.anyCovers(tasks().get(writers.get(0)).inputs(), path);
    }

    /**
     * What goes with the tasks.
     *
     * @param uploaded what {@link #keep} must name once the job exists
     */
    public record Prepared(JobSpec spec, List<FileEntry> files, List<String> reused, List<FileEntry> uploaded) {
        /** Keeps the manager from evicting the job's inputs. */
        public void keep(Client client, String job) throws IOException {
            for (List<FileEntry> batch : Uploads.batches(uploaded)) {
                client.call(new FileRequest.Lacking(
                        job,
                        FileRequest.FOR_JOB,
                        batch.stream().map(FileRequest.Content::of).toList()));
            }
        }
    }

    /**
     * Finds out who shares the folder and, if some node does not, sends the inputs to the manager.
     *
     * @param say hears what the user should know
     */
    public Prepared prepare(Client client, Consumer<String> say) throws IOException {
        String mark = FolderMark.local(folder.root());
        FileRequest.Sharing sharing = client.call(new FileRequest.Survey(spec.folder(), mark, false, 0, List.of()));
        if (!sharing.alone()) {
            mark = FolderMark.written(folder.root());
            if (!staying().isEmpty()
                    || tasks().stream().anyMatch(task -> !task.inputs().isEmpty() || maySpawn(task))) {
                long bytes = files.values().stream().mapToLong(FileEntry::size).sum()
                        + spec.files().values().stream()
                                .mapToLong(DataFile::size)
                                .sum();
                List<FileEntry> placed = files.values().stream()
                        .filter(file -> !file.isHome() && !file.holders().isEmpty())
                        .toList();
                sharing = client.call(new FileRequest.Survey(spec.folder(), mark, true, bytes, placed));
                sharing.placed().forEach(file -> files.put(file.path(), file));
            }
        }
        if (sharing.upload() && sharing.nodes().isEmpty() && !staying().isEmpty()) {
            Map.Entry<String, String> first = staying().entrySet().iterator().next();
            say.accept("No node that is up shares this folder, and task " + Printable.quote(first.getKey()) + " "
                    + first.getValue()
                    + ". List what tasks read and write under inputs and outputs, and they can run anywhere.");
        }
        List<FileEntry> uploaded = sharing.upload() ? upload(client, say) : List.of();
        List<String> reused = new ArrayList<>();
        for (int i = 0; i < tasks().size(); i++) {
            if (reuse.of(i).fate() == Reuse.Fate.REUSE) {
                reused.add(tasks().get(i).id());
            }
        }
        return new Prepared(
                spec.withOrigin(mark, new Origin(sharing.nodes(), programs)),
                List.copyOf(files.values()),
                reused,
                uploaded);
    }

    /** Its faults are the user's to mend, and must not look like those of the connection. */
    private FileChannel open(FileEntry file) {
        try {
            return folder.open(file.path());
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static InputException unreadable(IOException e) {
        return new InputException("cannot read the job's files: " + Printable.line(Disk.explain(e)), e);
    }

    /** Its children may have inputs. A script that spawns is an input itself. */
    private static boolean maySpawn(Task task) {
        return task.run() instanceof Command.Shell shell
                ? shell.text().contains("spawn")
                : ((Command.Argv) task.run()).words().stream().anyMatch(word -> word.contains("spawn"));
    }

    private List<FileEntry> upload(Client client, Consumer<String> say) throws IOException {
        List<FileEntry> sent;
        try {
            sent = folder.summed(files.values().stream()
                    .filter(file -> needed.contains(file.path())
                            && !file.isFolder()
                            && file.holders().size() == 1)
                    .toList());
        } catch (IOException e) {
            throw unreadable(e);
        }
        Uploads.send(client, "", "", sent, this::open, bytes -> {
            if (bytes >= WORTH_SAYING_BYTES) {
                say.accept("Sending " + Sizes.format(bytes) + " of inputs to the manager...");
            }
        });
        sent.forEach(file -> files.put(file.path(), file.alsoAt(FileEntry.MANAGER)));
        return sent;
    }
}
