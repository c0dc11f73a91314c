package org.dandori.internal.names;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.SourceText;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;

/** Follows a program that is not shell text to the code that it loads and the files that its strings name. */
final class Imports {
    private static final int MOST_FILES = 2000;
    private static final int MOST_SEARCHED = 50_000;
    private static final Pattern FILE_NAME =
            Pattern.compile("[^\\n{}%<>|:]*[^\\s{}%<>|:.]\\.[A-Za-z]\\w{0,9}|\\./[\\w./-]+");
    private static final Pattern OPENS = Pattern.compile("\\b(?:open|read[\\w.]*|scan|source|load\\w*|run_path)\\($");
    private static final Pattern STARTS_PROGRAM =
            Pattern.compile("\\b(?:system2?|[pP]open|subprocess\\.\\w+|check_call|check_output)\\(\\[?f?$");
    /** A program's name that is run later: {@code command = ["make", target]}. */
    private static final Pattern STARTS_ARGUMENTS = Pattern.compile("[=(,] *\\[ *$|\\bwhich\\($");

    private static final Pattern LISTS =
            Pattern.compile("\\b(?:listdir|scandir|walk|list\\.files|list\\.dirs|dir_ls)\\((?:\\w+ *= *)?$");
    private static final Pattern LISTS_HERE =
            Pattern.compile("\\b(?:listdir|scandir|list\\.files)\\(\\s*(?:\\)|pattern\\b)");

    /** A folder's name that is kept in a variable or handed to these is the start of paths that are worked out later. */
    private static final Pattern STARTS_PATHS = Pattern.compile(
            "(?:^\\s*(?:(?:my|our|const|let|var) +)?\\$?[\\w.]+ *(?:=|<-) *|\\bdefault *= *|\\b(?:Path|path\\.join|file\\.path|here|paste0?)\\("
                    + "|\\b(?:Path|path\\.join|file\\.path|joinpath)\\((?:.*, *)?|[\\w)\\]] */ *)$");

    /** What a format string leaves open. */
    private static final Pattern GAP = Pattern.compile("\\{[^{}]*}|%[-0-9.]*[sdif]");

    /** The same in the strings of Perl, Ruby, Julia and JavaScript. */
    private static final Pattern INTERPOLATED = Pattern.compile(
            "[$#]\\{[^{}]*}|\\$\\([^()]*\\)|\\$\\w+(?:::\\w+)*+(?:(?:->)?(?:\\[[^\\[\\]]*]|\\{[^{}]*}))*+");

    /** Perl's {@code open}, whose mode may be part of the name: {@code "<in.txt"}, or {@code "gzip -dc in.gz |"}. */
    private static final Pattern OPENS_HANDLE = Pattern.compile("\\bopen\\b[ (][^;]*, *$");

    /** Perl's way to list files. */
    private static final Pattern IN_ANGLES = Pattern.compile("<([\\w./${}-]{0,200}\\*[\\w./${}*-]{0,200})>");

    private static final Pattern IN_BACKQUOTES = Pattern.compile("`([^`\\n]+)`|\\b(?:qx|%x)[({]([^(){}\\n]+)[)}]");

    /** The code with its strings emptied loads something that is not just a string. */
    private static final Pattern COMPUTED_R = Pattern.compile(
            "\\b(?:source|sourceCpp)\\((?!\\s*(?:file *= *)?(?:\"\"\\s*[,)]|(?:file\\.path|here|here::here)\\([\", ]*\\)))|\\bload_all\\(|apply\\(.*\\bsource\\b");

    private final Language language;
    private final TaskReading reading;
    private final Scope scope;
    private final PythonModules modules;
    private final Set<String> seen = new HashSet<>();
    private final Deque<String> waiting = new ArrayDeque<>();
    private String firstHome = "";

    /** @param interpreter its absolute spelling; empty if it is not known */
    Imports(Language language, String interpreter, TaskReading reading, Scope scope) {
        this.language = language;
        this.reading = reading;
        this.scope = scope;
        modules = new PythonModules(interpreter, reading, scope, this::load);
    }

    /** @param script its absolute spelling */
    void ofScript(String script) {
        String path = reading.pathOf(script, scope);
        seen.add(path);
        waiting.add(script);
        reading.scripts.within(path, reading, () -> {
            start(FilePaths.parent(script));
            String real = reading.view.real(path);
            if (language == Language.PYTHON
                    && !real.equals(reading.view.real(FilePaths.parent(reading.view.absolute(path))) + "/"
                            + FilePaths.nameOf(path))) {
                // Python looks beside the file that a link leads to.
                modules.addRoot(FilePaths.parent(real));
            }
        });
        drain();
    }

