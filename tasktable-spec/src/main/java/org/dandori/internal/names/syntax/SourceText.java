package org.dandori.internal.names.syntax;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A program in Python, R or a language that quotes and comments as they do.
 *
 * @param code the text without comments, and with every string emptied
 */
public record SourceText(String code, List<Literal> literals) {
    private static final int CONTEXT = 120;
    private static final Pattern WRITING_CALL = Pattern.compile(
            "(?i)\\b(?:[\\w.]*(?:write|save|dump)[\\w.]*|to_\\w+|FileHandler|basicConfig|remove|unlink|sink|cat|pdf|png|svg|jpeg)"
                    + "\\((?:[^()]|\\([^()]*\\))*$");
    private static final Pattern WRITING_MODE = Pattern.compile(
            "\\)?\\s*(?:,\\s*(?:\\w+ *= *)?['\"](?:[wax][bt+]*['\"])|\\.(?:write_|touch|unlink|open\\(['\"][wax]))");
    private static final Pattern ASSIGNED = Pattern.compile("\\s*([\\w.]+) *(?:=|<-) *(?:[\\w.]*Path\\()?");
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][\\w.]*");
    private static final Pattern JOINT = Pattern.compile("\\s*[,/]\\s*");

    /** What stands between two strings that are joined with something unknown between them. */
    private static final Pattern JOINED_THROUGH = Pattern.compile("\\s*([+.*,])[\\w$.\\[\\](){}> -]+?\\1\\s*");

    /** The code before a string that is joined to the end of something else. */
    private static final Pattern APPENDS =
            Pattern.compile("(?:[\\w\\])}] *\\+|[\\w\\])}] +[.*]|\\$[\\w\\[\\]{}]+\\.|\\bpaste0\\([\\w$.\\[\\] ]+,"
                    + "|\\bgetline\\b[^;]*<[ (]*[\\w$\\[\\]]+) *$");

    /** The code before a string that replaces the end of another. */
    private static final Pattern REPLACES = Pattern.compile("(?:\\bwith_suffix\\(|\\b(?:replace|g?sub)\\(r?\"\",) *$");

    private static final Pattern REPLACING_CALL =
            Pattern.compile("\\b(?:replace|g?sub|str_replace\\w*)\\((?:[\\w$.\\[\\]]+, *)?r?\"\", *r?$");
    private static final Pattern SUBSTITUTION = Pattern.compile("\\bs/([\\w.\\\\-]{1,64})\\$?/([\\w.-]{0,64})/");

    private static final Pattern END_OF_PATH = Pattern.compile("[\\w./-]*\\.[A-Za-z]\\w{0,9}");

    /**
     * @param text also of several strings that are joined to a path, with {@code {}} for a part that is worked out
     * @param before the code that precedes it on its line
     * @param written whether it seems to name a file that the program writes
     */
    public record Literal(String text, String before, boolean written) {}

    public record Replacement(String old, String replacement) {}

    /** The texts that the program replaces by others, in whatever string. */
    public List<Replacement> replacements() {
        List<Replacement> found = new ArrayList<>();
        for (int i = 1; i < literals.size(); i++) {
            Literal first = literals.get(i - 1);
            if (REPLACING_CALL.matcher(literals.get(i).before()).find()
                    && !first.before().equals(literals.get(i).before())) {
                found.add(new Replacement(
                        first.text().replaceAll("[\\\\^$]", ""), literals.get(i).text()));
            }
        }
        SUBSTITUTION
                .matcher(code)
                .results()
                .forEach(edit -> found.add(new Replacement(edit.group(1).replace("\\", ""), edit.group(2))));
        found.removeIf(edit -> edit.old().isEmpty());
        return found;
    }

    public static SourceText of(String text) {
        StringBuilder code = new StringBuilder();
        List<Literal> literals = new ArrayList<>();
        int previousEnd = -1;
        int at = 0;
        while (at < text.length()) {
            char c = text.charAt(at);
            if (c == '#') {
                at = text.indexOf('\n', at) < 0 ? text.length() : text.indexOf('\n', at);
            } else if (c == '"' || c == '\'') {
                String quote = text.startsWith(("" + c).repeat(3), at) ? ("" + c).repeat(3) : "" + c;
                int end = endOfString(text, at + quote.length(), quote);
                String value = text.substring(at + quote.length(), end);
                String before = lineBefore(code, code.length());
                boolean joined = previousEnd >= 0
                        && JOINT.matcher(text).region(previousEnd, at).matches();
                String start = !END_OF_PATH.matcher(value).matches()
                        ? null
                        : startOfPath(
                                before,
                                previousEnd < 0 || at - previousEnd > CONTEXT ? "" : text.substring(previousEnd, at),
                                literals);
                at = Math.min(text.length(), end + (text.startsWith(quote, end) ? quote.length() : 0));
                boolean written = value.contains(".") && isWritten(before, text, at);
                Literal last = joined ? literals.get(literals.size() - 1) : null;
                literals.add(new Literal(value, before, written));
                if (last != null && last.text().length() < CONTEXT) {
                    literals.add(new Literal(last.text() + "/" + value, last.before(), written));
                }
                if (start != null) {
                    literals.add(new Literal(start + "{}" + value, before, written));
                }
                previousEnd = at;
                code.append("\"\"");
            } else if (text.startsWith("\\\n", at)) {
                at += 2;
            } else {
                code.append(text.charAt(at++));
            }
        }
        return new SourceText(code.toString(), throughVariables(literals, text));
    }

    /**
     * The known text at the start of a path that the next string ends, as in {@code "data/" + name + ".csv"}; null if
     * that string is joined to nothing.
     */
    private static @Nullable String startOfPath(String before, String sinceLast, List<Literal> literals) {
        Matcher through = JOINED_THROUGH.matcher(sinceLast);
        if (through.matches() && (!through.group(1).equals(",") || before.contains("paste0("))) {
            return literals.get(literals.size() - 1).text();
        }
        return APPENDS.matcher(before).find() || REPLACES.matcher(before).find() ? "" : null;
    }

    /** A plain string ends with its line at the latest, so that a stray quote hides no more than that. */
    private static int endOfString(String text, int start, String quote) {
        int at = start;
        while (at < text.length() && !text.startsWith(quote, at) && (quote.length() > 1 || text.charAt(at) != '\n')) {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        return Math.min(at, text.length());
    }

    private static String lineBefore(CharSequence text, int end) {
        String near = text.subSequence(Math.max(0, end - CONTEXT), end).toString();
        return near.substring(near.lastIndexOf('\n') + 1);
    }

    private static boolean isWritten(String before, String text, int end) {
        return WRITING_MODE.matcher(text).region(end, text.length()).lookingAt()
                || (!before.contains("read")
                        && !before.contains("load")
                        && !before.contains("open(")
                        && WRITING_CALL.matcher(before).find());
    }

    /** As with {@code LOG = "run.log"} and later {@code open(LOG, "a")}. */
    private static List<Literal> throughVariables(List<Literal> literals, String text) {
        Set<String> holders = new HashSet<>();
        Set<String> assigned = new HashSet<>();
        literals.forEach(literal -> holders.add(holderOf(literal)));
        Map<String, Boolean> onlyWritten = new HashMap<>();
        Matcher name = NAME.matcher(text);
        while (name.find()) {
            // Its first mention is the assignment.
            if (holders.contains(name.group()) && !assigned.add(name.group())) {
                onlyWritten.merge(
                        name.group(), isWritten(lineBefore(text, name.start()), text, name.end()), Boolean::logicalAnd);
            }
        }
        return literals.stream()
                .map(literal -> onlyWritten.getOrDefault(holderOf(literal), false)
                        ? new Literal(literal.text(), literal.before(), true)
                        : literal)
                .toList();
    }

    private static String holderOf(Literal literal) {
        Matcher assigned = ASSIGNED.matcher(literal.before());
        return literal.text().contains(".") && assigned.matches() ? assigned.group(1) : "";
    }
}
