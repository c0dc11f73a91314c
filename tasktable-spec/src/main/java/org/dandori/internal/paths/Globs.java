package org.dandori.internal.paths;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.text.Wildcards;

/**
 * Shell patterns: {@code *}, {@code ?}, {@code [a-z]} and {@code [!a-z]}, and in paths {@code **} for any depth of
 * folders. Matching takes at most pattern length times text length, whatever the pattern.
 */
public final class Globs {
    private static final String SPECIAL = "*?[";
    private static final Pattern ESCAPED = Pattern.compile("\\[([*?\\[])]");

    private Globs() {}

    public static boolean isGlob(String text) {
        return literalPrefix(text).length() < text.length();
    }

    /** What every match starts with. */
    public static String literalPrefix(String pattern) {
        for (int i = 0; i < pattern.length(); i++) {
            char c = pattern.charAt(i);
            if (c == '*' || c == '?' || (c == '[' && Wildcards.classEnd(pattern, i) > 0)) {
                return pattern.substring(0, i);
            }
        }
        return pattern;
    }

    /** What every match ends with. */
    public static String literalSuffix(String pattern) {
        int start = pattern.length();
        while (start > 0 && "*?]".indexOf(pattern.charAt(start - 1)) < 0) {
            start--;
        }
        return pattern.substring(start);
    }

    /** A pattern that matches exactly this text. */
    public static String escape(String text) {
        StringBuilder pattern = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (SPECIAL.indexOf(c) >= 0) {
                pattern.append('[').append(c).append(']');
            } else {
                pattern.append(c);
            }
        }
        return pattern.toString();
    }

    /** Undoes {@link #escape}. */
    public static String unescape(String pattern) {
        return pattern.indexOf('[') < 0 ? pattern : ESCAPED.matcher(pattern).replaceAll("$1");
    }

    /** Matches a name, such as a task's id; {@code *} matches slashes too. */
    public static boolean matches(String pattern, String name) {
        return Wildcards.matches(pattern, name);
    }

    /** Matches a path: only {@code **} crosses a slash, and only a typed dot matches a name's leading dot. */
    public static boolean matchesPath(String pattern, String path) {
        String[] names = path.split("/", -1);
        boolean[] reached = new boolean[names.length + 1];
        reached[0] = true;
        String[] parts = pattern.split("/", -1);
        for (String part : parts) {
            boolean[] next = new boolean[reached.length];
            for (int i = 0; i <= names.length; i++) {
                next[i] = part.equals("**")
                        ? reached[i] || (i > 0 && next[i - 1] && !names[i - 1].startsWith("."))
                        : i > 0 && reached[i - 1] && matchesFile(part, names[i - 1]);
            }
            reached = next;
        }
        return reached[names.length] || pattern.equals(path);
    }

    /**
     * The existing paths that match, sorted, and relative to {@code folder} unless the pattern is absolute. A file whose
     * name is the pattern itself, such as {@code scan[1].tif}, is the only match.
     */
    public static List<String> expand(Path folder, String pattern) throws IOException {
        if (!pattern.isEmpty() && Files.exists(folder.resolve(pattern))) {
            return List.of(pattern);
        }
        Set<String> found = Set.of(pattern.startsWith("/") ? "/" : "");
        String[] parts = pattern.split("/", -1);
        for (int i = 0; i < parts.length; i++) {
            Set<String> next = new TreeSet<>();
            for (String parent : found) {
                extend(folder, parent, parts[i], i == parts.length - 1, next);
            }
            found = next;
        }
        return found.stream().filter(path -> !path.isEmpty()).toList();
    }

    private static void extend(Path folder, String parent, String part, boolean last, Set<String> found)
            throws IOException {
        Path place = folder.resolve(parent);
        if (!Files.isDirectory(place)) {
            return;
        }
        String base = parent.isEmpty() || parent.endsWith("/") ? parent : parent + "/";
        if (!isGlob(part)) {
            if (Files.exists(place.resolve(part))) {
                found.add(base + part);
            }
            return;
        }
        boolean anyDepth = part.equals("**");
        if (anyDepth) {
            found.add(parent);
        }
        for (Path entry : entries(place)) {
            // On the way to a later part only folders matter, so a file's name cannot be in the way.
            if (matchesFile(part, String.valueOf(entry.getFileName()))
                    && (last || FileNames.isUtf8(entry) || Files.isDirectory(entry))) {
                String name = FileNames.of(entry);
                found.add(base + name);
                if (anyDepth && Files.isDirectory(place.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                    extend(folder, base + name, part, last, found);
                }
            }
        }
    }

    static List<Path> entries(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    static boolean matchesFile(String part, String name) {
        return (!name.startsWith(".") || part.startsWith(".")) && matches(part, name);
    }
}
