package org.dandori.internal.names;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.GlobCache;
import org.dandori.internal.text.Utf8;
import org.jspecify.annotations.Nullable;

/** One look at the disk, in which no question is asked twice. Relative paths start at the job's folder. */
public final class FolderView {
    /** After so many names that are not there, one listing of the folder is cheaper than asking for more. */
    private static final int MANY_MISSES = 2000;

    private enum Kind {
        ABSENT,
        FILE,
        FOLDER,
        OTHER
    }

    private final Path folder;
    private final boolean blind;
    private final GlobCache globs;
    private final Map<String, Kind> kinds = new HashMap<>();
    private final Map<String, Boolean> executable = new HashMap<>();
    private final Map<String, Boolean> listable = new HashMap<>();
    private final Set<String> unlistable = new HashSet<>();
    private int misses;
    private @Nullable Set<String> topNames;

    FolderView(Path folder) {
        this(folder, false);
    }

    private FolderView(Path folder, boolean blind) {
        this.folder = folder;
        this.blind = blind;
        globs = new GlobCache(folder);
    }

    /** In which nothing exists. */
    static FolderView blind() {
        return new FolderView(Path.of("/"), true);
    }

    boolean isBlind() {
        return blind;
    }

    /** The one spelling of an absolute path, which may start with {@link WordMarks#FOLDER}; empty if it can be no path. */
    String normalize(String path) {
        try {
            if (path.startsWith(WordMarks.FOLDER)) {
                int start = Math.min(path.length(), WordMarks.FOLDER.length() + 1);
                boolean plain = start < path.length() && path.charAt(start) != '/';
                return FilePaths.normalize(
                        folder.toString(), plain ? path.substring(start) : "./" + path.substring(start));
            }
            // A job whose folder is the root has no claim on all the machine's files.
            return folder.getParent() == null
                    ? Path.of(path).normalize().toString()
                    : FilePaths.normalize(folder.toString(), path);
        } catch (InvalidPathException notAPath) {
            return "";
        }
    }

    String absolute(String path) {
        return folder.resolve(path).normalize().toString();
    }

    /** Whether the absolute path is the job's folder or one above it. */
    boolean containsFolder(String path) {
        return folder.startsWith(path);
    }

    public boolean exists(String path) {
        return kind(path) != Kind.ABSENT;
    }

    public boolean isFile(String path) {
        return kind(path) == Kind.FILE;
    }

    public boolean isFolder(String path) {
        return kind(path) == Kind.FOLDER;
    }

    boolean isProgram(String path) {
        return isFile(path)
                && executable.computeIfAbsent(path, unused -> file(path).canExecute());
    }

    /** What exists of a path or a pattern. */
    public List<String> matches(Reference reference) {
        return reference.glob()
                ? expand(reference.path())
                : exists(reference.path()) ? List.of(reference.path()) : List.of();
    }

    public List<String> expand(String pattern) {
        try {
            return blind ? List.of() : globs.expand(pattern);
        } catch (IOException | InvalidPathException unreadable) {
            unlistable.add(pattern);
            return List.of();
        }
    }

    /** Whether {@link #matches} failed to tell what the pattern stands for. */
    boolean isUnlistable(String pattern) {
        return unlistable.contains(pattern);
    }

    /** With links resolved, and absolute. */
    String real(String path) {
        try {
            return blind ? path : file(path).getCanonicalPath();
        } catch (IOException unreadable) {
            return path;
        }
    }

    /** The start of a file; empty if it cannot be read or is not text. */
    String text(String path, int mostBytes) {
        if (!isFile(path)) {
            return "";
        }
        try (InputStream in = new FileInputStream(file(path))) {
            String text = new String(in.readNBytes(mostBytes), StandardCharsets.UTF_8);
            return text.lastIndexOf('\0', 255) >= 0
                    ? ""
                    : text.replace("\r\n", "\n").replace('\r', '\n').replace("\uFEFF", "");
        } catch (IOException unreadable) {
            return "";
        }
    }

    boolean isReadable(String path) {
        return file(path).canRead();
    }

    /** Whether all that lies under a folder can be read, and is at most so many files and folders. */
    boolean isListable(String top, int most) {
        return listable.computeIfAbsent(
                top, unused -> below(top, most, path -> true).isPresent());
    }

    /** The files under a folder; nothing if there are too many, or some cannot be read. */
    Optional<List<String>> below(String top, int most, Predicate<String> enter) {
        List<String> files = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        Deque<String> open = new ArrayDeque<>(List.of(top));
        while (!open.isEmpty()) {
            String parent = open.remove();
            String[] names = blind || !seen.add(real(parent))
                    ? new String[0]
                    : file(parent).list();
            if (names == null || files.size() + seen.size() + open.size() + names.length > most) {
                return Optional.empty();
            }
            for (String name : names) {
                String path = parent.equals(".") ? name : parent + "/" + name;
                File file = file(path);
                if (file.isFile()) {
                    if (!file.canRead()) {
                        return Optional.empty();
                    }
                    files.add(path);
                } else if (file.isDirectory() && enter.test(path)) {
                    open.add(path);
                } else if (Utf8.mayBeAltered(name) && !file.exists()) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(files);
    }

    private Kind kind(String path) {
        if (blind || path.isEmpty() || isMissingFromTop(path)) {
            return Kind.ABSENT;
        }
        return kinds.computeIfAbsent(path, unused -> {
            File file = file(path);
            if (!file.exists()) {
                misses++;
                return Kind.ABSENT;
            }
            return file.isFile() ? Kind.FILE : file.isDirectory() ? Kind.FOLDER : Kind.OTHER;
        });
    }

    private boolean isMissingFromTop(String path) {
        if (topNames == null && misses >= MANY_MISSES) {
            misses = 0;
            String[] names = folder.toFile().list();
            topNames = names == null ? null : new HashSet<>(Arrays.asList(names));
        }
        int slash = path.indexOf('/');
        return topNames != null
                && slash != 0
                && !path.startsWith(".")
                && !topNames.contains(slash < 0 ? path : path.substring(0, slash));
    }

    private File file(String path) {
        return path.startsWith("/") ? new File(path) : new File(folder.toFile(), path);
    }
}
