package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.OutputTree.Shelf;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;
import org.dandori.table.Task;

/**
 * Clears one output's place in the job's own folder for an attempt, and afterwards either accepts what the attempt made
 * or puts back what was there. A journal is written first, so that whoever comes next can undo an attempt that died.
 * The caller sees to the user's rights.
 */
public final class SetAside {
    private static final String JOURNALS = FilePaths.OWN + "/attempts/";

    /**
     * @param attempt whose it is. Once another has taken it over, this one touches nothing
     * @param moved what was set aside
     * @param foreign the stamps of what stayed, as Dandori did not make it or the task is meant to find it
     * @param exempt others' outputs and the task's inputs, which may lie in an output folder
     * @param known whether there is proof that Dandori made what was set aside
     * @param edited the files among it that are no longer as Dandori made them
     * @param running the ranks that have begun and not ended
     * @param awaited the ranks that have not ended, which may be running in folders of their own
     */
    record OutputJournal(
            String output,
            String attempt,
            List<String> moved,
            Map<String, String> foreign,
            List<String> exempt,
            boolean known,
            List<String> edited,
            int running,
            int awaited,
            boolean failed) {
        OutputJournal with(String owner, int nowRunning, int nowAwaited, boolean nowFailed) {
            return new OutputJournal(
                    output, owner, moved, foreign, exempt, known, edited, nowRunning, nowAwaited, nowFailed);
        }

        boolean isUnproven() {
            return running > 0 || failed;
        }

        boolean isLeftAlone(String path) {
            return FilePaths.anyCovers(exempt, path);
        }
    }

    /**
     * What an attempt has done to its output.
     *
     * @param foreign the files there that are not its work
     * @param idle it wrote nothing, and what lies there is not its work
     */
    public record Work(Set<String> foreign, boolean idle) {}

    /**
     * @param over every rank has succeeded, and the output stands
     * @param earlier an earlier result had been set aside
     * @param shelved where the attempt's partial files went, or else those that it replaced and that are worth naming
     */
    public record Settled(boolean over, boolean earlier, List<String> shelved) {}

    private final OutputTree tree;
    private final Path journal;
    private final OutputLock lock;

    public SetAside(Path root, String output) {
        tree = new OutputTree(root, output);
        lock = new OutputLock(tree);
        journal = root.resolve(JOURNALS + tree.key);
    }

    /** The outputs in a job's folder that attempts are writing, or were when they died. */
    public static List<String> unproven(Path root) throws IOException {
        Path journals = root.resolve(JOURNALS);
        return (Files.isDirectory(journals) ? Disk.children(journals) : List.<Path>of())
                .stream()
                        .flatMap(journal -> read(journal).stream())
                        .filter(OutputJournal::isUnproven)
                        .map(OutputJournal::output)
                        .toList();
    }

    /** Why a task that reads the output cannot start. */
    public String complaint() {
        return "it reads " + Printable.quote(tree.output)
                + ", and the attempt that was writing it has not finished; make it again, or delete " + JOURNALS
                + tree.key + " to take it as it is";
    }

    public String output() {
        return tree.output;
    }

    /** Whether an attempt is writing the output, or died while it was. */
    public boolean isUnproven() {
        return read().filter(OutputJournal::isUnproven).isPresent();
    }

    private RecordedOutputs recorded(Task task) {
        return new RecordedOutputs(tree.root, OutputRecord.keyOf(task.outputs()));
    }

    /** Tells which of the paths under the output the next attempt will not find. */
    public Predicate<String> replaced(String recordKey) {
        Optional<OutputJournal> open = read();
        if (open.isPresent()) {
            return path -> !open.get().foreign().containsKey(path);
        }
        Set<String> earlier =
                tree.listed().orElseGet(() -> new RecordedOutputs(tree.root, recordKey).pathsUnder(tree.output));
        return path -> earlier.contains(path) || path.equals(tree.output);
    }

    /**
     * @param exempt names under the output that are to be left alone
     * @param resumes the task goes on from saved state, and so with what it had written
     */
    public void begin(String attempt, Task task, List<String> exempt, boolean resumes) throws IOException {
        lock.call(() -> {
            if (task.ranks() > 1) {
                NetworkCache.refreshWithRecords(tree.root, Stream.of(tree.output));
            }
            OutputJournal open = read().orElse(null);
            if (open != null && open.attempt().equals(attempt)) {
                return write(open.with(attempt, open.running() + 1, open.awaited(), open.failed()));
            }
            if (open != null && resumes) {
                return write(open.with(attempt, 1, 1, false));
            }
            if (open != null) {
                close(open);
            }
            OutputJournal fresh = write(survey(attempt, task, exempt, resumes));
            try {
                for (String path : fresh.moved()) {
                    tree.shelve(Shelf.ASIDE, path);
                }
            } catch (IOException e) {
                putBack(fresh);
                throw e;
            }
            return fresh;
        });
    }

