package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Vocabulary;

/** What a program does with each of its arguments. Unless the program or the option says otherwise, it reads it. */
final class Arguments {
    /** They run none of their arguments. */
    static final Set<String> TEXT_TOOLS = Vocabulary.of("""
            cat cp mv ln rm wc grep egrep fgrep sed head tail sort uniq cut diff cmp ls tar zip gzip chmod touch
            md5sum sha1sum sha256sum git which""");

    private static final Set<String> WITHOUT_FILES = Vocabulary.of("sleep seq tr expr dirname basename which mktemp");
    private static final Set<String> SEARCHERS = Vocabulary.of("find ls du tar zip grep egrep fgrep rg rsync cp tree");
    private static final Set<String> PACKERS =
            Vocabulary.of("gzip gunzip pigz bgzip bzip2 bunzip2 xz unxz compress uncompress");
    private static final Set<String> COPIERS = Vocabulary.of("cp mv ln install rsync");
    private static final Set<String> CHANGERS = Vocabulary.of("rm rmdir unlink shred truncate touch flock");
    private static final Set<String> OUTPUT_OPTIONS = Vocabulary.of("""
            -o --o --out --output --outfile --out-file --output-file --outdir --out-dir --output-dir --output_dir
            --outputs --tmpdir --tmp-dir --temp-dir of""");
    /** With these, {@code -o} takes no value. */
    private static final Set<String> OTHER_O = Vocabulary.of("grep egrep fgrep zgrep rg unzip ls od find tar diff");

    private static final Set<String> SCRATCH_NAMES = Vocabulary.of("tmp temp scratch work log logs");
    private static final Set<String> FILTER_OPTIONS =
            Vocabulary.of("-name -iname -path -ipath -regex --include --exclude");

    private final String program;
    private final TaskReading reading;
    private final Scope scope;
    private final List<String> written = new ArrayList<>(0);

    private Arguments(String program, TaskReading reading, Scope scope) {
        this.program = program;
        this.reading = reading;
        this.scope = scope;
    }

    static void of(String program, List<String> words, TaskReading reading, Scope scope) {
        if (!WITHOUT_FILES.contains(program)) {
            new Arguments(program, reading, scope).take(words);
        }
    }

    /** What the script is seen to append to, such as a log, is not also read for being its argument. */
    static void ofScript(List<String> words, TaskReading reading, Scope scope, Runnable follow) {
        Set<Reference> all = reading.findings.references;
        int before = all.size();
        follow.run();
        Set<String> changed = new HashSet<>();
        if (reading.exact && !words.isEmpty()) {
            all.stream()
                    .skip(before)
                    .filter(each -> each.use() == Use.APPENDED)
                    .forEach(each -> changed.add(each.path()));
        }
        of(
                "",
                changed.isEmpty()
                        ? words
                        : words.stream()
                                .filter(word -> !changed.contains(reading.pathOf(word, scope)))
                                .toList(),
                reading,
                scope);
    }

    /** A variable that is set for a program may name its input. Search paths are followed where they are used. */
    static void variable(String name, String value, Use use, TaskReading reading, Scope scope) {
        boolean libraries = name.equals("LD_LIBRARY_PATH") || name.equals("CLASSPATH");
        for (String word : libraries ? value.split(":", -1) : new String[] {value}) {
            String path = WordMarks.isKnown(word) ? reading.pathOf(word, scope) : "";
            if (path.isEmpty()) {
                continue;
            }
            if (path.startsWith("/")) {
                reading.name(reading.view.isFile(path) ? word : "", Use.GUESSED, scope);
            } else if (libraries) {
                reading.name(word, Use.CODE, scope);
            } else if (!reading.view.isFolder(path) || !name.matches("(?i).*(PATH|TMP|TEMP|OUT|CACHE|HOME|ROOT).*")) {
                reading.name(word, use, scope);
            }
        }
    }

    /** Finds names inside a small program or a list, as in {@code a.txt,b.txt} or {@code getline < "a.txt"}. */
    static void within(String text, Use use, TaskReading reading, Scope scope) {
        for (String part : text.split("[\\s'\"(),;:=<>|@]+", -1)) {
            boolean pathLike =
                    part.length() > 2 && (part.contains(".") || part.contains("/")) && !part.startsWith("//");
            if (part.length() < text.length() && (pathLike || reading.view.isFile(reading.pathOf(part, scope)))) {
                reading.name(part, use, scope);
            }
        }
    }