    void ofText(String text) {
        start(scope.dir);
        read(SourceText.of(text.replace(WordMarks.GLOB, "")), scope.dir, Set.of());
        drain();
    }

    private void start(String home) {
        firstHome = home;
        if (language == Language.PYTHON) {
            modules.start(home);
        } else if (language == Language.R) {
            load(scope.absolute(".Rprofile"));
            reading.name(".Renviron", Use.CODE, scope);
        }
    }

    private void drain() {
        while (!waiting.isEmpty()) {
            String script = waiting.remove();
            String path = reading.pathOf(script, scope);
            reading.scripts.within(
                    path,
                    reading,
                    () -> read(
                            reading.scripts.sourceOf(path),
                            FilePaths.parent(script),
                            reading.scripts.variablesOf(path)));
        }
    }

    /** Takes a file as code of this program. */
    private void load(String script) {
        String path = reading.pathOf(script, scope);
        if (path.endsWith("renv/activate.R")) {
            Environments.noteRenv(FilePaths.parent(script), reading, scope);
        } else if (!seen.contains(path) && reading.view.isFile(path)) {
            seen.add(path);
            reading.name(script, Use.CODE, scope);
            if (seen.size() > MOST_FILES) {
                reading.doubt("it imports too many files to follow");
            } else {
                waiting.add(script);
            }
        }
    }

    /** @param home the folder that the text lies in */
    private void read(SourceText source, String home, Set<String> variables) {
        List<SourceText.Literal> literals = source.literals();
        for (int i = 0; i < literals.size(); i++) {
            SourceText.Literal literal = literals.get(i);
            // A string that is joined to the next is followed by that one, and then by the whole.
            boolean continued = i + 2 < literals.size()
                    && literals.get(i + 2)
                            .text()
                            .equals(literal.text() + "/" + literals.get(i + 1).text());
            if (language == Language.OTHER) {
                literal = new SourceText.Literal(withGaps(literal.text()), literal.before(), literal.written());
            }
            if (STARTS_ARGUMENTS.matcher(literal.before()).find()) {
                BuildTools.note(literal.text(), reading, scope);
            }
            if (STARTS_PROGRAM.matcher(literal.before()).find()) {
                command(literal.text());
            } else if (language == Language.OTHER
                    && OPENS_HANDLE.matcher(literal.before()).find()) {
                if (i == 0 || !literals.get(i - 1).text().matches(">>?(?::\\S+)?")) {
                    handle(literal, home);
                }
            } else if (!literal.written()
                    && literal.text().length() < 256
                    && !(continued && isFolder(literal.text(), home))) {
                string(literal, home);
            }
        }
        if (LISTS_HERE.matcher(source.code()).find()) {
            reading.name(".", Use.SEARCHED, scope);
        }
        Repositories.noteIn(source, reading, scope);
        reading.findings.replacements.addAll(source.replacements());
        if (language == Language.OTHER) {
            IN_ANGLES.matcher(source.code()).results().forEach(listed -> {
                String pattern = withGaps(listed.group(1)).replace("{}", WordMarks.UNKNOWN);
                reading.name(pattern.replace("*", WordMarks.GLOB + "*"), Use.GUESSED, scope);
            });
            ModuleFiles.candidates(source, List.of(home, firstHome), scope).forEach(this::load);
            IN_BACKQUOTES.matcher(source.code()).results().forEach(quoted -> {
                String text = withGaps(quoted.group(quoted.group(1) == null ? 2 : 1));
                // In JavaScript this is a plain string.
                string(new SourceText.Literal(text, "", false), home);
                if (text.contains(" ")) {
                    command(text);
                }
            });
        } else if (language == Language.PYTHON && modules.read(source, home, variables)) {
            loadAllBelow(home);
            loadAllBelow(scope.dir);
        } else if (language == Language.R && COMPUTED_R.matcher(source.code()).find()) {
            loadAllBelow(home);
            loadAllBelow(scope.dir);
        }
    }

    private boolean isFolder(String text, String home) {
        return reading.view.isFolder(reading.pathOf(text, scope))
                || reading.view.isFolder(reading.pathOf(home + "/" + text, scope));
    }

    private static String withGaps(String text) {
        return INTERPOLATED.matcher(text).replaceAll("{}");
    }

    private void command(String text) {
        new ShellWalk(reading, scope.copy()).text(text.replaceAll("\\{[^}]*}|%s", WordMarks.UNKNOWN));
    }

    /** Takes an argument of Perl's {@code open}. */
    private void handle(SourceText.Literal literal, String home) {
        String text = literal.text().strip();
        if (text.endsWith("|") || text.startsWith("|")) {
            command(text.replaceAll("^\\||\\|$", ""));
        } else if (!text.startsWith(">") && !literal.written()) {
            string(new SourceText.Literal(text.replaceFirst("^\\+?< *", ""), "open(", false), home);
            Arguments.within(text.replace("{}", WordMarks.UNKNOWN), Use.GUESSED, reading, scope);
        }
    }

