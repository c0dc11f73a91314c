package org.dandori.internal.names.syntax;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A list or a sheet, such as samples.tsv, whose fields may be the names of files. */
public final class ListText {
    public static final int LONGEST = 64 << 10;
    public static final int TELLING_START = 4 << 10;

    private static final int LONGEST_NAME = 1024;
    private static final Pattern NAME = Pattern.compile(
            "(?is)(?:.*/)?(?:[^/.]+|[^/]*\\.(?:txt|[ct]sv|tab|list|lst|fofn|files|manifest|md5|sha\\d+))");
    private static final Pattern SEPARATOR = Pattern.compile("[\\n\\t,;\"'|]");
    private static final Pattern LIKE_A_PATH = Pattern.compile("\\.[A-Za-z]\\w{0,9}$|[A-Za-z][\\w.-]{0,64}/|/[A-Za-z]");

    private static final Pattern COUNTED = Pattern.compile("(?m)^ *+(?:\\d++ ++){1,4}+\\S++$");

    private ListText() {}

    /** Less the lines that {@code wc} and {@code uniq -c} print. */
    public static String withoutCounts(String text) {
        return COUNTED.matcher(text).replaceAll("");
    }

    public static boolean mayBeOne(String path) {
        return NAME.matcher(path).matches();
    }

    /** Whether the text cannot have been cut at {@link #LONGEST} bytes. Each line's end may have lost one. */
    public static boolean isWhole(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length + text.lines().count() + 3 < LONGEST;
    }

    /** Each field that looks like a path, and each such word, as a space may part fields or be part of a name. */
    public static Stream<String> possibleFiles(String text) {
        return SEPARATOR
                .splitAsStream(text)
                .map(String::strip)
                .flatMap(field -> field.contains(" ")
                        ? Stream.concat(Stream.of(field), Stream.of(field.split("[ *]+", -1)))
                        : Stream.of(field))
                .filter(name -> name.length() < LONGEST_NAME && name.chars().noneMatch(Character::isISOControl))
                .filter(name -> LIKE_A_PATH.matcher(name).find())
                .distinct();
    }
}
