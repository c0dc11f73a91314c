package org.dandori.internal.names.syntax;

import java.util.List;
import java.util.regex.Pattern;

/** A file of settings, such as config.yaml, whose values may be the names of files. */
public final class SettingsText {
    public static final int LONGEST = 64 << 10;

    private static final Pattern NAME = Pattern.compile("(?i).*\\.(?:ya?ml|json|toml|ini|cfg|conf|config|properties)");
    private static final Pattern COMMENT = Pattern.compile("(?m)^\\s*[#;].*");
    private static final Pattern SEPARATOR = Pattern.compile("[\\n\\r\"'=:,\\[\\]{}]| #|^ *- ", Pattern.MULTILINE);
    private static final Pattern FILE_NAME = Pattern.compile("[^\\s*?$%<>|][^*?$%<>|]{0,240}\\.[A-Za-z]\\w{0,9}");

    private static final Pattern PLAIN_SETTING = Pattern.compile(
            "(?m)\\b([\\w.-]{1,64})[\"']?[ \\t]*+[=:][ \\t]*+[\"']?([\\w.][\\w./-]{0,240})[\"']?[ \\t]*+(?:[,}#]|$)");
    private static final Pattern FOR_WRITING =
            Pattern.compile("(?i)(?<![a-z])(?:out|result|log|te?mp|cache|save|checkpoint|scratch)");

    private SettingsText() {}

    /** The values that could be folders, less those whose key or name says that things are written there. */
    public static List<String> possibleFolders(String text) {
        return PLAIN_SETTING
                .matcher(COMMENT.matcher(text).replaceAll(""))
                .results()
                .filter(setting -> !FOR_WRITING.matcher(setting.group()).find())
                .map(setting -> setting.group(2).replaceAll("/+$", ""))
                .distinct()
                .toList();
    }

    public static boolean isNameOfOne(String path) {
        return NAME.matcher(path).matches();
    }

    /** The values that look like files' names. One rule serves all the formats, as a needless one costs little. */
    public static List<String> fileNames(String text) {
        return SEPARATOR
                .splitAsStream(COMMENT.matcher(text).replaceAll(""))
                .map(String::strip)
                .filter(value -> FILE_NAME.matcher(value).matches())
                .distinct()
                .toList();
    }
}
