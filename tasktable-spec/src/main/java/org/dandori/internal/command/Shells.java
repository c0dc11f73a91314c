package org.dandori.internal.command;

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
}
