package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.OutputTree.Shelf;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;

/**
 * Makes an output that arrives from another node take the place of the earlier one, as a whole. The caller sees to the
 * user's rights.
 */
public final class Replacement {
    private final OutputTree tree;

    /** A command, the scheduler and each node with a reader may all be bringing the same output home. */
    private final OutputLock lock;

    private final Set<String> earlier;
    private final boolean known;
    private final RecordedOutputs ofTask;

    public Replacement(Path root, String output, RecordedOutputs ofTask) throws IOException {
        new SetAside(root, output).settleEarlier();
        tree = new OutputTree(root, output);
        lock = new OutputLock(tree);
        Optional<Set<String>> listed = tree.listed();
        known = listed.isPresent();
        this.ofTask = ofTask;
        earlier = listed.orElseGet(() -> ofTask.pathsUnder(output));
    }

    /**
     * Takes away an older version of a temporary file that was made on another node. A node that brings the new one here
     * does this first, so that nobody who has seen the old one can take the new one away from under its reader.
     */
    public static void removeOlder(Folder folder, FileEntry newer) throws IOException {
        Path place = folder.root().resolve(newer.path());
        if (newer.isFolder() || !Files.isRegularFile(place)) {
            return;
        }
        OutputTree file = new OutputTree(folder.root(), newer.path());
        new OutputLock(file).run(() -> {
            if (Files.isRegularFile(place) && !folder.has(newer)) {
                file.shelve(Shelf.PREVIOUS, newer.path());
            }
        });
    }

    /** Takes away those of the earlier attempt's paths that are outdated. */
    public void remove(Predicate<String> outdated) throws IOException {
        if (earlier.stream().noneMatch(outdated)) {
            return;
        }
        lock.run(() -> {
            Set<String> present =
                    tree.scan(!known || !earlier.contains(tree.output)).keySet();
            for (String path : OutputTree.tops(present, path -> earlier.contains(path) && outdated.test(path))) {
                tree.shelve(known || path.equals(tree.output) ? Shelf.PREVIOUS : Shelf.REPLACED, path);
            }
        });
    }

    /**
     * Keeps what these files are about to replace, unless it is just what an earlier attempt made.
     *
     * @return where it was put
     */
    public List<String> keepUnrecorded(List<FileEntry> coming) throws IOException {
        Folder folder = new Folder(tree.root, Rights.OWN);
        List<FileEntry> differing = coming.stream()
                .filter(file -> !file.isFolder()
                        && Files.isRegularFile(tree.root.resolve(file.path()), LinkOption.NOFOLLOW_LINKS)
                        && !folder.has(file))
                .toList();
        if (differing.isEmpty()) {
            return List.of();
        }
        Map<String, FileEntry> recorded = new HashMap<>();
        ofTask.under(tree.output).forEach(file -> recorded.put(file.path(), file));
        return lock.call(() -> {
            List<String> kept = new ArrayList<>();
            for (FileEntry file : differing) {
                FileEntry made = recorded.get(file.path());
                boolean own = made == null ? earlier.contains(file.path()) : folder.has(made);
                // Another process may have brought the new one meanwhile.
                if (!own && Files.exists(tree.root.resolve(file.path())) && !folder.has(file)) {
                    kept.add(tree.shelve(Shelf.REPLACED, file.path()));
                }
            }
            return kept;
        });
    }

    /** Comes before the new files are written: takes away a file where a folder must go, and the reverse. */
    void makeWay(FileRequest.Whole arriving) throws IOException {
        lock.run(() -> tree.clear(Shelf.PREVIOUS));
        Set<String> inTheWay = new HashSet<>();
        for (FileEntry file : arriving.files()) {
            Path place = tree.root.resolve(file.path());
            if (earlier.contains(file.path())
                    && Files.exists(place, LinkOption.NOFOLLOW_LINKS)
                    && Files.isDirectory(place, LinkOption.NOFOLLOW_LINKS) != file.isFolder()
                    && (known || !Files.isSymbolicLink(place))) {
                inTheWay.add(file.path());
            }
        }
        remove(path -> FilePaths.liesIn(inTheWay, path));
    }

    /** Comes just before the new files get their names. */
    void takeOver(FileRequest.Whole arriving) throws IOException {
        Set<String> paths = arriving.files().stream().map(FileEntry::path).collect(Collectors.toSet());
        remove(path -> !paths.contains(path));
        // What a task only carried along in a folder that it updates is still the user's, and so is a link to a folder.
        paths.removeIf(path -> arriving.updated()
                ? !earlier.contains(path) && Files.exists(tree.root.resolve(path))
                : path.equals(tree.output) && Files.isSymbolicLink(tree.root.resolve(path)));
        boolean plain = arriving.files().size() == 1
                && !arriving.files().get(0).isFolder()
                && arriving.files().get(0).path().equals(tree.output);
        if (known || !plain) {
            tree.list(paths);
        }
        tree.clearFailed(paths);
    }

    /** After a task has updated the folder in place, what it added belongs to the folder's value too. */
    public void extend(Collection<String> added) throws IOException {
        if (known && !added.isEmpty()) {
            tree.list(Stream.concat(earlier.stream(), added.stream()).toList());
        }
    }
}
