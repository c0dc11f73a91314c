package org.dandori.internal.command;

import java.io.File;
import java.util.List;
import java.util.Set;
import org.dandori.internal.paths.FilePaths;

/** What a task's {@code shell} can do, as far as its name tells. */
public final class Shells {
    public static final String BASH = "/bin/bash";

    private static final Set<String> WITH_PIPEFAIL = Set.of("bash", "ksh", "mksh", "zsh");
    private static final Set<String> WITHOUT_PIPEFAIL = Set.of("sh", "ash", "dash");

    private Shells() {}

    public static boolean isPosix(String shell) {
        return hasPipefail(shell) || WITHOUT_PIPEFAIL.contains(FilePaths.nameOf(shell));
    }

    public static boolean isBash(String shell) {
        return FilePaths.nameOf(shell).equals("bash");
    }

    /** The shell that runs a strict task's text: its own, if that can report every stage of a pipeline. */
    public static String forStrict(String shell) {
        return hasPipefail(shell) ? shell : BASH;
    }

    private static boolean hasPipefail(String shell) {
        return WITH_PIPEFAIL.contains(FilePaths.nameOf(shell));
    }

    /**
     * The words for a shell that only starts another program. Bash passes on exported functions such as {@code module},
     * which other shells drop, and with {@code -p} it reads none of the user's files.
     */
    public static List<String> keepingFunctions() {
        return new File(BASH).canExecute() ? List.of(BASH, "-p") : List.of("/bin/sh");
    }
}
