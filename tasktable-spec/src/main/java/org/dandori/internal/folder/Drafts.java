package org.dandori.internal.folder;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;
import org.jspecify.annotations.Nullable;

/**
 * Gives out hidden names in a job's folder, and lists each in a {@link Draft} before it is used. What a killed process
 * left can then be found without searching the folder.
 */
public final class Drafts implements Closeable {
    /** In a folder of small records, where the next version of each is written. */
    static final String BESIDE_RECORDS = ".drafts";

    private static final String LISTS = FilePaths.OWN + "/" + BESIDE_RECORDS;

    /** For a folder that has none of Dandori's own, and is to have none afterwards. */
    private static final String PASSING_LISTS = FilePaths.OWN + "-drafts";

    private static final int SET_GROUP = 02000;
    private static final String LIST = ".list";

    private final Path root;
    private @Nullable Draft list;
    private int count;
    private final Map<String, Boolean> alike = new HashMap<>();

    Drafts(Path root) {
        this.root = root;
    }

    /** Deletes what killed processes left half written in a job's folder. What cannot be deleted is left. */
    public static void clear(Path root) {
        if (root.resolve(FilePaths.OWN).toFile().isDirectory()) {
            // An earlier release may have made it.
            OwnFolder.hide(root.resolve(FilePaths.OWN));
        }
        clear(root.resolve(PASSING_LISTS), root);
        root.resolve(PASSING_LISTS).toFile().delete();
        clear(root.resolve(LISTS), root);
        for (String records : namesIn(root.resolve(FilePaths.OWN))) {
            clear(root.resolve(FilePaths.OWN).resolve(records).resolve(BESIDE_RECORDS), root);
        }
    }

    /** A draft of a small record, in a folder that is first cleared of abandoned ones. */
    static Draft begin(Path folder) throws IOException {
        clear(folder, folder);
        return Draft.create(folder, "");
    }

    private static void clear(Path folder, Path root) {
        for (String name : namesIn(folder)) {
            try {
                Draft.clearIfAbandoned(folder.resolve(name), (draft, content) -> listedIn(draft, content, root));
            } catch (IOException | InvalidPathException notOursOrGone) {
                // Its own user's next command clears it.
            }
        }
    }

    private static String[] namesIn(Path folder) {
        return Objects.requireNonNullElse(folder.toFile().list(), new String[0]);
    }

    /** Only names that the list's writer can have given out count, whatever else it says. */
    private static List<Path> listedIn(Path draft, FileChannel content, Path root) throws IOException {
        if (!draft.toString().endsWith(LIST)) {
            return List.of();
        }
        String text = new String(Channels.newInputStream(content).readAllBytes(), StandardCharsets.UTF_8);
        return Stream.of(text.split("\0", -1))
                .filter(FilePaths::isSafe)
                .map(root::resolve)
                .filter(path -> String.valueOf(path.getFileName()).startsWith(prefix(draft)))
                .toList();
    }

    private static String prefix(Path list) {
        return FilePaths.OWN + "-" + String.valueOf(list.getFileName()).replace(LIST, "-");
    }

    /**
     * A name that nothing else uses, and that can be renamed to the path. It lies at the top where it can, as a task
     * may be reading the path's folder while another process is still delivering the same files to it.
     */
    Path nameFor(String path) throws IOException {
        if (count++ == 0) {
            clear(root);
            try {
                list = Draft.create(
                        root.resolve(Files.isDirectory(root.resolve(FilePaths.OWN)) ? LISTS : PASSING_LISTS), LIST);
            } catch (FileSystemException readOnly) {
                // The folder that the file goes into may be writable all the same.
            }
        }
        if (list == null) {
            return Disk.beside(root.resolve(path));
        }
        String parent = path.substring(0, path.lastIndexOf('/') + 1);
        String folder = alike.computeIfAbsent(parent, this::isLikeRoot) ? "" : parent;
        String name = folder + prefix(list.path()) + count;
        list.append((name + "\0").getBytes(StandardCharsets.UTF_8));
        return root.resolve(name);
    }

    /** Whether a file made at the top of the job's folder is on the same disk, and gets the same group, as one made there. */
    private boolean isLikeRoot(String folder) {
        try {
            return Files.isWritable(root) && inherited(root).equals(inherited(root.resolve(folder)));
        } catch (IOException unknown) {
            return false;
        }
    }

    private static List<Object> inherited(Path folder) throws IOException {
        Map<String, Object> facts = Files.readAttributes(folder, "unix:dev,gid,mode");
        boolean setsGroup = facts.get("mode") instanceof Integer mode && (mode & SET_GROUP) != 0;
        return Arrays.asList(facts.get("dev"), setsGroup ? facts.get("gid") : null);
    }

    /** Follows the renaming or deleting of all that was given out. */
    @Override
    public void close() throws IOException {
        if (list != null) {
            list.close();
            root.resolve(PASSING_LISTS).toFile().delete();
        }
    }
}
