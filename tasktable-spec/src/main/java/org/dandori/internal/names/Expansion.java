package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.dandori.internal.names.syntax.MentionedVariables;
import org.dandori.internal.names.syntax.ValueEdits;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.shell.ShellNode;
import org.dandori.internal.shell.ShellParser;
import org.dandori.internal.shell.ShellQuoting;
import org.dandori.internal.text.ShellWords;

/** Turns a word as it was typed into those that the command may get. What cannot be told is {@link WordMarks marked}. */
final class Expansion {
    private static final int DEEPEST = 20;
    private static final int LONGEST = 1 << 18;

    private final Scope scope;
    private final Function<String, String> substitute;
    private int depth;

    /** @param substitute reads the text of a {@code $(...)}, and gives what it prints */
    Expansion(Scope scope, Function<String, String> substitute) {
        this.scope = scope;
        this.substitute = substitute;
    }

    List<String> words(List<String> typed) {
        List<String> words = new ArrayList<>(typed.size());
        for (String word : typed) {
            if (ShellWords.isPlain(word)) {
                words.add(word);
                continue;
            }
            for (String each : Braces.expand(word)) {
                for (String value : expand(each, false, true)) {
                    for (String field : value.split(WordMarks.BREAK, -1)) {
                        if (!field.isEmpty() || each.equals("''") || each.equals("\"\"")) {
                            words.add(field);
                        }
                    }
                }
            }
        }
        return words;
    }

    /** The possible values of the right side of an assignment. The items of an array are one value. */
    List<String> values(String typed) {
        if (!typed.startsWith("(")) {
            return expand(typed, false, false);
        }
        List<String> items = new ArrayList<>();
        for (ShellNode line : ShellParser.parse(ShellQuoting.inside(typed, 1))) {
            if (line instanceof ShellNode.Simple simple) {
                items.addAll(words(simple.words()));
            }
        }
        return List.of(String.join(WordMarks.BREAK, items));
    }

    String document(String text) {
        return expand(text, true, false).get(0);
    }

    private List<String> expand(String text, boolean document, boolean splits) {
        if (depth > DEEPEST) {
            return Scope.UNKNOWN;
        }
        depth++;
        List<StringBuilder> values = new ArrayList<>(List.of(new StringBuilder()));
        boolean quoted = document;
        int at = 0;
        while (at < text.length()) {
            char c = text.charAt(at);
            int end = at + 1;
            if (c == '"' && !document) {
                quoted = !quoted;
            } else if (c == '\'' && !quoted) {
                end = ShellQuoting.afterUnit(text, at);
                append(values, ShellQuoting.inside(text.substring(at, end), 1));
            } else if (c == '\\' && end < text.length()) {
                char next = text.charAt(end++);
                append(values, next == '\n' ? "" : quoted && "$`\"\\".indexOf(next) < 0 ? "\\" + next : "" + next);
            } else if (c == '$' || c == '`') {
                end = endOfSubstitution(text, at);
                List<String> parts = substitution(text.substring(at, end));
                values = product(
                        values,
                        quoted || !splits
                                ? parts
                                : parts.stream().map(Expansion::split).toList());
            } else if (!quoted && at == 0 && (text.startsWith("<(") || text.startsWith(">("))) {
                end = ShellQuoting.afterBrackets(text, 1);
                append(
                        values,
                        substitute
                                        .apply(ShellQuoting.inside(text.substring(0, end), 2))
                                        .isEmpty()
                                ? ""
                                : "/dev/fd/0");
            } else if (c == '~' && !quoted && isHome(text, at)) {
                append(values, scope.value("HOME"));
            } else {
                append(values, !quoted && (c == '*' || c == '?' || c == '[') ? WordMarks.GLOB + c : String.valueOf(c));
            }
            at = end;
        }
        depth--;
        return values.stream()
                .map(value -> value.length() > LONGEST ? WordMarks.UNKNOWN : value.toString())
                .toList();
    }

