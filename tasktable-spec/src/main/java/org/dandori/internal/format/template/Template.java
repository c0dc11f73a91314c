package org.dandori.internal.format.template;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Text with its {@code {name}} placeholders found, ready to be filled many times. */
public record Template(String text, List<Hole> holes) {
    public static final int LONGEST_NAME = 64;

    /** A sheet's column may be named by a whole sentence. */
    private static final int LONGEST_PLACEHOLDER = 300;

    /** A placeholder, and how a value must be written to stand there. */
    public record Hole(int start, String name, UnaryOperator<String> writer) {
        int end() {
            return start + name.length() + 2;
        }
    }

    public static Template of(String text, Set<String> names, UnaryOperator<String> writer) {
        List<Hole> holes = new ArrayList<>();
        for (int i = text.indexOf('{'); i >= 0; i = text.indexOf('{', i + 1)) {
            String name = nameAt(text, i, names);
            if (name != null && !followsDollar(text, i)) {
                holes.add(new Hole(i, name, writer));
            }
        }
        return new Template(text, holes);
    }

    /** {@code ${name}} is a shell's variable, even where {@code each} declares that name. */
    static boolean followsDollar(String text, int at) {
        return at > 0 && text.charAt(at - 1) == '$';
    }

    /** Adds whatever stands in braces in the text, and so may be meant as a placeholder. */
    public static void addMentions(String text, Set<String> mentions) {
        int open = -1;
        for (int i = text.indexOf('{'); i >= 0 && i < text.length(); i++) {
            if (text.charAt(i) == '{') {
                open = followsDollar(text, i) ? -1 : i;
            } else if (text.charAt(i) == '}' && open >= 0) {
                if (i - open <= LONGEST_PLACEHOLDER + 1) {
                    mentions.add(text.substring(open + 1, i));
                }
                open = -1;
            }
        }
    }

    static @Nullable String nameAt(String text, int at, Set<String> names) {
        if (text.charAt(at) != '{') {
            return null;
        }
        int limit = Math.min(text.length(), at + LONGEST_PLACEHOLDER + 2);
        for (int i = at + 1; i < limit; i++) {
            if (text.charAt(i) == '}') {
                String name = text.substring(at + 1, i);
                return names.contains(name) ? name : null;
            }
        }
        return null;
    }

    public String fill(UnaryOperator<String> values) {
        StringBuilder filled = new StringBuilder(text.length() + 16);
        int done = 0;
        for (Hole hole : holes) {
            filled.append(text, done, hole.start()).append(hole.writer().apply(values.apply(hole.name())));
            done = hole.end();
        }
        return filled.append(text, done, text.length()).toString();
    }
}
