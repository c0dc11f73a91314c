package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;

/**
 * One declared output in a job's own folder: what lies under its name, and which of that Dandori's attempts made. No
 * link is followed, so that nothing is moved that only seems to lie there. The caller sees to the user's rights.
 */
final class OutputTree {
    /** The stamp of a folder. */
    static final String FOLDER = "";

    static final String LISTS = FilePaths.OWN + "/contents/";

    /** Where files go that are taken out of an output's place. */
    enum Shelf {
        /** An earlier result, while an attempt runs. */
        ASIDE,
        /** What the last failed attempt had written. */
        FAILED,
        /** What an earlier result held, and the latest does not. */
        PREVIOUS,
        /** What lay in an output's place with nothing to show that Dandori made it. Never cleared. */
        REPLACED;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The stored list of what the latest attempt made under one output. */
    record OutputContents(String output, List<String> paths) {}

    final Path root;
    final String output;
    final String key;

    OutputTree(Path root, String output) {
        this.root = root;
        this.output = output;
        key = OutputRecord.keyOf(List.of(output));
    }

    /** Empty if no attempt has left a list, as none does for a plain file. */
    Optional<Set<String>> listed() {
        try {
            return Optional.of(
                    new HashSet<>(Json.read(Files.readAllBytes(root.resolve(LISTS + key)), OutputContents.class)
                            .paths()));
        } catch (IOException none) {
            return Optional.empty();
        }
    }

    void list(Collection<String> made) throws IOException {
        if (made.size() == 1
                && made.contains(output)
                && Files.isRegularFile(root.resolve(output), LinkOption.NOFOLLOW_LINKS)) {
            Files.deleteIfExists(root.resolve(LISTS + key));
        } else {
            Disk.replace(
                    root.resolve(LISTS + key),
                    Json.bytes(new OutputContents(output, List.copyOf(new TreeSet<>(made)))));
        }
    }

    /**
     * What lies there now, with stamps that differ once a file is written.
     *
     * @param throughLink the output's own name may be the user's link to another disk, which is then looked through
     */
    NavigableMap<String, String> scan(boolean throughLink) throws IOException {
        NavigableMap<String, String> found = new TreeMap<>();
        if (Files.exists(root.resolve(output), LinkOption.NOFOLLOW_LINKS)) {
            scan(output, throughLink && Files.exists(root.resolve(output)), found);
        } else if (Globs.isGlob(output)) {
            for (String match : Globs.expand(root, output)) {
                if (!FilePaths.isOwn(match)) {
                    scan(match, false, found);
                }
            }
        }
        return found;
    }

