package org.dandori.internal.names;

/** Control characters by which an expanded word carries what is known about it. */
final class Marks {
    /** Precedes a wildcard that the shell expands. */
    static final String GLOB = "\1";

    /** Stands for text that only running the command would give. */
    static final String UNKNOWN = "\2";

    /** The absolute path of the job's folder, or of the private one that stands for it. */
    static final String FOLDER = "/\3";

    /** Where one word ends and the next begins. */
    static final String BREAK = "\4";

    private Marks() {}

    static boolean isKnown(String word) {
        return !word.contains(UNKNOWN);
    }

    static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
