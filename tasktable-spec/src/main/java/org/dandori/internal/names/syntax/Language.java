package org.dandori.internal.names.syntax;

import java.util.Set;
import org.dandori.internal.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/** What a script is written in. */
public enum Language {
    SHELL,
    PYTHON,
    R,
    /** Perl, Ruby, Julia, JavaScript and the like, which are all read by the same rough rules. */
    OTHER;

    private static final Set<String> SHELLS = Vocabulary.of("sh bash dash zsh ksh");
    private static final Set<String> OTHERS = Vocabulary.of("perl ruby julia java node");

    /** Null if the program is no interpreter. */
    public static @Nullable Language ofProgram(String name) {
        if (SHELLS.contains(name)) {
            return SHELL;
        }
        if (name.equals("Rscript") || name.equals("R")) {
            return R;
        }
        boolean python = name.contains("py") && name.matches("(i?python|pypy)[\\d.]*");
        return python ? PYTHON : OTHERS.contains(name) ? OTHER : null;
    }

    /** Null if the name does not tell. */
    public static @Nullable Language ofFile(String name) {
        return switch (name.substring(Math.max(0, name.lastIndexOf('.')))) {
            case ".sh", ".bash" -> SHELL;
            case ".py" -> PYTHON;
            case ".R", ".r", ".Rmd" -> R;
            case ".pl", ".pm", ".rb", ".jl", ".js", ".mjs", ".cjs", ".awk" -> OTHER;
            default -> null;
        };
    }
}
