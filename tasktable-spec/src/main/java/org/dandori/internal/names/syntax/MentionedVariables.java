package org.dandori.internal.names.syntax;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.text.Vocabulary;

/**
 * Finds the variables that a text mentions, in any of the languages that a command may hold. One that the text sets
 * itself is listed too, which costs nothing: few such names are also inherited.
 */
public final class MentionedVariables {
    private static final Set<String> PER_NODE = Vocabulary.of("""
            _ PWD OLDPWD SHLVL HOSTNAME HOST TMPDIR RANDOM SECONDS LINENO PPID BASHPID BASH_SOURCE IFS
            CUDA_VISIBLE_DEVICES""");

    private MentionedVariables() {}

    /** Compiled on first use, which a task without outputs never comes to. */
    private static final class Patterns {
        static final String NAME = "([A-Za-z_]\\w*)";
        static final String ENVIRONMENT = "\\b(?:environ|getenv|Getenv|ENVIRON|ENV|process\\.env|env(?=\\.|\\())";
        static final List<Pattern> MENTIONS = List.of(
                Pattern.compile("\\$\\{?[#!]?" + NAME),
                Pattern.compile(ENVIRONMENT + "(?:\\.(?:get|fetch|pop|setdefault))?\\s*[\\[({.,]\\s*[\\\\'\"]*" + NAME),
                Pattern.compile("\\b" + NAME + "[\\\\'\"]+ +(?:not +)?in +(?:os\\.)?environ"));
        static final Pattern LIST = Pattern.compile("\\(\\(([^\\n;]{1,200})\\)\\)|\\bprintenv +([\\w '\"]+)");
        static final Pattern WORD = Pattern.compile(NAME);
        /** The name is not spelt out where it is used, so it is probably a constant elsewhere in the text. */
        static final Pattern COMPUTED = Pattern.compile(
                "\\b(?:environ|getenv)\\b(?!(?:\\.\\w+)?\\s*[\\[(]\\s*[\\\\'\"])|\\$\\{!|\\benv *\\| *grep"
                        + "|\\bprintenv +\"?\\$|%ENV\\b|\\b(?:ENV|ENVIRON|process\\.env) *(?:\\{\\s*\"?\\$|\\[\\s*[^\\s\\\\'\"])");

        static final Pattern CONSTANT = Pattern.compile("\\b([A-Z][A-Z0-9_]*)\\b");
        /** A name in small letters is one word among many, unless it stands alone in a string or an assignment. */
        static final Pattern ALONE = Pattern.compile("['\"=]([a-z_]\\w*)(?=['\";\\s]|$)");
        /** The programs that it leads to count instead. */
        static final Pattern LONGER_PATH = Pattern.compile("\\bPATH=\\S*");
    }

    public static Set<String> in(String text) {
        Set<String> names = new TreeSet<>();
        if (text.indexOf('$') < 0 && !text.contains("env") && !text.contains("ENV") && !text.contains("((")) {
            return names;
        }
        String rest = Patterns.LONGER_PATH
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(match.group().replaceAll("\\$\\{?PATH\\b", "")));
        Patterns.MENTIONS.forEach(pattern -> collect(pattern, rest, names));
        Patterns.LIST
                .matcher(rest)
                .results()
                .forEach(list -> collect(Patterns.WORD, list.group(list.group(1) == null ? 2 : 1), names));
        if (Patterns.COMPUTED.matcher(rest).find()) {
            collect(Patterns.CONSTANT, rest, names);
            collect(Patterns.ALONE, rest, names);
        }
        names.removeIf(MentionedVariables::isPerNode);
        return names;
    }

    /** Whether the text reads a variable whose name it does not spell out there. */
    public static boolean computesNames(String text) {
        return Patterns.COMPUTED.matcher(text).find();
    }

    /** Every word that could be a variable's name. */
    public static Set<String> possibleNames(String text) {
        Set<String> names = new TreeSet<>();
        collect(Patterns.WORD, Patterns.LONGER_PATH.matcher(text).replaceAll(""), names);
        names.removeIf(MentionedVariables::isPerNode);
        return names;
    }

    private static void collect(Pattern pattern, String text, Collection<String> names) {
        pattern.matcher(text).results().forEach(match -> names.add(match.group(1)));
    }

    public static boolean isPerNode(String name) {
        return name.startsWith("DANDORI_") || PER_NODE.contains(name);
    }

    /** The variable in which bash exports a function. */
    public static String ofFunction(String name) {
        return "BASH_FUNC_" + name + "%%";
    }

    public static boolean isNamePart(char c) {
        return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
    }

    /** The variable that a word such as {@code a=1} or {@code a+=1} sets; empty for other words. */
    public static String assignedBy(String word) {
        int end = 0;
        while (end < word.length() && isNamePart(word.charAt(end))) {
            end++;
        }
        boolean assigns = word.startsWith("=", end) || word.startsWith("+=", end);
        return assigns && !Character.isDigit(word.charAt(0)) ? word.substring(0, end) : "";
    }
}
