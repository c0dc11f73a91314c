package org.dandori.internal.format.dagman;

import java.nio.file.Path;

/**
 * Turns the paths of a submit description into those of a task.
 *
 * @param root the table's folder
 * @param nodeFolder where the task runs; relative to {@code root}, unless it is absolute
 */
record SubmitPaths(Path root, Path nodeFolder) {
    /** A path cannot hold the NULs of an {@link AttemptText}. */
    private static final char NUL_IN_A_PATH = '\1';

    /** HTCondor never searches the PATH, and no program takes such a path for an option. */
    static String local(String path) {
        return path.startsWith("/") || path.startsWith("./") ? path : "./" + path;
    }

    /**
     * A file as the task finds it. One in the table's folder is relative, as that folder may be elsewhere on a node.
     *
     * @param start what the file is relative to, itself relative to the node's folder
     */
    String inTask(String start, String file) {
        Path own = root.resolve(nodeFolder).normalize();
        Path path = own.resolve(masked(start)).resolve(masked(file));
        String found = path.normalize().startsWith(root)
                ? own.relativize(path.normalize()).toString()
                : Path.of(masked(start)).resolve(masked(file)).toString();
        return found.isEmpty() ? "." : found.replace(NUL_IN_A_PATH, '\0');
    }

    /** A file of {@link #inTask} as {@code inputs} and {@code outputs} name it. */
    String inTable(String path) {
        String found = nodeFolder.resolve(masked(path)).normalize().toString();
        return found.isEmpty() ? "." : found.replace(NUL_IN_A_PATH, '\0');
    }

    Path onDisk(String path) {
        return root.resolve(nodeFolder).resolve(masked(path));
    }

    /** Whether a private folder has a place for a file of {@link #inTask}. */
    boolean isInside(String path) {
        return onDisk(path).normalize().startsWith(root);
    }

    private static String masked(String path) {
        return path.replace('\0', NUL_IN_A_PATH);
    }
}
