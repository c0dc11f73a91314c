package org.dandori.internal.folder;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathMap;
import org.dandori.internal.paths.PathText;
import org.dandori.internal.text.Printable;

/** Paths as a table gives them, and the few that Dandori keeps in a job's folder for itself. */
public final class FilePaths {
    /** Never an input, an output or left undeclared. */
    public static final String OWN = ".dandori";

    /** Under it, one record for each task that can be reused. */
    public static final String MADE = OWN + "/made/";

    /** In a job's list of files only: the digest is the fingerprint with which a task need not run. */
    public static final String EXPECTED = OWN + "/expected/";

    /** In a job's list of files only: followed by the task's index and the path that it left undeclared. */
    public static final String LEFT = OWN + "/left/";

    /** Starts an entry of {@code requires.paths} that keeps a task where the folder is shared; the cause follows. */
    public static final String STAYS = "folder:";

    private static final int FEW = 32;

    private FilePaths() {}

    /** One spelling for each path: relative if it lies in the folder, without dots and spare slashes. */
    public static String normalize(String folder, String typed) {
        return PathText.normalize(folder, typed);
    }

    /** Whether a normalized path stays in the folder. */
    public static boolean isInside(String path) {
        return PathText.isInside(path);
    }

    /** Whether a path that another machine names is normalized and lies below the folder. */
    public static boolean isSafe(String path) {
        for (String part : path.split("/", -1)) {
            if (part.isEmpty() || part.equals(".") || part.equals("..") || part.indexOf('\0') >= 0) {
                return false;
            }
        }
        return true;
    }

    public static boolean isOwn(String path) {
        return isUnder(OWN, path);
    }

    /** Whether the path is the folder, or lies in it. */
    public static boolean isUnder(String folder, String path) {
        return PathText.isUnder(folder, path);
    }

    /** Whether a declared file, folder or glob stands for the path. */
    public static boolean covers(String declared, String path) {
        if (declared.equals(".")) {
            return isInside(path) && !isOwn(path);
        }
        return PathText.covers(declared, path);
    }

    public static boolean anyCovers(Collection<String> declared, String path) {
        for (String each : declared) {
            if (covers(each, path)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the path is one of these files and folders, or lies in one. */
    public static boolean liesIn(Set<String> places, String path) {
        for (String part = path; !part.isEmpty() && !places.isEmpty(); part = parent(part)) {
            if (places.contains(part)) {
                return true;
            }
        }
        return false;
    }

    /** Empty for a path of one part. */
    public static String parent(String path) {
        return PathText.parent(path);
    }

    /** The values that a declared file, folder or glob stands for. A file of exactly that name is not a pattern. */
    public static <T> List<T> select(NavigableMap<String, T> byPath, String declared) {
        List<T> found = new ArrayList<>();
        T exact = byPath.get(declared);
        if (exact != null) {
            found.add(exact);
        }
        found.addAll(byPath.subMap(declared + "/", declared + "0").values());
        if (found.isEmpty() && (declared.equals(".") || Globs.isGlob(declared))) {
            for (String path : candidates(byPath, declared)) {
                if (!isOwn(path) && covers(declared, path)) {
                    found.add(Objects.requireNonNull(byPath.get(path)));
                }
            }
        }
        return found;
    }

    /** Paths in order, among which are all that the pattern stands for. */
    static Collection<String> candidates(NavigableMap<String, ?> byPath, String pattern) {
        String prefix = pattern.equals(".") ? "" : Globs.literalPrefix(pattern);
        Set<String> starting =
                byPath.subMap(prefix, prefix + Character.MAX_VALUE).keySet();
        if (!(byPath instanceof PathMap<?> indexed) || pattern.equals(".")) {
            return starting;
        }
        Iterator<String> each = starting.iterator();
        for (int i = 0; i < FEW && each.hasNext(); i++) {
            each.next();
        }
        return each.hasNext() ? indexed.candidates(pattern) : starting;
    }

    /** Names a task's record by its outputs, so that renaming or moving the task in its table changes nothing. */
    public static String keyOf(List<String> outputs) {
        return Digests.of(String.join("\0", new TreeSet<>(outputs))).substring(0, 32);
    }

    /** A few of the paths for a message, and how many more there are. */
    public static String some(List<String> paths) {
        String first = paths.stream().limit(5).map(Printable::quote).collect(Collectors.joining(", "));
        return paths.size() > 5 ? first + " and " + (paths.size() - 5) + " more" : first;
    }
}