    private void string(SourceText.Literal literal, String home) {
        String text = literal.text();
        Matcher unknownFolder = GAP.matcher(text);
        if (unknownFolder.lookingAt() && text.startsWith("/", unknownFolder.end())) {
            // The unknown folder is often the script's own, or the working one.
            string(new SourceText.Literal(text.substring(unknownFolder.end() + 1), literal.before(), false), home);
        }
        boolean opened = OPENS.matcher(literal.before()).find();
        // Of a folder that is searched for modules, only the imported ones count.
        if ((text.endsWith("/") || STARTS_PATHS.matcher(literal.before()).find())
                && !literal.before().contains("sys.path")) {
            nameAllIn(text, home);
        }
        if (isPartOfPath(literal) || (!opened && !FILE_NAME.matcher(text).matches())) {
            return;
        }
        if (Arguments.isPatternOfFiles(text)) {
            reading.name(text.replace("*", WordMarks.GLOB + "*"), Use.GUESSED, scope);
            return;
        }
        String besideScript = home + "/" + text;
        for (String file : reading.view.isFile(reading.pathOf(besideScript, scope))
                ? List.of(text, besideScript)
                : List.of(text)) {
            String path = reading.pathOf(file, scope);
            Language written = Language.ofFile(path);
            if (reading.view.isFile(path)
                    && (written == language
                            || (language == Language.R && literal.before().endsWith("source(")))) {
                load(scope.absolute(file));
            } else if (written != null || (text.startsWith("./") && reading.view.isProgram(path))) {
                reading.name(file, reading.view.isFile(path) ? Use.CODE : Use.GUESSED, scope);
                if (written != null) {
                    reading.scripts.run(written, "", file, Scope.UNKNOWN, reading, scope);
                } else {
                    reading.scripts.execute(scope.absolute(file), Scope.UNKNOWN, reading, scope);
                }
            } else if (!reading.view.isFolder(path)) {
                // Text that stands in the command is as good as one of its words.
                reading.name(file, reading.open.isEmpty() ? Use.READ : Use.GUESSED, scope);
            }
        }
    }

    /** The paths that start with a folder's name may lead from the working folder, or from the script's own. */
    private void nameAllIn(String folder, String home) {
        if (!folder.isEmpty() && !folder.startsWith("/")) {
            Stream.of(folder, home + "/" + folder)
                    .filter(word -> reading.isFolderOfData(word, scope))
                    .forEach(word -> reading.name(word + "/" + WordMarks.UNKNOWN, Use.GUESSED, scope));
        }
    }

    /** Takes a string from which paths are worked out for all the files that it could come to. */
    private boolean isPartOfPath(SourceText.Literal literal) {
        String text = literal.text();
        if (text.isEmpty() || text.startsWith("/") || text.matches("[./]*\\.\\./?") || text.contains("\n")) {
            return false;
        }
        String open = GAP.matcher(text).replaceAll(WordMarks.UNKNOWN);
        if (!open.equals(text)) {
            if (FILE_NAME.matcher(open).matches() && !open.contains(" ")) {
                reading.name(open.replace("*", WordMarks.GLOB + "*"), Use.GUESSED, scope);
            }
            return true;
        }
        String path = reading.pathOf(text, scope);
        if (path.isEmpty() || !reading.view.isFolder(path)) {
            String parent = FilePaths.parent(path);
            boolean prefix = text.contains("/")
                    && !FilePaths.nameOf(path).contains(".")
                    && !parent.isEmpty()
                    && reading.view.isFolder(parent)
                    && !reading.view.exists(path);
            if (prefix) {
                reading.name(text + WordMarks.UNKNOWN, Use.GUESSED, scope);
            }
            return prefix;
        }
        if (LISTS.matcher(literal.before()).find()) {
            reading.name(text, Use.SEARCHED, scope);
        }
        return true;
    }

    /** Where the name of what is loaded is computed, any file of the language may be meant. */
    private void loadAllBelow(String folder) {
        String top = reading.pathOf(folder, scope);
        if (top.isEmpty() || !FilePaths.isInside(top) || !seen.add(top)) {
            return;
        }
        Optional<List<String>> files = reading.view.below(top, MOST_SEARCHED, reading::isUsersWork);
        if (files.isEmpty()) {
            reading.doubt("it loads code by a computed name");
        }
        files.orElse(List.of()).stream()
                .filter(file -> Language.ofFile(file) == language)
                .sorted()
                .forEach(file -> load(WordMarks.FOLDER + "/" + file));
    }
}
