package org.dandori.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** Cuts a line into commands and words. It keeps the quotes, since a real shell expands the words later. */
final class Lexer {
    private static final Pattern OPERATOR = Pattern.compile("[0-9]?>&[0-9]|[0-9]?>>|[0-9]?[<>]|\\|(?!\\|)");
    private static final Set<String> KEYWORDS = Set.of("for", "while", "until", "if", "case", "function", "{");
    private static final int DEEPEST = 50;

    private final String line;
    private int at;

    /** The line ends inside quotes or after an operator, so the next one belongs to it. */
    static final class IncompleteException extends Exception {
        private static final long serialVersionUID = 1;

        IncompleteException(String missing) {
            super(missing);
        }
    }

    private Lexer(String line) {
        this.line = line;
    }

    static List<Statement> parse(String line) throws IncompleteException {
        return new Lexer(line).statements();
    }

    private List<Statement> statements() throws IncompleteException {
        List<Statement> statements = new ArrayList<>();
        Statement.When when = Statement.When.ALWAYS;
        while (true) {
            skipBlanks(true);
            if (at == line.length()) {
                if (when != Statement.When.ALWAYS) {
                    throw new IncompleteException("a command must follow && or ||");
                }
                return statements;
            }
            if (take("!")) {
                int end = line.indexOf('\n', at) < 0 ? line.length() : line.indexOf('\n', at);
                statements.add(new Statement(when, List.of(), false, line.substring(at, end)));
                at = end;
                when = Statement.When.ALWAYS;
                continue;
            }
            List<Statement.Part> parts = parts();
            Statement.When next = take("&&")
                    ? Statement.When.AFTER_SUCCESS
                    : take("||") ? Statement.When.AFTER_FAILURE : Statement.When.ALWAYS;
            boolean background = next == Statement.When.ALWAYS && !take(";") && take("&");
            if (background && when != Statement.When.ALWAYS) {
                throw new InputException(
                        "& puts one job in the background; chain jobs with: submit --after JOB -- COMMAND");
            }
            statements.add(new Statement(when, parts, background, null));
            when = next;
        }
    }

    private List<Statement.Part> parts() throws IncompleteException {
        List<Statement.Part> parts = new ArrayList<>();
        while (true) {
            boolean afterPipe = !parts.isEmpty() && parts.get(parts.size() - 1).equals(new Statement.Part("|", true));
            skipBlanks(afterPipe);
            if (afterPipe && at == line.length()) {
                throw new IncompleteException("a command must follow |");
            }
            if (line.startsWith("<<", at)
                    || line.startsWith("(", at)
                    || line.startsWith(")", at)
                    || line.startsWith("&>", at)) {
                throw unsupported(line.substring(at, at + (line.charAt(at) == '<' || line.charAt(at) == '&' ? 2 : 1)));
            }
            Matcher operator = OPERATOR.matcher(line).region(at, line.length());
            if (operator.lookingAt()) {
                parts.add(new Statement.Part(operator.group(), true));
                at = operator.end();
            } else if (at == line.length() || ";&|\n".indexOf(line.charAt(at)) >= 0) {
                break;
            } else {
                parts.add(new Statement.Part(word(), false));
            }
        }
        if (parts.isEmpty() || parts.get(0).operator()) {
            throw new InputException("a command must come before "
                    + Printable.quote(
                            parts.isEmpty()
                                    ? line.substring(at, at + 1)
                                    : parts.get(0).text()));
        }
        if (KEYWORDS.contains(parts.get(0).text())) {
            throw unsupported(parts.get(0).text());
        }
        return parts;
    }

    private String word() throws IncompleteException {
        int start = at;
        while (at < line.length() && " \t\r\n;&|<>()".indexOf(line.charAt(at)) < 0) {
            piece(0, false);
        }
        return line.substring(start, at);
    }

    /** Steps over one character, or a whole quotation or substitution. */
    private void piece(int depth, boolean inDoubleQuotes) throws IncompleteException {
        if (depth > DEEPEST) {
            throw new InputException("quotes and substitutions may be nested " + DEEPEST + " deep");
        }
        if (take("\\")) {
            if (at == line.length()) {
                throw new IncompleteException("the line ends in a backslash");
            }
            at++;
        } else if (!inDoubleQuotes && take("$'")) {
            escapedUntil('\'');
        } else if (!inDoubleQuotes && take("'")) {
            int end = line.indexOf('\'', at);
            if (end < 0) {
                throw new IncompleteException("the closing ' is missing");
            }
            at = end + 1;
        } else if (take("`")) {
            escapedUntil('`');
        } else if (take("\"")) {
            until("\"", depth, true);
        } else if (take("$(") || (depth > 0 && !inDoubleQuotes && take("("))) {
            until(")", depth, false);
        } else if (take("${")) {
            until("}", depth, inDoubleQuotes);
        } else {
            at++;
        }
    }

    private void until(String closer, int depth, boolean inDoubleQuotes) throws IncompleteException {
        while (!take(closer)) {
            if (at == line.length()) {
                throw new IncompleteException("the closing " + closer + " is missing");
            }
            piece(depth + 1, inDoubleQuotes);
        }
    }

    private void escapedUntil(char closer) throws IncompleteException {
        while (at < line.length() && line.charAt(at) != closer) {
            at += line.charAt(at) == '\\' ? 2 : 1;
        }
        if (at++ >= line.length()) {
            throw new IncompleteException("the closing " + closer + " is missing");
        }
    }

    private void skipBlanks(boolean newLines) {
        while (at < line.length()) {
            if (line.charAt(at) == '#') {
                at = line.indexOf('\n', at) < 0 ? line.length() : line.indexOf('\n', at);
            } else if (!(take(" ") || take("\t") || take("\r") || take("\\\n") || (newLines && take("\n")))) {
                return;
            }
        }
    }

    private boolean take(String text) {
        boolean there = line.startsWith(text, at);
        at += there ? text.length() : 0;
        return there;
    }

    private static InputException unsupported(String syntax) {
        return new InputException(
                "this shell has no " + Printable.quote(syntax) + ". Repeat a command with COMMAND ::: VALUE...;"
                        + " run other shell syntax as a task with bash -c '...', or here with !");
    }
}