    private OutputJournal survey(String attempt, Task task, List<String> exempt, boolean resumes) throws IOException {
        Optional<Set<String>> listed = tree.listed();
        NavigableMap<String, String> present =
                tree.scan(!listed.orElse(Set.of()).contains(tree.output) || !isLink());
        for (String path : present.keySet()) {
            if (Utf8.hasStrayBytes(path)) {
                throw new FileNames.NotUtf8Exception(FileNames.fromExact(path));
            }
        }
        Set<String> earlier = new HashSet<>(
                present.isEmpty()
                        ? Set.of()
                        : listed.orElseGet(() -> recorded(task).pathsUnder(tree.output)));
        boolean plain = Files.isRegularFile(tree.root.resolve(tree.output), LinkOption.NOFOLLOW_LINKS);
        boolean known = plain ? earlier.contains(tree.output) : listed.isPresent();
        if (plain) {
            earlier.add(tree.output);
        } else if (listed.isEmpty()) {
            earlier.remove(tree.output);
        }
        Predicate<String> own =
                path -> earlier.contains(path) && !path.equals(task.dir()) && !FilePaths.anyCovers(exempt, path);
        List<String> moved = resumes ? List.of() : OutputTree.tops(present.keySet(), own);
        Map<String, String> foreign = new TreeMap<>(present);
        if (resumes) {
            // Nothing tells what the task wrote before it was saved from what was there already.
            foreign.clear();
        }
        Set<String> tops = Set.copyOf(moved);
        foreign.keySet().removeIf(path -> FilePaths.liesIn(tops, path));
        Folder folder = new Folder(tree.root, Rights.OWN);
        List<String> edited = moved.isEmpty() || !known
                ? List.of()
                : recorded(task).under(tree.output).stream()
                        .filter(file -> present.containsKey(file.path())
                                && FilePaths.liesIn(tops, file.path())
                                && !folder.has(file))
                        .map(FileEntry::path)
                        .toList();
        return new OutputJournal(tree.output, attempt, moved, foreign, exempt, known, edited, 1, task.ranks(), false);
    }

    private boolean isLink() {
        return Files.isSymbolicLink(tree.root.resolve(tree.output));
    }

    /** Empty if another attempt has taken the output over. */
    public Optional<Work> inspect(String attempt) throws IOException {
        OutputJournal open =
                read().filter(found -> found.attempt().equals(attempt)).orElse(null);
        if (open == null) {
            return Optional.empty();
        }
        NavigableMap<String, String> present = scan(open);
        Set<String> made = made(open, present);
        Set<String> foreign = present.keySet().stream()
                .filter(path -> !made.contains(path) && !OutputTree.FOLDER.equals(present.get(path)))
                .collect(Collectors.toSet());
        // A device or a pipe takes what is written without changing.
        boolean device = foreign.contains(tree.output) && !Files.isRegularFile(tree.root.resolve(tree.output));
        return Optional.of(new Work(
                foreign,
                made.isEmpty()
                        && !foreign.isEmpty()
                        && !device
                        && foreign.stream().noneMatch(open::isLeftAlone)));
    }

    private NavigableMap<String, String> scan(OutputJournal open) throws IOException {
        return tree.scan(open.foreign().containsKey(tree.output));
    }

    private static Set<String> made(OutputJournal open, Map<String, String> present) {
        return present.keySet().stream()
                .filter(path ->
                        !Objects.equals(present.get(path), open.foreign().get(path)) && !open.isLeftAlone(path))
                .collect(Collectors.toSet());
    }

    /** One rank is over. After the last, the attempt's files stand if all succeeded, and else make way for the earlier. */
    public Settled end(String attempt, boolean succeeded) throws IOException {
        return lock.call(() -> {
            NetworkCache.refresh(tree.root, Stream.of(tree.output, JOURNALS + tree.key));
            OutputJournal open =
                    read().filter(found -> found.attempt().equals(attempt)).orElse(null);
            if (open == null) {
                return new Settled(false, false, List.of());
            }
            OutputJournal left =
                    open.with(attempt, open.running() - 1, open.awaited() - 1, open.failed() || !succeeded);
            if (left.running() > 0 || (left.awaited() > 0 && !left.failed())) {
                write(left);
                return new Settled(false, false, List.of());
            }
            return new Settled(!left.failed(), !left.moved().isEmpty(), close(left));
        });
    }

