package org.dandori.internal.format.template;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.shell.ShellQuoting;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;

/**
 * Finds the placeholders in a shell command, and for each the quoting under which any value stays one word of text.
 * Where no quoting is sure to do that in every shell, only plain values are let in.
 */
public final class ShellTemplate {
    /** The one placeholder whose value is not known before the task starts, and is left to the shell. */
    public static final String SLOT = "%";

    /** A manager that gives out no slots leaves the variable empty, and the task must then fail. */
    public static final String SLOT_VARIABLE = "${" + TaskVariables.SLOT + ":?}";

    private static final Pattern BOURNE_SHELL = Pattern.compile("(.*/)?(ba|da|a|k|mk|z)?sh");
    private static final Pattern HERE_DOCUMENT =
            Pattern.compile("<<(-?)[ \\t]*+((?:'[^'\\n]*+'|\"[^\"\\n]*+\"|\\\\.|[^\\s;&|<>()'\"\\\\])++)");
    private static final String WORD_BREAKS = " \t\n;&|()<>";

    private enum Context {
        /** The command itself, or what stands in ( ) or $( ). */
        COMMAND,
        SINGLE_QUOTES,
        DOUBLE_QUOTES,
        DOLLAR_QUOTES,
        BACKQUOTES,
        PARAMETER,
        ARITHMETIC,
        INDEX,
        HERE_DOCUMENT
    }

    private record HereDocument(String delimiter, boolean literal, boolean indented) {}

    private final String text;
    private final Set<String> names;
    private final List<Template.Hole> holes = new ArrayList<>();
    private final Deque<Context> open = new ArrayDeque<>();
    private final Deque<HereDocument> awaited = new ArrayDeque<>();
    private int at;
    private int wordStart;
    private int variableEnd = -1;
    /** Where the scan can no longer be sure how a shell reads the text; empty while it can. */
    private String doubt;

    private ShellTemplate(String text, Set<String> names, String doubt) {
        this.text = text;
        this.names = names;
        this.doubt = doubt;
    }

    public static Template of(String text, Set<String> names, String shell) {
        if (!BOURNE_SHELL.matcher(shell).matches()) {
            return Template.of(text, names, plainOnly("in text for " + Printable.quote(shell)));
        }
        ShellTemplate scan = new ShellTemplate(text, names, "");
        while (scan.at < text.length()) {
            scan.step();
        }
        return new Template(text, scan.holes);
    }

    private Context context() {
        return open.isEmpty() ? Context.COMMAND : open.element();
    }

    private void step() {
        Context context = context();
        String name = Template.nameAt(text, at, names);
        if (name != null && !(context == Context.SINGLE_QUOTES && Template.followsDollar(text, at))) {
            int end = at + name.length() + 2;
            holes.add(new Template.Hole(at, name, name.equals(SLOT) ? slotWriter() : writer(end)));
            at = end;
            return;
        }
        char c = text.charAt(at++);
        if (context == Context.SINGLE_QUOTES) {
            closeOn(c, '\'');
        } else if (c == '\\') {
            backslash(context);
        } else if (context == Context.DOLLAR_QUOTES) {
            closeOn(c, '\'');
        } else if (c == '`') {
            backquote();
        } else if (c == '$') {
            dollar(context);
        } else if (context == Context.DOUBLE_QUOTES) {
            closeOn(c, '"');
        } else if (context != Context.HERE_DOCUMENT) {
            unquoted(c, context);
        }
    }

    private void backslash(Context context) {
        if (context == Context.DOLLAR_QUOTES && text.startsWith("'", at)) {
            doubt = "after \\' in $'...'";
        }
        if (text.startsWith("\n", at)) {
            // The shell drops both characters, so what was about to start or go on still is.
            wordStart += wordStart == at - 1 ? 2 : 0;
            variableEnd += variableEnd == at - 1 ? 2 : 0;
        }
        at++;
    }

    private void backquote() {
        if (context() == Context.BACKQUOTES) {
            open.pop();
        } else {
            if (open.contains(Context.BACKQUOTES)) {
                doubt = "after nested backquotes";
            }
            push(Context.BACKQUOTES);
        }
    }

