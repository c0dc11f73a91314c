package org.dandori.internal.names.syntax;

import java.util.List;
import java.util.regex.Pattern;

/** The lines by which a source in C, C++, CUDA or Fortran takes in another file. */
public final class IncludeLines {
    private static final Pattern SOURCE =
            Pattern.compile("(?is).*\\.(?:[ch](?:c|h|pp|xx)?|cuh?|f(?:or|77|9[05]|0[38])?)");
    private static final Pattern INCLUDE =
            Pattern.compile("(?im)^[ \\t]*+#?[ \\t]*+include[ \\t]*+[\"'<]([^\"'<>\\p{Cntrl}]{1,256})[\"'>]");

    private IncludeLines() {}

    public static boolean mayBeIn(String path) {
        return SOURCE.matcher(path).matches();
    }

    public static List<String> in(String text) {
        return INCLUDE.matcher(text)
                .results()
                .map(line -> line.group(1))
                .distinct()
                .toList();
    }
}
