package org.dandori.internal.shell;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.shell.Outline.Trait;
import org.dandori.internal.shell.ShellNode.Flow;
import org.dandori.internal.shell.ShellNode.Group;
import org.dandori.internal.shell.ShellNode.Kind;
import org.dandori.internal.shell.ShellNode.Redirection;
import org.dandori.internal.shell.ShellNode.Simple;
import org.jspecify.annotations.Nullable;

/** Takes the text of sh or bash apart. It refuses nothing: finding fault with the text is the shell's business. */
public final class ShellParser {
    private static final int DEEPEST = 60;
    private static final String ENDS_A_WORD = " \t\r\n;&|()<>";
    private static final Set<String> CLOSERS = Set.of("}", "then", "elif", "else", "fi", "done", "esac");

    private final String text;
    private final Set<Trait> traits;
    private int at;
    private int depth;
    /** Where the here-documents of the current line end. */
    private int afterDocuments;
    /** What ended the list that was read last; empty at the end of the text. */
    private String closer = "";

    /** Whether a command has begun since the last operator. */
    private boolean begun;

    /** What the text has if another command follows. */
    private @Nullable Trait separator;

    private ShellParser(String text, Set<Trait> traits) {
        this.text = text;
        this.traits = traits;
    }

    public static List<ShellNode> parse(String text) {
        return parse(text, EnumSet.noneOf(Trait.class));
    }

    /** Also adds what the operators show, which the statements do not keep. */
    static List<ShellNode> parse(String text, Set<Trait> traits) {
        ShellParser parser = new ShellParser(text, traits);
        List<ShellNode> all = parser.list();
        while (!parser.closer.isEmpty()) {
            all.addAll(parser.list());
        }
        return all;
    }

    private List<ShellNode> list() {
        List<ShellNode> list = new ArrayList<>(2);
        String joint = "";
        depth++;
        closer = "";
        while (skipBlanks() && closer.isEmpty()) {
            char c = text.charAt(at);
            if (c == '\n') {
                at = Math.max(at + 1, afterDocuments);
                endCommand(Trait.SEVERAL_LINES);
            } else if (take(")")) {
                closer = ")";
                begun = true;
            } else if (takeBash(";;&") || takeBash(";&") || take(";;")) {
                closer = ";;";
                endCommand(null);
            } else if (take("&&") || take("||") || takeBash("|&") || take("|")) {
                joint = c == '&' ? "&&" : text.startsWith("||", at - 2) ? "||" : "|";
                note(Trait.PIPELINE, joint.equals("|"));
                endCommand(null);
            } else if (c == ';' || (c == '&' && !text.startsWith("&>", at))) {
                at++;
                endCommand(Trait.SEQUENCE);
            } else {
                ShellNode next = statement(joint);
                boolean mayBeSkipped = joint.equals("||") || (joint.equals("&&") && endsInTest(list));
                list.add(mayBeSkipped ? new Group(Kind.BRANCH, List.of(next)) : next);
                joint = "";
            }
        }
        depth--;
        return list;
    }

    private void endCommand(@Nullable Trait between) {
        if (begun || (separator != null && between == Trait.SEVERAL_LINES)) {
            separator = between;
        }
        begun = false;
    }

    private void beginCommand() {
        if (separator != null) {
            traits.add(separator);
        }
        separator = null;
        begun = true;
    }

    private static boolean endsInTest(List<ShellNode> list) {
        return !list.isEmpty()
                && list.get(list.size() - 1) instanceof Simple last
                && !last.words().isEmpty()
                && (last.words().get(0).startsWith("[") || last.words().get(0).equals("test"));
    }

    private ShellNode statement(String joint) {
        int start = at;
        if (skipArithmetic()) {
            return nothing();
        }
        String first = take("(") ? "(" : word();
        if (CLOSERS.contains(first)) {
            closer = first;
            begun |= !first.equals("then") && !first.startsWith("el");
            return nothing();
        }
        if (depth > DEEPEST && !first.isEmpty()) {
            return new Simple(List.of(first), List.of(), false, false);
        }
        note(Trait.BASH_SYNTAX, first.equals("function"));
        return switch (first) {
            case "(" -> new Group(Kind.SUBSHELL, closedList());
            case "{" -> new Group(Kind.PLAIN, closedList());
            case "if" -> branches();
            case "case" -> cases();
            case "for", "select", "while", "until" -> loop(first, joint);
            case "do", "!" -> nothing();
            case "function" -> function(skipBlanks() ? word() : "");
            default -> {
                if (!first.isEmpty() && !first.endsWith("=") && skipBlanks() && text.startsWith("()", at)) {
                    yield function(first);
                }
                at = start;
                yield simple(joint);
            }
        };
    }

    /** Two brackets may also begin a subshell in a subshell. */
    private boolean skipArithmetic() {
        int end = text.startsWith("((", at) ? ShellQuoting.afterBrackets(text, at) : -1;
        boolean arithmetic = end > 0 && ShellQuoting.afterBrackets(text, at + 1) >= end - 1;
        if (arithmetic) {
            at = end;
            traits.add(Trait.BASH_SYNTAX);
            beginCommand();
        }
        return arithmetic;
    }

    private static ShellNode nothing() {
        return new Group(Kind.PLAIN, List.of());
    }

    private List<ShellNode> closedList() {
        List<ShellNode> body = list();
        closer = "";
        return body;
    }