    private void dollar(Context context) {
        if (take("((")) {
            push(Context.ARITHMETIC);
            push(Context.ARITHMETIC);
        } else if (take("(")) {
            push(Context.COMMAND);
            wordStart = at;
        } else if (take("{")) {
            push(Context.PARAMETER);
        } else if (take("[")) {
            push(Context.INDEX);
        } else if (context == Context.COMMAND && take("'")) {
            push(Context.DOLLAR_QUOTES);
        } else if (!take("$")) {
            at = ShellQuoting.afterName(text, at);
            variableEnd = at;
        }
    }

    private void unquoted(char c, Context context) {
        if (c == '"') {
            push(Context.DOUBLE_QUOTES);
        } else if (c == '\'') {
            if (context == Context.PARAMETER) {
                doubt = "after a ' in ${...}";
            }
            push(Context.SINGLE_QUOTES);
        } else if (context == Context.PARAMETER) {
            closeOn(c, '}');
        } else if (context == Context.INDEX) {
            closeOn(c, ']');
        } else if (context == Context.ARITHMETIC) {
            if (c == '(') {
                push(Context.ARITHMETIC);
            }
            closeOn(c, ')');
        } else if (context == Context.COMMAND) {
            command(c);
        }
    }

    private void command(char c) {
        boolean startsWord = wordStart == at - 1;
        if (c == '#' && startsWord) {
            at = lineEnd(at);
        } else if (startsWord && !open.isEmpty() && text.startsWith("case ", at - 1)) {
            doubt = "after a case in parentheses"; // its patterns close parentheses that were never opened
        } else if (c == '(' && take("(")) {
            push(Context.ARITHMETIC);
            push(Context.ARITHMETIC);
        } else if (c == '(') {
            push(Context.COMMAND);
        } else if (c == ')') {
            open.poll();
            return;
        } else if (c == '<' && !take("<<")) {
            Matcher start = HERE_DOCUMENT.matcher(text).region(at - 1, text.length());
            if (start.lookingAt()) {
                String word =
                        ShellWords.split(start.group(2)).stream().findFirst().orElse("");
                awaited.add(new HereDocument(
                        word, !word.equals(start.group(2)), !start.group(1).isEmpty()));
                at = start.end();
            }
        } else if (c == '\n') {
            while (!awaited.isEmpty()) {
                body(awaited.remove());
            }
        }
        if (WORD_BREAKS.indexOf(c) >= 0) {
            wordStart = at;
        }
    }

    private void body(HereDocument document) {
        int start = at;
        int end = text.length();
        while (at < text.length()) {
            int lineStart = at;
            String line = text.substring(at, lineEnd(at));
            at = Math.min(text.length(), at + line.length() + 1);
            if ((document.indented() ? line.replaceFirst("^\t+", "") : line).equals(document.delimiter())) {
                end = lineStart;
                break;
            }
        }
        String body = text.substring(start, end);
        List<Template.Hole> found = Template.of(body, names, value -> value).holes();
        if (!document.literal()) {
            ShellTemplate scan = new ShellTemplate(body, names, doubt);
            open.descendingIterator().forEachRemaining(scan::push);
            scan.push(Context.HERE_DOCUMENT);
            while (scan.at < body.length()) {
                scan.step();
            }
            found = scan.holes;
        }
        for (Template.Hole hole : found) {
            UnaryOperator<String> writer = document.literal() ? guarded(hole.writer()) : hole.writer();
            holes.add(new Template.Hole(
                    start + hole.start(), hole.name(), value -> writer.apply(inside(document, body, hole, value))));
        }
    }

    /** Refuses a value that could end the here-document, whatever the other placeholders on its line hold. */
    private String inside(HereDocument document, String body, Template.Hole hole, String value) {
        int lineEnd = body.indexOf('\n', hole.end());
        String line = anyFilling(body.substring(body.lastIndexOf('\n', hole.start()) + 1, hole.start()))
                + Globs.escape(value)
                + anyFilling(body.substring(hole.end(), lineEnd < 0 ? body.length() : lineEnd));
        if (value.contains("\n") || Globs.matches(line.replace("\t", ""), document.delimiter())) {
            throw refusal(value, "in a here-document");
        }
        return value;
    }

