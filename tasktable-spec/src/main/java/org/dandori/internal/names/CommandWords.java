package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.dandori.internal.text.Globs;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The words of a command that may name files. It reads shell text as far as that can be done without running it. */
public final class CommandWords {
    private static final Set<String> BEFORE_A_COMMAND = Set.of(
            "if", "then", "elif", "else", "do", "while", "until", "!", "{", "time", "exec", "env", "nice", "nohup",
            "command");
    private static final Set<String> WITHOUT_FILES = Set.of(
            "echo", "printf", "exit", "export", "set", "sleep", "seq", "tr", "true", "false", ":", "fi", "done", "esac",
            "}", "read", "trap", "kill", "wait", "mkdir");
    private static final Set<String> SHELLS = Set.of("sh", "bash", "dash", "zsh");
    private static final Set<String> LANGUAGES = Set.of("perl", "ruby", "Rscript", "julia", "java");
    private static final Pattern ASSIGNMENT = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*=.*", Pattern.DOTALL);

    /** What a command does with a word. */
    public enum Use {
        PROGRAM,
        /** The first argument of an interpreter. */
        SCRIPT,
        ARGUMENT,
        /** An argument that the shell expands. */
        GLOB,
        /** The target of {@code >}. */
        OVERWRITTEN,
        /** The target of {@code >>}. */
        APPENDED
    }

    /** @param dir where a relative path starts, after the task's {@code dir} and any {@code cd} */
    public record Word(String text, Use use, String dir) {
        /** Relative to the job's folder, or absolute. */
        public String path() {
            return dir.isEmpty() || text.startsWith("/") ? text : dir + "/" + text;
        }
    }

    private final List<Word> words = new ArrayList<>();
    private final StringBuilder word = new StringBuilder();
    private String dir;
    private String program = "";
    private boolean wantsScript;
    private @Nullable Use redirection;
    private boolean expands;
    private boolean glob;

    private CommandWords(String dir) {
        this.dir = dir;
    }

    public static List<Word> of(Task task) {
        CommandWords reader = new CommandWords(task.dir());
        reader.read(task.setup());
        if (task.run() instanceof Command.Argv argv) {
            argv.words().forEach(reader::take);
        } else {
            reader.read(((Command.Shell) task.run()).text());
        }
        return reader.words;
    }

    private void read(String text) {
        char quote = 0;
        int i = 0;
        while (i < text.length()) {
            char c = text.charAt(i++);
            char next = i < text.length() ? text.charAt(i) : 0;
            if (c == quote) {
                quote = 0;
            } else if (c == '\\' && quote != '\'' && next != 0) {
                word.append(next == '\n' ? "" : next);
                i++;
            } else if (quote != 0) {
                expands |= quote == '"' && (c == '$' || c == '`');
                word.append(c);
            } else if (c == '\'' || c == '"') {
                quote = c;
            } else if (c == '#' && word.isEmpty()) {
                i = text.indexOf('\n', i) < 0 ? text.length() : text.indexOf('\n', i);
            } else if (c == '$' && text.startsWith("((", i)) {
                // Arithmetic: its stars are no globs, and its comparisons no redirections.
                i = afterBrackets(text, i);
                expands = true;
                word.append(c);
            } else if (c == '>' || c == '<') {
                i += redirect(c, next);
            } else if (";&|()`\n".indexOf(c) >= 0) {
                endCommand();
            } else if (Character.isWhitespace(c)) {
                endWord();
            } else {
                expands |= c == '$' || (c == '~' && word.isEmpty());
                glob |= c == '*' || c == '?' || c == '[';
                word.append(c);
            }
        }
        endCommand();
    }

    private static int afterBrackets(String text, int first) {
        int depth = 0;
        int i = first;
        do {
            char c = text.charAt(i++);
            depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        } while (depth > 0 && i < text.length());
        return i;
    }

    /** Returns how many further characters belong to the operator. */
    private int redirect(char c, char next) {
        if (word.length() == 1 && Character.isDigit(word.charAt(0))) {
            word.setLength(0);
        }
        endWord();
        redirection = c == '<' ? Use.ARGUMENT : next == '>' ? Use.APPENDED : Use.OVERWRITTEN;
        // A descriptor's number or the end of a here-document is no file.
        expands = next == '&' || next == '<';
        return next == c || next == '&' || next == '|' ? 1 : 0;
    }

    private void endCommand() {
        endWord();
        program = "";
        wantsScript = false;
        redirection = null;
    }

    private void endWord() {
        if (word.isEmpty()) {
            return;
        }
        String text = word.toString();
        if (redirection != null) {
            if (!expands) {
                words.add(new Word(text, redirection, dir));
            }
        } else if (!expands) {
            take(text);
        } else if (program.isEmpty() && !ASSIGNMENT.matcher(text).matches()) {
            program = text;
        }
        word.setLength(0);
        redirection = null;
        expands = false;
        glob = false;
    }

    private void take(String text) {
        if (program.isEmpty()) {
            takeFirst(text);
        } else if (glob && Globs.isGlob(text)) {
            words.add(new Word(text, Use.GLOB, dir));
        } else if (text.startsWith("-")) {
            takeValue(text);
        } else if (isLanguage(text) && !WITHOUT_FILES.contains(program)) {
            // As in `timeout 60 python train.py`.
            takeFirst(text);
        } else if (!text.isEmpty() && !WITHOUT_FILES.contains(program)) {
            words.add(new Word(text, wantsScript ? Use.SCRIPT : Use.ARGUMENT, dir));
            wantsScript = false;
            if (program.equals("cd")) {
                dir = words.get(words.size() - 1).path();
            }
            takeParts(text);
        }
    }

    private void takeFirst(String text) {
        if (text.indexOf('=') > 0 && ASSIGNMENT.matcher(text).matches()) {
            takeValue(text);
        } else if (!BEFORE_A_COMMAND.contains(text)) {
            program = text;
            wantsScript = isInterpreter(text);
            if (!WITHOUT_FILES.contains(text) && !text.equals(".")) {
                words.add(new Word(text, Use.PROGRAM, dir));
            }
        }
    }

    private static boolean isInterpreter(String program) {
        String name = nameOf(program);
        return SHELLS.contains(name)
                || isLanguage(name)
                || name.equals("node")
                || name.equals("source")
                || name.equals(".");
    }

    private static boolean isLanguage(String name) {
        return LANGUAGES.contains(name)
                || (name.startsWith("python") && name.chars().skip(6).allMatch(c -> c == '.' || Character.isDigit(c)));
    }

    private static String nameOf(String program) {
        return program.substring(program.lastIndexOf('/') + 1);
    }

    private void takeValue(String option) {
        int equals = option.indexOf('=');
        if (equals > 0 && equals + 1 < option.length()) {
            words.add(new Word(option.substring(equals + 1), Use.ARGUMENT, dir));
        }
    }

    /** Finds names inside a small program or a list, as in {@code python -c "open('a.txt')"} or {@code if=a.img}. */
    private void takeParts(String text) {
        if (ShellWords.isPlain(text)) {
            return;
        }
        if (SHELLS.contains(nameOf(program))) {
            CommandWords inner = new CommandWords(dir);
            inner.read(text);
            words.addAll(inner.words);
            return;
        }
        for (String part : text.split("[\\s'\"(),;=<>|]+", -1)) {
            if (part.length() > 2 && part.length() < text.length() && (part.contains(".") || part.contains("/"))) {
                words.add(new Word(part, Use.ARGUMENT, dir));
            }
        }
    }
}