    /** Undoes the attempt, if the output is still its own. */
    public void undo(String attempt) throws IOException {
        lock.call(() -> {
            OutputJournal open =
                    read().filter(found -> found.attempt().equals(attempt)).orElse(null);
            return open == null ? List.of() : close(open);
        });
    }

    /** Settles whatever attempt last had the output, as a newer result is about to arrive from another node. */
    void settleEarlier() throws IOException {
        if (Files.exists(journal)) {
            lock.call(() -> {
                OutputJournal open = read().orElse(null);
                return open == null ? List.of() : close(open);
            });
        }
    }

    private List<String> close(OutputJournal open) throws IOException {
        return open.isUnproven() ? putBack(open) : accept(open);
    }

    private List<String> putBack(OutputJournal open) throws IOException {
        // What is not on the shelf was never moved, or has been put back by a process that then died.
        Set<String> inPlace = open.moved().stream()
                .filter(path -> tree.shelved(Shelf.ASIDE, path).isEmpty())
                .collect(Collectors.toSet());
        NavigableMap<String, String> present = scan(open);
        List<String> partial = OutputTree.tops(
                present.keySet(),
                path -> !open.foreign().containsKey(path)
                        && !open.isLeftAlone(path)
                        && !FilePaths.liesIn(inPlace, path));
        List<String> shelved = new ArrayList<>();
        if (!partial.isEmpty()) {
            tree.clear(Shelf.FAILED);
        }
        for (String path : partial) {
            shelved.add(tree.shelve(Shelf.FAILED, path));
        }
        for (String path : open.moved()) {
            Path earlier = tree.shelved(Shelf.ASIDE, path).orElse(null);
            if (earlier != null) {
                Files.createDirectories(tree.root.resolve(path).resolveSibling(""));
                OutputTree.move(earlier, tree.root.resolve(path));
            }
        }
        if (open.known()) {
            Set<String> restored = new HashSet<>(scan(open).keySet());
            restored.removeIf(path -> open.foreign().containsKey(path) || open.isLeftAlone(path));
            tree.list(restored);
        }
        Files.delete(journal);
        tree.clear(Shelf.ASIDE);
        return shelved;
    }

    private List<String> accept(OutputJournal open) throws IOException {
        Set<String> made = made(open, scan(open));
        if (isLink() && open.foreign().containsKey(tree.output)) {
            made.remove(tree.output);
        }
        tree.list(made);
        Files.delete(journal);
        tree.clearFailed(made);
        tree.clear(Shelf.PREVIOUS);
        List<String> unknown = new ArrayList<>();
        for (String path : open.edited()) {
            Path earlier = tree.shelved(Shelf.ASIDE, path).orElse(null);
            if (earlier != null && !isSame(earlier, tree.root.resolve(path))) {
                unknown.add(tree.shelve(earlier, Shelf.REPLACED, path));
            }
        }
        for (String path : open.moved()) {
            Path earlier = tree.shelved(Shelf.ASIDE, path).orElse(null);
            if (earlier == null) {
                continue;
            }
            if (open.known()) {
                keepWhatIsNotRemade(earlier, path);
            } else if (!made.contains(path)
                    || (path.equals(tree.output) && !isSame(earlier, tree.root.resolve(path)))) {
                unknown.add(tree.shelve(earlier, Shelf.REPLACED, path));
            }
            Disk.deleteTree(earlier);
        }
        tree.clear(Shelf.ASIDE);
        return unknown;
    }

    private static boolean isSame(Path one, Path other) throws IOException {
        return Files.isRegularFile(one)
                && Files.isRegularFile(other)
                && Files.size(one) == Files.size(other)
                && Files.mismatch(one, other) < 0;
    }

    /** A file that someone put into the folder during an attempt passes for its work, so none is deleted at once. */
    private void keepWhatIsNotRemade(Path earlier, String path) throws IOException {
        if (!Files.exists(tree.root.resolve(path), LinkOption.NOFOLLOW_LINKS)) {
            tree.shelve(earlier, Shelf.PREVIOUS, path);
        } else if (Files.isDirectory(earlier, LinkOption.NOFOLLOW_LINKS)) {
            Disk.setMode(earlier, 0700);
            for (Path child : Disk.children(earlier)) {
                keepWhatIsNotRemade(child, path + "/" + child.getFileName());
            }
        }
    }

    private Optional<OutputJournal> read() {
        return read(journal);
    }

    private static Optional<OutputJournal> read(Path journal) {
        try {
            return Files.exists(journal)
                    ? Optional.of(Json.read(Files.readAllBytes(journal), OutputJournal.class))
                    : Optional.empty();
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    private OutputJournal write(OutputJournal entry) throws IOException {
        Disk.replace(journal, Json.bytes(entry));
        return entry;
    }
}
