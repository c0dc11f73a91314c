package org.dandori.internal.names.syntax;

/** Control characters by which an expanded word carries what is known about it. */
public final class WordMarks {
    /** Precedes a wildcard that the shell expands. */
    public static final String GLOB = "\1";

    /** Stands for text that only running the command would give. */
    public static final String UNKNOWN = "\2";

    /** The absolute path of the job's folder, or of the private one that stands for it. */
    public static final String FOLDER = "/\3";

    /** Where one word ends and the next begins. */
    public static final String BREAK = "\4";

    private WordMarks() {}

    public static boolean isKnown(String word) {
        return !word.contains(UNKNOWN);
    }
}
