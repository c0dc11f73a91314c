package org.dandori.internal.command;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.command.Outline.Trait;
import org.dandori.internal.command.Outline.Word;
import org.jspecify.annotations.Nullable;

/** Reads shell text in one pass. It refuses nothing: what is malformed is for the shell to report. */
final class OutlineReader {
    private static final int DEEPEST = 64;
    private static final Set<String> BEFORE_A_COMMAND =
            Set.of("if", "then", "elif", "else", "do", "while", "until", "!", "{");
    private static final Set<String> CLOSING = Set.of("fi", "done", "esac", "}");

    private record HereDocument(String delimiter, boolean literal) {}

    private enum Expecting {
        WORD,
        TARGET,
        DESCRIPTOR,
        DELIMITER,
        PATTERN
    }

    private final String text;
    private final List<List<Word>> commands = new ArrayList<>();
    private final List<Word> others = new ArrayList<>(0);
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final Deque<HereDocument> awaited = new ArrayDeque<>(0);
    private int at;
    private int depth;

    OutlineReader(String text) {
        this.text = text;
    }

    Outline read() {
        new CommandList().read('\0');
        return new Outline(commands, others, traits);
    }

    /** The whole text, or what stands in brackets or backquotes. */
    private final class CommandList {
        private List<Word> words = new ArrayList<>();
        private Expecting expecting = Expecting.WORD;
        private boolean begun;

        /** What the text has if another command follows. */
        private @Nullable Trait separator;

        void read(char closer) {
            while (at < text.length()) {
                char c = text.charAt(at);
                if (c == closer && expecting != Expecting.PATTERN) {
                    at++;
                    break;
                } else if (c == ' ' || c == '\t') {
                    at++;
                } else if (c == '#') {
                    at = endOf('\n');
                } else if (isOperator(c)) {
                    operator(c);
                } else if (!take("\\\n")) {
                    add(word(closer));
                }
            }
            end(null);
        }

        private void operator(char c) {
            if (c == '\n') {
                at++;
                end(Trait.SEVERAL_LINES);
                hereDocuments();
            } else if (expecting == Expecting.PATTERN) {
                at++;
                expecting = c == ')' ? Expecting.WORD : expecting;
            } else if (takeBash("<(") || takeBash(">(")) {
                expecting = Expecting.WORD;
                nested(')');
            } else if (takeBash("&>") || takeBash("<<<")) {
                expecting = Expecting.TARGET;
            } else if (take("<<-") || take("<<")) {
                expecting = Expecting.DELIMITER;
            } else if (take(">&") || take("<&")) {
                expecting = Expecting.DESCRIPTOR;
            } else if (take(">|") || take(">") || take("<")) {
                expecting = Expecting.TARGET;
            } else if (takeBash(";;&") || takeBash(";&") || take(";;")) {
                end(null);
                expecting = Expecting.PATTERN;
            } else if (take("&&") || take("||")) {
                end(null);
            } else if (takeBash("|&") || take("|")) {
                traits.add(Trait.PIPELINE);
                end(null);
            } else if (c == '(') {
                brackets();
            } else {
                at++;
                end(Trait.SEQUENCE);
            }
        }

        private void brackets() {
            int end = text.startsWith("((", at) ? afterBrackets(at) : -1;
            boolean arithmetic = end > 0 && afterBrackets(at + 1) == end - 1;
            // A bracket that touches a word makes an array, unless it is the empty pair after a function's name.
            boolean array = at > 0 && text.charAt(at - 1) == '=';
            if (arithmetic || array) {
                traits.add(Trait.BASH_SYNTAX);
                at = afterBrackets(at);
            } else {
                at++;
                nested(')');
            }
            boolean function = words.size() == 1;
            begin();
            if (function) {
                words.clear();
                begun = false;
            }
        }

        private void add(Word word) {
            Expecting role = expecting;
            expecting = role == Expecting.PATTERN && !word.bare().equals("esac") ? role : Expecting.WORD;
            switch (role) {
                case WORD -> addToCommand(word);
                case DELIMITER ->
                    awaited.add(new HereDocument(word.text(), !word.text().equals(word.bare())));
                case DESCRIPTOR ->
                    noteBash(word.bare().length() != 1
                            || Character.isLetter(word.bare().charAt(0)));
                case TARGET -> {
                    others.add(word);
                    noteBash(word.text().startsWith("/dev/tcp/") || word.text().startsWith("/dev/udp/"));
                }
                case PATTERN -> {}
            }
        }

        private void addToCommand(Word word) {
            if (words.isEmpty() && BEFORE_A_COMMAND.contains(word.bare())) {
                return;
            }
            if (words.isEmpty() && CLOSING.contains(word.bare())) {
                begun = true;
                return;
            }
            begin();
            if (words.isEmpty() && BashSyntax.isAssignment(word.bare())) {
                others.add(word);
                noteBash(BashSyntax.isBashAssignment(word.bare()));
                return;
            }
            noteBash(BashSyntax.hasBraceExpansion(word.bare()));
            words.add(word);
            if (words.size() == 3 && words.get(0).bare().equals("case")) {
                words.clear();
                begun = false;
                expecting = Expecting.PATTERN;
            }
        }