    private static boolean isHome(String text, int at) {
        return (at == 0 || text.charAt(at - 1) == '=' || text.charAt(at - 1) == ':')
                && (at + 1 == text.length() || text.charAt(at + 1) == '/');
    }

    private static String split(String value) {
        return value.replaceAll("\\s+", WordMarks.BREAK).replaceAll("(?<!\1)[*?]", WordMarks.GLOB + "$0");
    }

    private static void append(List<StringBuilder> values, String text) {
        for (StringBuilder value : values) {
            value.append(text);
        }
    }

    private static List<StringBuilder> product(List<StringBuilder> values, List<String> parts) {
        if (parts.size() == 1 || values.size() * parts.size() > Scope.MOST_VALUES) {
            append(values, parts.size() == 1 && values.get(0).length() <= LONGEST ? parts.get(0) : WordMarks.UNKNOWN);
            return values;
        }
        List<StringBuilder> all = new ArrayList<>();
        values.forEach(value -> parts.forEach(part -> all.add(new StringBuilder(value).append(part))));
        return all;
    }

    private static int endOfSubstitution(String text, int start) {
        int end = ShellQuoting.afterUnit(text, start);
        return end > start + 1 ? end : endOfName(text, end, false);
    }

    private static int endOfName(String text, int start, boolean braced) {
        if (start < text.length() && (braced ? "@*#?$!" : "@*#?$!0123456789").indexOf(text.charAt(start)) >= 0) {
            return start + 1;
        }
        boolean number = start < text.length() && Character.isDigit(text.charAt(start));
        int end = start;
        while (end < text.length()
                && MentionedVariables.isNamePart(text.charAt(end))
                && (!number || Character.isDigit(text.charAt(end)))) {
            end++;
        }
        return end;
    }

    private List<String> substitution(String text) {
        if (text.length() == 1) {
            return List.of(text);
        }
        if (text.startsWith("$((")) {
            expand(text.substring(3), true, false);
            return Scope.UNKNOWN;
        }
        if (text.startsWith("$(") || text.startsWith("`")) {
            return List.of(substitute.apply(ShellQuoting.inside(text, text.startsWith("`") ? 1 : 2)));
        }
        return parameter(text.startsWith("${") ? ShellQuoting.inside(text, 2) : text.substring(1));
    }

    private List<String> parameter(String text) {
        int end = endOfName(text, 0, true);
        if (end == 0 || "#?$!".indexOf(text.charAt(0)) >= 0) {
            return Scope.UNKNOWN;
        }
        List<String> values = scope.values(text.substring(0, end));
        if (text.startsWith("[", end) && text.indexOf(']', end) > 0) {
            if ("@*".indexOf(text.charAt(end + 1)) < 0 && !values.isEmpty()) {
                // Any item may be the one that is meant.
                values = List.of(values.get(0).split(WordMarks.BREAK, -1));
            }
            end = text.indexOf(']', end) + 1;
        }
        String operation = text.substring(end);
        String test = operation.startsWith(":") ? operation.substring(1) : operation;
        if (test.startsWith("-") || test.startsWith("=")) {
            List<String> given = new ArrayList<>(values);
            given.remove("");
            if (given.isEmpty() || !given.stream().allMatch(WordMarks::isKnown)) {
                given.addAll(0, expand(test.substring(1), false, false));
            }
            if (test.startsWith("=")) {
                scope.set(text.substring(0, end), given);
            }
            return given;
        }
        if (test.startsWith("+")) {
            return values.isEmpty() ? List.of("") : expand(test.substring(1), false, false);
        }
        if (values.isEmpty()) {
            // Something that was not followed may have set it.
            return Scope.UNKNOWN;
        }
        if (operation.isEmpty() || test.startsWith("?")) {
            return values;
        }
        String edit = expand(operation, false, false).get(0);
        return values.stream().map(value -> ValueEdits.apply(edit, value)).toList();
    }
}
