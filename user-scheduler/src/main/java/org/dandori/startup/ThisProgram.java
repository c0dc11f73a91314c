package org.dandori.startup;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.internal.text.ShellWords;

/** How another program calls this very build of Dandori, whether or not it is on the PATH. */
public final class ThisProgram {
    private ThisProgram() {}

    /** The start of a line for {@code sh}, to be followed by the arguments. */
    public static String shellCommand(Map<String, String> environment) {
        List<String> java = new ArrayList<>(Background.java(environment));
        java.addAll(List.of("-XX:TieredStopAtLevel=1", "org.dandori.cli.Main"));
        return "export DANDORI_LC_ALL=\"${LC_ALL-}\" LC_ALL=C.UTF-8; exec " + ShellWords.join(java);
    }
}
