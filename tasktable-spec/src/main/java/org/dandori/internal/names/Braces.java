package org.dandori.internal.names;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.shell.ShellQuoting;

/** Bash's {@code {a,b}} and {@code {1..3}}. */
final class Braces {
    private static final int MOST_WORDS = 1000;
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9}|[a-zA-Z])\\.\\.(\\d{1,9}|[a-zA-Z])(\\.\\.\\d+)?");

    private Braces() {}

    /** Past a thousand words, braces stand for unknown text. */
    static List<String> expand(String word) {
        if (word.indexOf('{') < 0) {
            return List.of(word);
        }
        List<String> done = new ArrayList<>();
        Deque<String> open = new ArrayDeque<>(List.of(word));
        for (int steps = 0; !open.isEmpty(); steps++) {
            String next = open.pop();
            List<String> parts =
                    steps > 4 * MOST_WORDS ? List.of() : once(next, MOST_WORDS - done.size() - open.size());
            if (parts.isEmpty()) {
                done.add(next);
            }
            for (int i = parts.size() - 1; i >= 0; i--) {
                open.push(parts.get(i));
            }
        }
        return done;
    }

    /** Expands the first innermost braces that have alternatives; empty if there are none. */
    private static List<String> once(String word, int room) {
        List<String> items = new ArrayList<>();
        int open = -1;
        int itemStart = 0;
        for (int at = 0; at < word.length(); at = ShellQuoting.afterUnit(word, at)) {
            char c = word.charAt(at);
            if (c == '{') {
                open = at;
                itemStart = at + 1;
                items.clear();
            } else if (open >= 0 && (c == ',' || c == '}')) {
                items.add(word.substring(itemStart, at));
                itemStart = at + 1;
            }
            if (open >= 0 && c == '}') {
                List<String> all = items.size() > 1 ? items : range(items.get(0));
                String before = word.substring(0, open);
                String after = word.substring(at + 1);
                if (!all.isEmpty()) {
                    return (all.size() > room ? Scope.UNKNOWN : all)
                            .stream().map(item -> before + item + after).toList();
                }
                open = -1;
            }
        }
        return List.of();
    }

    /** A step is ignored, which only adds words. */
    private static List<String> range(String text) {
        Matcher range = RANGE.matcher(text);
        if (!range.matches()) {
            return List.of();
        }
        String first = range.group(1);
        String last = range.group(2);
        boolean numbers = Character.isDigit(first.charAt(0)) && Character.isDigit(last.charAt(0));
        int from = numbers ? Integer.parseInt(first) : first.charAt(0);
        int to = numbers ? Integer.parseInt(last) : last.charAt(0);
        if (Math.abs(to - from) > MOST_WORDS) {
            return Scope.UNKNOWN;
        }
        int width = first.startsWith("0") && first.length() > 1 ? Math.max(first.length(), last.length()) : 1;
        List<String> items = new ArrayList<>();
        for (int i = Math.min(from, to); i <= Math.max(from, to); i++) {
            String item = numbers ? Integer.toString(i) : Character.toString(i);
            items.add("0".repeat(Math.max(0, width - item.length())) + item);
        }
        return items;
    }
}