    private ShellNode branches() {
        List<ShellNode> parts = list();
        while (closer.equals("then") || closer.equals("elif") || closer.equals("else")) {
            parts.add(new Group(Kind.BRANCH, list()));
        }
        closer = "";
        return new Group(Kind.PLAIN, parts);
    }

    private ShellNode cases() {
        List<ShellNode> parts = new ArrayList<>();
        parts.add(new Simple(List.of(":", skipBlanks() ? word() : ""), List.of(), false, false));
        while (skipPatterns()) {
            parts.add(new Group(Kind.BRANCH, list()));
            if (!closer.equals(";;")) {
                break;
            }
        }
        closer = "";
        return new Group(Kind.PLAIN, parts);
    }

    /** Returns whether a branch follows. */
    private boolean skipPatterns() {
        while (skipBlanks() && !take(")")) {
            String pattern = word();
            if (pattern.equals("esac")) {
                return false;
            }
            at += pattern.isEmpty() ? 1 : 0;
        }
        return at < text.length();
    }

    private ShellNode loop(String keyword, String joint) {
        if (skipBlanks()) {
            skipArithmetic();
        }
        Simple line = simple(joint);
        List<ShellNode> body = closedList();
        List<String> words = new ArrayList<>(List.of(keyword));
        words.addAll(line.words());
        List<Redirection> redirections = new ArrayList<>(line.redirections());
        redirections.addAll(simple("").redirections());
        return new ShellNode.Loop(new Simple(words, redirections, line.piped(), false), body);
    }

    private ShellNode function(String name) {
        while (skipBlanks() && (take("()") || take("\n"))) {
            at = Math.max(at, afterDocuments);
        }
        depth++;
        ShellNode body = at < text.length() ? statement("") : nothing();
        depth--;
        return new ShellNode.Function(name, body);
    }

    private Simple simple(String joint) {
        List<String> words = new ArrayList<>(4);
        List<Redirection> redirections = new ArrayList<>(0);
        while (skipBlanks()) {
            String word = word();
            boolean redirects = at < text.length()
                    && (text.charAt(at) == '<' || text.charAt(at) == '>' || text.startsWith("&>", at));
            if (redirects && (word.isEmpty() || (word.length() == 1 && Character.isDigit(word.charAt(0))))) {
                redirect(redirections);
            } else if (word.isEmpty()) {
                break;
            } else {
                words.add(word);
                beginCommand();
            }
        }
        return new Simple(words, redirections, joint.equals("|"), joint.equals("&&"));
    }

    private void redirect(List<Redirection> redirections) {
        takeBash("&");
        Flow flow = takeBash("<<<") ? Flow.HERE_WORD : take("<<") ? Flow.DOCUMENT : take(">>") ? Flow.APPEND : Flow.IN;
        if (flow == Flow.IN && !take("<>") && text.charAt(at++) == '>') {
            flow = Flow.OUT;
        }
        boolean descriptor = take("&");
        boolean indented = take(flow == Flow.DOCUMENT ? "-" : "|");
        String target = skipBlanks() ? word() : "";
        if (flow == Flow.DOCUMENT) {
            String end = target.replaceAll("['\"\\\\]", "");
            redirections.add(
                    new Redirection(end.equals(target) ? flow : Flow.QUOTED_DOCUMENT, document(end, indented)));
        } else if (!descriptor) {
            redirections.add(new Redirection(flow, target));
        } else {
            note(Trait.BASH_SYNTAX, !target.matches("[^\\p{L}]|\\$.*|\"[^\"]*\""));
        }
    }

    private String document(String end, boolean indented) {
        int start = Math.max(endOfLine(at) + 1, afterDocuments);
        StringBuilder body = new StringBuilder();
        while (start < text.length()) {
            String line = text.substring(start, endOfLine(start));
            start += line.length() + 1;
            if ((indented ? line.strip() : line).equals(end)) {
                break;
            }
            body.append(line).append('\n');
        }
        afterDocuments = Math.min(start, text.length());
        return body.toString();
    }

    private int endOfLine(int from) {
        int end = text.indexOf('\n', from);
        return end < 0 ? text.length() : end;
    }

    /** Empty at an operator. */
    private String word() {
        int start = at;
        while (at < text.length()) {
            char c = text.charAt(at);
            if (at == start && (c == '<' || c == '>') && text.startsWith("(", at + 1)) {
                at = ShellQuoting.afterBrackets(text, at + 1);
            } else if (c == '(' && at > start && text.charAt(at - 1) == '=') {
                at = ShellQuoting.afterBrackets(text, at);
            } else if (ENDS_A_WORD.indexOf(c) >= 0) {
                break;
            } else {
                at = ShellQuoting.afterUnit(text, at);
            }
        }
        return text.substring(start, at);
    }

    /** Also a comment. Returns whether any text is left. */
    private boolean skipBlanks() {
        while (at < text.length()) {
            char c = text.charAt(at);
            if (c == ' ' || c == '\t' || c == '\r') {
                at++;
            } else if (c == '#') {
                at = endOfLine(at);
            } else if (c != '\\' || !take("\\\n")) {
                return true;
            }
        }
        return false;
    }

    private boolean takeBash(String operator) {
        note(Trait.BASH_SYNTAX, text.startsWith(operator, at));
        return take(operator);
    }

    private void note(Trait trait, boolean found) {
        if (found) {
            traits.add(trait);
        }
    }

    private boolean take(String operator) {
        boolean there = text.startsWith(operator, at);
        at += there ? operator.length() : 0;
        return there;
    }
}