    private void take(List<String> words) {
        List<String> operands = new ArrayList<>(words.size());
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            int equals = word.indexOf('=');
            String option = equals > 0 ? word.substring(0, equals) : i == 0 ? "" : words.get(i - 1);
            String value = word.substring(equals + 1);
            if (FILTER_OPTIONS.contains(option)) {
                continue;
            }
            if (isOutput(option) && (equals > 0 || option.startsWith("-")) && !value.startsWith("-")) {
                written.add(value);
                if (option.equals("-o") && reading.view.isFile(reading.pathOf(value, scope))) {
                    // With some programs the letter means something else.
                    reading.name(value, Use.READ, scope);
                }
            } else if (!word.startsWith("-")) {
                operands.add(word);
            } else if (equals > 0) {
                read(value);
            } else if (word.length() > 3 && word.charAt(1) != '-') {
                read(word.substring(2));
            }
        }
        operands(words, operands);
        written.forEach(word -> reading.name(word, Use.WRITTEN, scope));
    }

    private boolean isOutput(String option) {
        return OUTPUT_OPTIONS.contains(option) && !(option.equals("-o") && OTHER_O.contains(program));
    }

    private void operands(List<String> words, List<String> operands) {
        if (program.equals("mkdir")) {
            // Any other folder may be there already, and hold what the task goes on to read.
            operands.stream()
                    .filter(word -> SCRATCH_NAMES.contains(FilePaths.nameOf(word)))
                    .forEach(word -> reading.made(reading.pathOf(word, scope)));
            return;
        }
        if (program.equals("virtualenv")) {
            operands.forEach(word -> reading.name(word, Use.REDIRECTED, scope));
            return;
        }
        if (program.equals("tee") || CHANGERS.contains(program)) {
            Use use =
                    !program.equals("tee") ? Use.CHANGED : hasFlag(words, 'a', "--append") ? Use.APPENDED : Use.WRITTEN;
            operands.forEach(word -> reading.name(word, use, scope));
            return;
        }
        if (COPIERS.contains(program) && operands.size() > 1 && !hasFlag(words, 't', "--target-directory")) {
            written.add(operands.remove(operands.size() - 1));
        }
        if (program.equals("jq") || program.equals("yq")) {
            operands.remove(".");
        }
        if (reading.exact && searchesHere(words, operands)) {
            operands.add(".");
        }
        for (String word : operands) {
            read(word);
            if (unpacksGzip(words) && !word.endsWith(".gz")) {
                // It adds the ending by itself.
                reading.name(word + ".gz", Use.READ, scope);
            }
            if (program.equals("sed") && hasFlag(words, 'i', "--in-place")) {
                reading.name(word, Use.CHANGED, scope);
            } else if (program.equals("mv") || (PACKERS.contains(program) && !keepsSource(words))) {
                reading.name(word, Use.CONSUMED, scope);
            }
        }
        IndexSets.namedBy(program, operands).forEach(file -> reading.name(file, Use.READ, scope));
    }

    /** Without a path, these look through the working folder. */
    private boolean searchesHere(List<String> words, List<String> operands) {
        return switch (program) {
            case "ls", "find", "du", "tree" -> operands.isEmpty();
            case "grep", "egrep", "fgrep" ->
                (hasFlag(words, 'r', "--recursive") || hasFlag(words, 'R', "--dereference-recursive"))
                        && operands.stream()
                                        .filter(word -> !word.matches("\\d+"))
                                        .count()
                                < 2
                        && operands.stream().noneMatch(word -> reading.view.exists(reading.pathOf(word, scope)));
            default -> false;
        };
    }

    private boolean unpacksGzip(List<String> words) {
        return program.equals("gunzip")
                || program.equals("zcat")
                || ((program.equals("gzip") || program.equals("pigz")) && hasFlag(words, 'd', "--decompress"));
    }

    private static boolean keepsSource(List<String> words) {
        return hasFlag(words, 'c', "--stdout")
                || hasFlag(words, 'k', "--keep")
                || hasFlag(words, 't', "--test")
                || hasFlag(words, 'l', "--list");
    }

    private static boolean hasFlag(List<String> words, char letter, String longForm) {
        return words.stream()
                .anyMatch(word -> word.startsWith("--")
                        ? word.startsWith(longForm)
                        : word.startsWith("-") && word.indexOf(letter) > 0);
    }

    private void read(String word) {
        String path = reading.pathOf(word, scope);
        boolean mayRun = !TEXT_TOOLS.contains(program) && !PACKERS.contains(program);
        if (mayRun && word.startsWith("./") && reading.view.isProgram(path)) {
            new CommandCall(reading, scope, Printed::unknown).run(List.of(word));
            return;
        }
        reading.name(word, SEARCHERS.contains(program) && !word.equals("..") ? Use.SEARCHED : Use.READ, scope);
        Language language =
                mayRun && WordMarks.isKnown(word) && !word.contains(WordMarks.GLOB) ? Language.ofFile(path) : null;
        if (language != null) {
            reading.scripts.run(language, "", word, Scope.UNKNOWN, reading, scope);
        }
        if ((ShellWords.isPlain(word) && word.indexOf('@') < 0 && word.indexOf(':') < 0) || reading.view.exists(path)) {
            return;
        }
        within(word, Use.READ, reading, scope);
        if (!word.contains(WordMarks.GLOB) && isPatternOfFiles(word)) {
            reading.name(word.replace("*", WordMarks.GLOB + "*"), Use.GUESSED, scope);
        }
    }

    /** One that the program may expand itself, as against a regular expression. */
    static boolean isPatternOfFiles(String word) {
        return word.contains("*") && Globs.literalSuffix(word).matches("[\\w-]*(\\.\\w+)+");
    }
}
