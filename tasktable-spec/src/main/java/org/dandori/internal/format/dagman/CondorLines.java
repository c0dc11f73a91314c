package org.dandori.internal.format.dagman;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;

/** What DAG files and submit files have in common: comments, continued lines and the quoting of arguments. */
final class CondorLines {
    record Line(String text, Location where) {
        List<String> words() {
            return List.of(text.split("\\s+"));
        }

        /** What follows the first {@code count} words. */
        String after(int count) {
            String[] parts = text.split("\\s+", count + 1);
            return parts.length > count ? parts[count] : "";
        }

        InputException error(String cause) {
            return new InputException(where, cause);
        }
    }

    private CondorLines() {}

    /** The lines that say something, each joined with those that a backslash continues it on. */
    static List<Line> read(Source source) {
        List<Line> lines = new ArrayList<>();
        StringBuilder joined = new StringBuilder();
        int number = 0;
        int start = 0;
        try (BufferedReader reader = source.open()) {
            for (String typed = reader.readLine(); typed != null; typed = reader.readLine()) {
                number++;
                String text = typed.strip();
                if (text.indexOf('\0') >= 0) {
                    throw new InputException(source.at(number), "a NUL cannot be passed to a program");
                }
                if (text.startsWith("#")) {
                    continue;
                }
                start = joined.isEmpty() ? number : start;
                boolean continued = text.endsWith("\\");
                joined.append(text, 0, text.length() - (continued ? 1 : 0));
                if (joined.length() > Limits.LINE_LENGTH) {
                    throw Limits.exceeded(source.at(start), "too many characters on one line", Limits.LINE_LENGTH);
                }
                if (!continued) {
                    finish(joined, source.at(start), lines);
                }
            }
        } catch (IOException e) {
            throw Source.unreadable(source.name(), e);
        }
        finish(joined, source.at(start), lines);
        return lines;
    }

    private static void finish(StringBuilder joined, Location where, List<Line> lines) {
        String text = joined.toString().strip();
        if (!text.isEmpty()) {
            lines.add(new Line(text, where));
        }
        joined.setLength(0);
    }

    static Map<String, String> assignments(List<String> items) {
        Map<String, String> assignments = new HashMap<>();
        for (String item : items) {
            int equals = item.indexOf('=');
            if (equals > 0 && !item.substring(0, equals).isBlank()) {
                assignments.put(item.substring(0, equals).strip(), item.substring(equals + 1));
            } else if (!item.isBlank()) {
                throw new InputException(Printable.quote(item) + " is not NAME=VALUE");
            }
        }
        return assignments;
    }

    static boolean isQuoted(String text) {
        return text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
    }

    /**
     * Splits {@code arguments}. Within double quotes, single quotes group, and a doubled quote of either kind is that
     * quote. Without them, white space always separates.
     */
    static List<String> arguments(String text) {
        if (!isQuoted(text)) {
            return text.isBlank()
                    ? List.of()
                    : List.of(text.strip().replace("\\\"", "\"").split("\\s+"));
        }
        String inner = text.substring(1, text.length() - 1).replace("\"\"", "\"");
        List<String> words = new ArrayList<>();
        StringBuilder word = null;
        boolean grouped = false;
        int at = 0;
        while (at < inner.length()) {
            char c = inner.charAt(at++);
            if (!grouped && Character.isWhitespace(c)) {
                if (word != null) {
                    words.add(word.toString());
                }
                word = null;
                continue;
            }
            word = word == null ? new StringBuilder() : word;
            if (c != '\'') {
                word.append(c);
            } else if (grouped && inner.startsWith("'", at)) {
                word.append(inner.charAt(at++));
            } else {
                grouped = !grouped;
            }
        }
        if (grouped) {
            throw new InputException("a ' is never closed");
        }
        if (word != null) {
            words.add(word.toString());
        }
        return words;
    }
}