    private String anyFilling(String part) {
        return Template.of(Globs.escape(part), names, UnaryOperator.identity()).fill(name -> "*");
    }

    private UnaryOperator<String> slotWriter() {
        return switch (context()) {
            case SINGLE_QUOTES -> variable -> "'" + variable + "'";
            case DOLLAR_QUOTES -> variable -> "'" + variable + "$'";
            default -> variable -> variable;
        };
    }

    private UnaryOperator<String> writer(int end) {
        // Quotes keep a value from lengthening $NAME before it, or from being the descriptor in 2>file.
        boolean afterVariable = variableEnd == at;
        boolean beforeRedirection = text.startsWith(">", end) || text.startsWith("<", end);
        return guarded(
                switch (context()) {
                    case SINGLE_QUOTES -> value -> value.replace("'", "'\\''");
                    case DOUBLE_QUOTES -> value -> (afterVariable ? "\"\"" : "") + escape(value, "$`\"\\");
                    case HERE_DOCUMENT -> value -> (afterVariable ? "$()" : "") + escape(value, "$`\\");
                    case DOLLAR_QUOTES -> plainOnly("in $'...'");
                    default ->
                        value -> (afterVariable || beforeRedirection) && ShellWords.isPlain(value)
                                ? "'" + value + "'"
                                : ShellWords.quote(value);
                });
    }

    /** The writer, after what the enclosing constructs demand. */
    private UnaryOperator<String> guarded(UnaryOperator<String> writer) {
        String place = doubt;
        if (open.contains(Context.ARITHMETIC) || open.contains(Context.INDEX)) {
            place = "in arithmetic";
        } else if (open.contains(Context.PARAMETER)) {
            place = "in ${...}";
        }
        UnaryOperator<String> check = place.isEmpty() ? value -> value : plainOnly(place);
        // Backquotes strip one level of backslashes before the shell reads what is between them.
        String stripped = !open.contains(Context.BACKQUOTES) ? "" : "$`\\";
        if (!stripped.isEmpty() && quotesAroundBackquotes()) {
            UnaryOperator<String> plain = plainOnly("in backquotes inside quotes, unlike $(...)");
            return value -> writer.apply(plain.apply(value));
        }
        return value -> escape(writer.apply(check.apply(value)), stripped);
    }

    private boolean quotesAroundBackquotes() {
        return open.stream()
                .dropWhile(context -> context != Context.BACKQUOTES)
                .anyMatch(context -> context == Context.DOUBLE_QUOTES || context == Context.HERE_DOCUMENT);
    }

    private static UnaryOperator<String> plainOnly(String place) {
        return value -> {
            if (!ShellWords.isPlain(value)) {
                throw refusal(value, place);
            }
            return value;
        };
    }

    private static InputException refusal(String value, String place) {
        return new InputException("the value " + Printable.quote(value) + " cannot be kept as text " + place
                + "; pass it in a variable with 'env'");
    }

    private static String escape(String value, String special) {
        if (special.isEmpty()) {
            return value;
        }
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            escaped.append(special.indexOf(c) >= 0 ? "\\" : "").append(c);
        }
        return escaped.toString();
    }

    private void push(Context context) {
        if (open.size() >= Limits.NESTING) {
            throw new InputException("the command is nested too deeply; the limit is " + Limits.NESTING);
        }
        open.push(context);
    }

    private void closeOn(char c, char closer) {
        if (c == closer) {
            open.pop();
        }
    }

    private boolean take(String expected) {
        boolean there = text.startsWith(expected, at);
        at += there ? expected.length() : 0;
        return there;
    }

    private int lineEnd(int from) {
        int end = text.indexOf('\n', from);
        return end < 0 ? text.length() : end;
    }
}
