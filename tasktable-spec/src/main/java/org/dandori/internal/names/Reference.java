package org.dandori.internal.names;

/**
 * One place where a task names a path, which need not exist.
 *
 * @param path normalized; relative to the job's folder unless it was given as an absolute path outside it
 * @param glob whether the path is a pattern
 * @param absolute whether it is reached by an absolute path, which leads past a private folder
 * @param inScript whether a script names it, and not the task's own text
 */
public record Reference(String path, Use use, boolean glob, boolean absolute, boolean inScript) {
    /** What the task does with a path. */
    public enum Use {
        /** Runs, imports or sources it. */
        CODE,
        READ,
        /** Reads it, and if it is a folder, is known to look through it. */
        SEARCHED,
        /** May read it: a string in a program, or a pattern that stands for a name with an unknown part. */
        GUESSED,
        /** Part of an environment: it counts for reuse, and is never copied. */
        INSTALLED,
        /** The top folder of an environment. */
        ENVIRONMENT,
        /** The state of version control, such as {@code .git}. It is neither checksummed nor copied unless declared. */
        REPOSITORY,
        /** The target of {@code >}. */
        REDIRECTED,
        /** An argument that is written to, such as that of {@code -o}. */
        WRITTEN,
        APPENDED,
        /** Edits it in place or removes it. */
        CHANGED,
        /** Moves it, or replaces it by its packed or unpacked form. */
        CONSUMED,
        /** Needs it to be there and no more, as {@code cd} does. */
        ENTERED;

        public boolean reads() {
            return this == CODE || this == READ || this == SEARCHED || this == GUESSED || this == INSTALLED;
        }

        public boolean writes() {
            return this == REDIRECTED || this == WRITTEN || this == APPENDED || this == CHANGED;
        }
    }
}
