package org.dandori.internal.paths;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.text.Printable;

/** Paths as a table gives them, and the few that Dandori keeps in a job's folder for itself. No disk is asked. */
public final class FilePaths {
    /** Never an input, an output or left undeclared. */
    public static final String OWN = ".dandori";

    /** Under it, one record for each task that can be reused. */
    public static final String MADE = OWN + "/made/";

    /** As {@link #MADE}, for the runs whose outputs cannot be reused. */
    public static final String ORIGINS = OWN + "/origins/";

    /** In a job's list of files only: the digest is the fingerprint with which a task need not run. */
    public static final String EXPECTED = OWN + "/expected/";

    /** In a job's list of files only: followed by the task's index and the path that it left undeclared. */
    public static final String LEFT = OWN + "/left/";

    /** Begins the name of a file in the job's folder that holds a command's standard input. */
    public static final String SAVED_INPUT = OWN + "-stdin-";

    private static final int FEW = 32;

    private FilePaths() {}

    /** One spelling for each path: relative if it lies in the folder, without dots and spare slashes. */
    public static String normalize(String folder, String typed) {
        if (!typed.startsWith("/")
                && !typed.contains("./")
                && !typed.contains("//")
                && !typed.endsWith("/")
                && !typed.endsWith("..")
                && !typed.endsWith("/.")) {
            return typed;
        }
        Path path = Path.of(typed).normalize();
        if (path.startsWith(folder)) {
            path = Path.of(folder).relativize(path);
        }
        return path.toString().isEmpty() ? "." : path.toString();
    }

    /** Whether a normalized path stays in the folder. */
    public static boolean isInside(String path) {
        return !path.startsWith("/") && !path.equals("..") && !path.startsWith("../");
    }

    /** Whether the path is the folder, or lies in it. */
    public static boolean isUnder(String folder, String path) {
        return path.startsWith(folder) && (path.length() == folder.length() || path.charAt(folder.length()) == '/');
    }

    /** Empty for a path of one part. */
    public static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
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

    /** Whether the path is the declared file or folder or lies in it, or it or a folder above it matches the glob. */
    public static boolean covers(String declared, String path) {
        if (declared.equals(".")) {
            return isInside(path) && !isOwn(path);
        }
        if (isUnder(declared, path)) {
            return true;
        }
        if (Globs.isGlob(declared)) {
            for (String part = path; !part.isEmpty(); part = parent(part)) {
                if (Globs.matchesPath(declared, part)) {
                    return true;
                }
            }
        }
        return false;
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
    public static Collection<String> candidates(NavigableMap<String, ?> byPath, String pattern) {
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

    /** The last part. */
    public static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** A few of the paths for a message, and how many more there are. */
    public static String some(List<String> paths) {
        String first = paths.stream().limit(5).map(Printable::quote).collect(Collectors.joining(", "));
        return paths.size() > 5 ? first + " and " + (paths.size() - 5) + " more" : first;
    }
}