        private void begin() {
            if (separator != null) {
                traits.add(separator);
                separator = null;
            }
            begun = true;
        }

        private void end(@Nullable Trait between) {
            if (!words.isEmpty()) {
                commands.add(words);
                words = new ArrayList<>();
            }
            if (begun || (separator != null && between == Trait.SEVERAL_LINES)) {
                separator = between;
            }
            begun = false;
        }
    }

    private void nested(char closer) {
        if (depth < DEEPEST) {
            depth++;
            new CommandList().read(closer);
            depth--;
        }
    }

    private Word word(char closer) {
        StringBuilder plain = new StringBuilder();
        StringBuilder bare = new StringBuilder();
        while (at < text.length()) {
            char c = text.charAt(at);
            if (c == ' ' || c == '\t' || isOperator(c) || (c == closer && !bare.isEmpty())) {
                break;
            }
            at++;
            if (c == '\'') {
                int end = endOf('\'');
                plain.append(text, at, end);
                at = end + 1;
            } else if (c == '"') {
                quoted(plain, '"');
            } else if (c == '$' && takeBash("'")) {
                while (at < text.length() && text.charAt(at++) != '\'') {
                    at += text.charAt(at - 1) == '\\' ? 1 : 0;
                }
            } else if (!special(c, plain)) {
                plain.append(c);
                bare.append(c);
                continue;
            }
            bare.append(Word.QUOTED);
        }
        return new Word(plain.toString(), bare.toString());
    }

    /** Up to the closer, where only backslashes and expansions mean anything. */
    private void quoted(StringBuilder plain, char closer) {
        while (at < text.length()) {
            char c = text.charAt(at++);
            if (c == closer) {
                return;
            }
            if (c == '\\' && at < text.length() && "$`\"\\\n".indexOf(text.charAt(at)) < 0) {
                plain.append(c);
            } else if (!special(c, plain)) {
                plain.append(c);
            }
        }
    }

    /** Reads the escape or expansion that the character begins, if it begins one. */
    private boolean special(char c, StringBuilder plain) {
        if (c == '\\' && at < text.length()) {
            // An escaped brace keeps its backslash, which tells it from a placeholder.
            plain.append(text.charAt(at) == '{' ? "\\" : "").append(text.charAt(at++));
        } else if (c == '`') {
            plain.append('$');
            nested('`');
        } else if (c == '$') {
            plain.append('$');
            expansion();
        } else {
            return false;
        }
        return true;
    }

    private void expansion() {
        int start = at;
        if (text.startsWith("((", at)) {
            at = afterBrackets(at);
            noteBash(BashSyntax.isBashArithmetic(text.substring(start, at)));
        } else if (take("(")) {
            nested(')');
        } else if (take("{")) {
            noteBash(BashSyntax.isBashParameter(text, at));
            if (depth < DEEPEST) {
                depth++;
                quoted(new StringBuilder(), '}');
                depth--;
            }
        } else if (!take("$") && !take("#") && !takeBash("[")) {
            while (at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_')) {
                at++;
            }
            noteBash(BashSyntax.isBashVariable(text.substring(start, at)));
        }
    }

    private void hereDocuments() {
        while (!awaited.isEmpty() && at < text.length()) {
            int end = endOf('\n');
            if (text.substring(at, end).stripLeading().equals(awaited.element().delimiter())) {
                awaited.remove();
                at = end + 1;
            } else if (awaited.element().literal()) {
                at = end + 1;
            } else {
                // Set aside, so that a substitution of several lines does not take its own for the document's.
                List<HereDocument> open = List.copyOf(awaited);
                awaited.clear();
                quoted(new StringBuilder(), '\n');
                awaited.addAll(open);
            }
        }
    }

    private int afterBrackets(int first) {
        int open = 0;
        int end = first;
        do {
            char c = text.charAt(end++);
            open += c == '(' ? 1 : c == ')' ? -1 : 0;
        } while (open > 0 && open < DEEPEST && end < text.length());
        return end;
    }

    private static boolean isOperator(char c) {
        return ";&|<>()\n".indexOf(c) >= 0;
    }

    private int endOf(char closer) {
        int end = text.indexOf(closer, at);
        return end < 0 ? text.length() : end;
    }

    private boolean take(String expected) {
        boolean there = text.startsWith(expected, at);
        at += there ? expected.length() : 0;
        return there;
    }

    private boolean takeBash(String expected) {
        boolean there = take(expected);
        noteBash(there);
        return there;
    }

    private void noteBash(boolean found) {
        if (found) {
            traits.add(Trait.BASH_SYNTAX);
        }
    }
}
