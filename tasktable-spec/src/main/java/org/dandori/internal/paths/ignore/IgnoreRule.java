package org.dandori.internal.paths.ignore;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.paths.Globs;

/**
 * One line of a {@code .gitignore}.
 *
 * @param parts patterns for {@link Globs#matches}, one for each name of a path, or {@code **} for any number of them
 * @param restores it begins with {@code !}, and so takes back what an earlier line left out
 */
record IgnoreRule(List<String> parts, boolean restores, boolean onlyFolders) {
    private static final String ANY_DEPTH = "**";
    private static final Map<String, String> CLASSES = Map.of(
            "[:alpha:]", "a-zA-Z",
            "[:digit:]", "0-9",
            "[:alnum:]", "a-zA-Z0-9",
            "[:upper:]", "A-Z",
            "[:lower:]", "a-z",
            "[:xdigit:]", "0-9a-fA-F",
            "[:space:]", " \t-\r",
            "[:blank:]", " \t");

    /** Empty for a comment, a blank line, or a pattern that git finds broken and lets match nothing. */
    static Optional<IgnoreRule> parse(String line) {
        int end = 0;
        for (int i = 0; i < line.length(); i++) {
            if (line.charAt(i) != ' ') {
                i += line.charAt(i) == '\\' && i + 1 < line.length() ? 1 : 0;
                end = i + 1;
            }
        }
        boolean restores = line.startsWith("!");
        boolean onlyFolders = line.startsWith("/", end - 1);
        String pattern = line.substring(restores ? 1 : 0, onlyFolders ? end - 1 : end);
        if (pattern.isEmpty() || line.startsWith("#")) {
            return Optional.empty();
        }
        List<String> parts = new ArrayList<>(pattern.contains("/") ? List.of() : List.of(ANY_DEPTH));
        for (String part : pattern.substring(pattern.startsWith("/") ? 1 : 0).split("/", -1)) {
            Optional<String> glob = asGlob(part);
            if (glob.isEmpty()) {
                return Optional.empty();
            }
            parts.add(glob.get());
        }
        if (parts.get(parts.size() - 1).equals(ANY_DEPTH)) {
            // At the end it stands for what lies in a folder, and not for the folder.
            parts.add("*");
        }
        return Optional.of(new IgnoreRule(parts, restores, onlyFolders));
    }

    private static Optional<String> asGlob(String part) {
        String text = part;
        for (Map.Entry<String, String> named : CLASSES.entrySet()) {
            text = text.replace(named.getKey(), named.getValue());
        }
        StringBuilder glob = new StringBuilder();
        boolean inClass = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c != '\\') {
                inClass = c == '[' || (inClass && c != ']');
                glob.append(c);
            } else if (++i == text.length()) {
                return Optional.empty();
            } else {
                String literal = text.substring(i, i + 1);
                glob.append(inClass ? literal : Globs.escape(literal));
            }
        }
        return inClass ? Optional.empty() : Optional.of(glob.toString());
    }

    /** @param names the path from the folder of the rule's file */
    boolean matches(List<String> names, boolean isFolder) {
        if ((onlyFolders && !isFolder) || !Globs.matches(parts.get(parts.size() - 1), names.get(names.size() - 1))) {
            return false;
        }
        boolean[] reached = new boolean[names.size() + 1];
        reached[0] = true;
        for (String part : parts) {
            boolean[] next = new boolean[reached.length];
            for (int i = 0; i < next.length; i++) {
                next[i] = part.equals(ANY_DEPTH)
                        ? reached[i] || (i > 0 && next[i - 1])
                        : i > 0 && reached[i - 1] && Globs.matches(part, names.get(i - 1));
            }
            reached = next;
        }
        return reached[names.size()];
    }
}
