package org.dandori.internal.paths;

import java.nio.file.Path;

/** Paths as text. No disk is asked. */
public final class PathText {
    private PathText() {}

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

    /** Whether the path is the declared file or folder or lies in it, or it or a folder above it matches the glob. */
    public static boolean covers(String declared, String path) {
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
}