    private void scan(String path, boolean follow, Map<String, String> found) throws IOException {
        Path place = place(path);
        BasicFileAttributes facts;
        try {
            facts = follow
                    ? Files.readAttributes(place, BasicFileAttributes.class)
                    : Files.readAttributes(place, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException deletedMeanwhile) {
            return;
        }
        if (!facts.isDirectory()) {
            found.put(path, facts.fileKey() + " " + facts.size() + " " + facts.lastModifiedTime());
            return;
        }
        found.put(path, FOLDER);
        for (Path child : Files.isReadable(place) ? Disk.children(place) : List.<Path>of()) {
            String name = FileNames.exact(place.relativize(child));
            if (!name.equals(FilePaths.OWN) && !name.startsWith(FilePaths.OWN + "-")) {
                scan(path.equals(".") ? name : path + "/" + name, false, found);
            }
        }
    }

    /** The fewest paths whose moving takes away all of {@code present} that is {@code going}, and nothing else. */
    static List<String> tops(Set<String> present, Predicate<String> going) {
        Set<String> staying = new HashSet<>();
        for (String path : present) {
            if (!going.test(path)) {
                for (String part = path; !part.isEmpty() && staying.add(part); ) {
                    part = FilePaths.parent(part);
                }
            }
        }
        return present.stream()
                .filter(path -> !staying.contains(path))
                .filter(path -> staying.contains(FilePaths.parent(path)) || !present.contains(FilePaths.parent(path)))
                .toList();
    }

    /** Moves what lies at a path to a shelf, and says where it is then. */
    String shelve(Shelf shelf, String path) throws IOException {
        return shelve(place(path), shelf, path);
    }

    /** @param path where it belongs, or belonged */
    String shelve(Path from, Shelf shelf, String path) throws IOException {
        Path to = inOwnFolder(shelf, path);
        for (Path above = to.getParent(); above != null && !Files.isDirectory(above); above = above.getParent()) {
            Files.deleteIfExists(above);
        }
        Files.createDirectories(to.resolveSibling(""));
        try {
            move(from, to);
        } catch (AtomicMoveNotSupportedException otherDisk) {
            to = beside(shelf, path);
            Files.createDirectories(to.resolveSibling(""));
            move(from, to);
        }
        return FileNames.exact(to.startsWith(root) ? root.relativize(to) : to);
    }

    /** Where a path lies on a shelf, if it does. */
    Optional<Path> shelved(Shelf shelf, String path) {
        return Stream.of(inOwnFolder(shelf, path), beside(shelf, path))
                .filter(place -> Files.exists(place, LinkOption.NOFOLLOW_LINKS))
                .findFirst();
    }

    /** Only the partial files that have now been made whole go, as someone may have added others during that attempt. */
    void clearFailed(Set<String> made) throws IOException {
        if (shelved(Shelf.FAILED, output).isPresent()) {
            for (String path : new TreeSet<>(made).descendingSet()) {
                // A folder that is not empty stays.
                shelved(Shelf.FAILED, path)
                        .ifPresent(partial -> partial.toFile().delete());
            }
        }
    }

    void clear(Shelf shelf) throws IOException {
        Path own = shelf == Shelf.ASIDE ? asideFolder() : inOwnFolder(shelf, output);
        for (Path place : List.of(own, beside(shelf, output))) {
            if (Files.exists(place, LinkOption.NOFOLLOW_LINKS)) {
                Disk.deleteTree(place);
            }
        }
    }

    /** Replaces what is there. */
    static void move(Path from, Path to) throws IOException {
        Disk.deleteTree(to);
        int mode = (Integer) Files.getAttribute(from, "unix:mode", LinkOption.NOFOLLOW_LINKS);
        // A folder's entry for its parent is rewritten, which a read-only one forbids.
        boolean readOnly = Files.isDirectory(from, LinkOption.NOFOLLOW_LINKS) && (mode & 0200) == 0;
        if (readOnly) {
            Disk.setMode(from, mode | 0200);
        }
        Path now = from;
        try {
            now = Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            if (readOnly) {
                Disk.setMode(now, mode);
            }
        }
    }

    private Path asideFolder() {
        return root.resolve(FilePaths.OWN).resolve(Shelf.ASIDE.word()).resolve(key);
    }

    private Path inOwnFolder(Shelf shelf, String path) {
        Path base = shelf == Shelf.ASIDE
                ? asideFolder()
                : root.resolve(FilePaths.OWN).resolve(shelf.word());
        String inside = FilePaths.isSafe(path)
                ? path
                : "outside" + FileNames.exact(place(path).normalize());
        return base.resolve(
                        Globs.isGlob(output) && shelf != Shelf.ASIDE && !path.equals(output) && FilePaths.isSafe(output)
                                ? output
                                : "")
                .resolve(FileNames.fromExact(inside));
    }

    private Path beside(Shelf shelf, String path) {
        Path place = place(path);
        String name = FileNames.exact(Objects.requireNonNullElse(place.getFileName(), place));
        return place.resolveSibling(FileNames.fromExact(FilePaths.OWN + "-" + shelf.word() + "-" + name));
    }

    /** A name that is not UTF-8 fails its attempt, and must then be cleared away like the rest of what that wrote. */
    private Path place(String path) {
        return root.resolve(FileNames.fromExact(path));
    }
}
