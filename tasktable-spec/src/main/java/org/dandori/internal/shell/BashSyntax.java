package org.dandori.internal.shell;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.dandori.internal.shell.Outline.Word;
import org.dandori.internal.text.Vocabulary;
import org.dandori.table.Command;
import org.dandori.table.Task;

/**
 * Tells text that only bash reads rightly. Debian's {@code /bin/sh} refuses some of it, and gives the rest another
 * meaning and exits with 0. All other text stays with {@code /bin/sh}, which starts sooner and has its own habits.
 */
public final class BashSyntax {
    private static final Set<String> COMMANDS = Vocabulary.of("""
            [[ source function select coproc declare typeset let mapfile readarray shopt pushd popd dirs disown \
            builtin compgen caller enable""");
    private static final Set<String> VARIABLES = Vocabulary.of("""
            RANDOM SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME PIPESTATUS FUNCNAME UID EUID GROUPS HOSTNAME HOSTTYPE \
            MACHTYPE OSTYPE REPLY LINENO BASH BASHPID""");

    /** Their patterns are compiled on first use, which most commands never come to. */
    private static final class Patterns {
        /** Commands that every shell has, and arguments that only bash's take. */
        static final Map<String, Pattern> ARGUMENTS = Map.ofEntries(
                rule("echo", "^-n?[eE][neE]*$"),
                rule("printf", "^-v$|%[-\\d]*[q(]|\\\\[xueU]"),
                rule("read", "^-r?[adeinNstu]"),
                rule("set", "^(pipefail|errtrace|functrace)$|^[-+][a-z]*[ET]"),
                rule("[", "^(==|-v)$"),
                rule("test", "^(==|-v)$"),
                rule("trap", "^(ERR|DEBUG|RETURN|SIG[A-Z]+\\d?)$"),
                rule("kill", "^-?SIG"),
                rule("export", "^-[fn]$|^\\w+\\+="),
                rule("local", "^-"),
                rule("exec", "^-[acl]$"),
                rule("type", "^-"),
                rule("wait", "^-[nfp]$"),
                rule("jobs", "^-"),
                rule("ulimit", "^-[SH]?u$"),
                rule(".", "bashrc$|bash_profile$|\\.bash$"),
                rule("conda", "^(de)?activate$"),
                rule("mamba", "^(de)?activate$"),
                rule("micromamba", "^(de)?activate$"));

        static final Set<String> FIRST_ARGUMENT_ONLY = Set.of("echo", "printf", "exec");
        static final Pattern ASSIGNMENT = Pattern.compile("[A-Za-z_]\\w*+(\\[[^]]*+]\\+?|\\+)?=");
        static final Pattern RANGE = Pattern.compile("(-?\\d++\\.\\.-?\\d++|[a-zA-Z]\\.\\.[a-zA-Z])(\\.\\.-?\\d++)?");
        static final Pattern PARAMETER = Pattern.compile("![\\w@]|#?(\\w++|[@*])([\\[/^,@]|:[^-=?+])");
        static final Pattern ARITHMETIC = Pattern.compile("\\*\\*|\\+\\+|\\w--|--[A-Za-z_]|\\d#|[\\[,]|RANDOM|SECONDS");

        private static Map.Entry<String, Pattern> rule(String command, String argument) {
            return Map.entry(command, Pattern.compile(argument));
        }
    }

    private BashSyntax() {}

    /** Whether the task's {@code run} or {@code setup} needs bash. */
    public static boolean isIn(Task task) {
        return isIn(Outline.of(task.setup())) || (task.run() instanceof Command.Shell && isIn(Outline.of(task.run())));
    }

    public static boolean isIn(Outline text) {
        if (text.has(Outline.Trait.BASH_SYNTAX)) {
            return true;
        }
        for (List<Word> command : text.commands()) {
            if (isBashCommand(command)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBashCommand(List<Word> command) {
        String name = command.get(0).bare();
        if (COMMANDS.contains(name)) {
            return true;
        }
        if (command.size() == 1) {
            return name.equals("read");
        }
        if (name.equals("time")) {
            // With options it is the program of that name, which bash's keyword would hide.
            return !command.get(1).text().startsWith("-");
        }
        if (name.equals(".") && command.size() > 2) {
            return true;
        }
        Pattern arguments = Patterns.ARGUMENTS.get(name);
        return arguments != null
                && command.subList(1, Patterns.FIRST_ARGUMENT_ONLY.contains(name) ? 2 : command.size()).stream()
                        .anyMatch(word -> arguments.matcher(word.text()).find());
    }

    static boolean isAssignment(String bare) {
        return bare.indexOf('=') > 0 && Patterns.ASSIGNMENT.matcher(bare).lookingAt();
    }

    /** Of an assignment: whether it appends, or sets an array's element. */
    static boolean isBashAssignment(String bare) {
        char last = bare.charAt(bare.indexOf('=') - 1);
        return last == '+' || last == ']';
    }

    static boolean hasBraceExpansion(String bare) {
        int start = -1;
        boolean list = false;
        for (int i = 0; i < bare.length(); i++) {
            char c = bare.charAt(i);
            if (c == '{') {
                start = i + 1;
            } else if (c == ',' && start >= 0) {
                list = true;
            } else if (c == '}' && start >= 0) {
                String inside = bare.substring(start, i);
                // JSON is not meant as a list.
                if (list
                        ? !inside.contains(Word.QUOTED + ":")
                        : Patterns.RANGE.matcher(inside).matches()) {
                    return true;
                }
                start = -1;
                list = false;
            }
        }
        return false;
    }

    /** @param start just after the <code>${</code> */
    static boolean isBashParameter(String text, int start) {

        return isBashVariable(text.substring(start, ShellQuoting.afterName(text, start)))
                || Patterns.PARAMETER.matcher(text).region(start, text.length()).lookingAt();
    }

    static boolean isBashVariable(String name) {
        return VARIABLES.contains(name) || name.startsWith("BASH_");
    }

    static boolean isBashArithmetic(String expression) {
        return Patterns.ARITHMETIC.matcher(expression).find();
    }
}
