package org.dandori.internal.format.sweep;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.command.ExportedFunctions;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Vocabulary;

/**
 * A file with a command on each line, which is run without anybody having said that it is one. So it must be told from
 * a file of data, and from a script, whose lines would go wrong side by side.
 */
public final class CommandList {
    private static final int LINES_LOOKED_AT = 20;
    private static final Set<String> OTHER_FORMATS = Vocabulary.of("yaml yml json csv tsv dag md py r pl rb jl js m");
    private static final Set<String> SCRIPTS = Vocabulary.of("sh bash zsh ksh sbatch slurm");
    private static final Set<String> BUILT_IN = Vocabulary.of("echo printf test [ [[ : true false exit exec eval for");

    /** Alone on a line, these do something only for the lines after it. */
    private static final Set<String> SETTINGS =
            Vocabulary.of("cd pushd export source . set shopt umask ulimit unset alias trap wait module");

    private static final Set<String> UNFINISHED = Vocabulary.of("\\ do then else in { ( | && ||");
    private static final Set<String> CONTINUING = Vocabulary.of("do then else elif done fi esac } )");

    private static final Pattern HERE_DOCUMENT = Pattern.compile("(?<!<)<<-? ?['\"]?[A-Z]{3}");

    private CommandList() {}

    /** Whether most of its first lines start a program that there is here. */
    public static boolean isOne(Source source, Path folder, Map<String, String> environment) {
        if (OTHER_FORMATS.contains(Source.extension(source.name()))) {
            return false;
        }
        List<String> lines = source.head()
                .lines()
                .filter(CommandList::isCommand)
                .limit(LINES_LOOKED_AT)
                .toList();
        ExportedFunctions functions = new ExportedFunctions(environment);
        long commands = lines.stream()
                .filter(line -> Outline.of(line).commands().stream()
                        .limit(1)
                        .map(words -> words.get(0).text())
                        .anyMatch(word -> BUILT_IN.contains(word)
                                || SETTINGS.contains(word)
                                || functions.has(word)
                                || isProgram(word, folder, environment)))
                .count();
        return commands > 0 && 2 * commands >= lines.size();
    }

    private static boolean isCommand(String line) {
        return !line.isBlank() && !line.stripLeading().startsWith("#");
    }

    private static boolean isProgram(String word, Path folder, Map<String, String> environment) {
        Stream<String> places = word.contains("/")
                ? Stream.of("")
                : Stream.of(environment.getOrDefault("PATH", "/usr/bin:/bin").split(":", -1));
        try {
            return places.map(place -> folder.resolve(place).resolve(word))
                    .anyMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** Its commands, without the comments. */
    static List<String> read(Source source) {
        if (SCRIPTS.contains(Source.extension(source.name())) || source.head().startsWith("#!")) {
            throw script(source, "this is a script, whose lines run in order");
        }
        List<String> lines =
                source.values().stream().filter(CommandList::isCommand).toList();
        for (String line : lines) {
            if (needsOtherLines(line)) {
                throw script(
                        source,
                        "each line would be a task of its own, but " + Printable.quote(line.strip())
                                + " works only together with others");
            }
        }
        return lines;
    }

    private static boolean needsOtherLines(String line) {
        String[] words = line.strip().split("\\s+", -1);
        String last = words[words.length - 1];
        // "echo all in" ends in a keyword too.
        boolean opens = UNFINISHED.contains(last)
                && (!Character.isLetter(last.charAt(0)) || words[0].matches("for|while|until|if|case"));
        return opens
                || CONTINUING.contains(words[0])
                || HERE_DOCUMENT.matcher(line).find()
                || Outline.of(line).commands().stream().allMatch(CommandList::isSetting);
    }

    private static boolean isSetting(List<Outline.Word> command) {
        String program = command.get(0).text();
        return SETTINGS.contains(program)
                || (command.size() > 1
                        && program.matches("conda|mamba|micromamba")
                        && command.get(1).text().equals("activate"));
    }

    private static InputException script(Source source, String cause) {
        String file =
                source.name().equals(Sweep.STANDARD_INPUT) ? "-" : Printable.line(ShellWords.quote(source.name()));
        return new InputException(
                source.at(0),
                cause + ". To run it as one task, type: dandori run "
                        + (file.equals("-") ? "--stdin -- bash" : "-- bash " + file)
                        + "\nTo run its lines side by side all the same, type: dandori run :::: " + file);
    }
}
