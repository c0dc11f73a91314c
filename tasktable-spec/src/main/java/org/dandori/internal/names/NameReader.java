package org.dandori.internal.names;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.text.Globs;
import org.dandori.internal.text.PathText;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** Finds what tasks name. One reader serves one look at the folder, on one thread. */
public final class NameReader {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{?([A-Za-z_]\\w*)");

    private final Path folder;
    private final Map<String, String> environment;

    public NameReader(Path folder, Map<String, String> jobEnvironment) {
        this.folder = folder;
        environment = jobEnvironment;
    }

    public Named read(Task task) {
        Set<String> files = new TreeSet<>();
        candidates(task).stream().filter(this::exists).forEach(files::add);
        Map<String, String> programs = new TreeMap<>();
        String searchPath = task.env().getOrDefault("PATH", environment.getOrDefault("PATH", ""));
        for (CommandWords.Word word : CommandWords.of(task)) {
            if (word.use() == CommandWords.Use.PROGRAM && word.text().indexOf('\0') < 0) {
                Stream.of(searchPath.split(":", -1))
                        .map(entry -> folder.resolve(entry).resolve(word.text()).normalize())
                        .filter(path -> Files.isRegularFile(path) && !path.startsWith(folder))
                        .findFirst()
                        .ifPresent(path -> programs.put(word.text(), path.toString()));
            }
        }
        return new Named(List.copyOf(files), variables(task), programs, "");
    }

    /** What a script adds, by its path as {@link Named#files} gives it. */
    public Mentions mentionsOf(String script) {
        try {
            return new Mentions(variablesIn(Files.readString(folder.resolve(script))), Map.of());
        } catch (IOException notText) {
            return Mentions.NONE;
        }
    }

    /** The relative paths and patterns that would be among the task's files if they existed. No disk is asked. */
    public static List<String> candidates(Task task) {
        return CommandWords.of(task).stream()
                .filter(word -> word.use() != CommandWords.Use.OVERWRITTEN && word.use() != CommandWords.Use.APPENDED)
                .filter(word -> word.text().indexOf('\0') < 0)
                .map(word -> PathText.normalize("/", word.path().startsWith("/") ? "." : word.path()))
                .filter(path -> !path.equals(".") && PathText.isInside(path))
                .filter(path -> task.outputs().stream().noneMatch(output -> PathText.covers(output, path)))
                .distinct()
                .sorted()
                .toList();
    }

    /** The inherited variables that the task's own text mentions. No disk is asked. */
    public static List<String> variables(Task task) {
        return variablesIn(task.setup() + "\n" + (task.run() instanceof Command.Shell shell ? shell.text() : ""));
    }

    private static List<String> variablesIn(String text) {
        return VARIABLE.matcher(text)
                .results()
                .map(match -> match.group(1))
                .filter(name -> !name.startsWith("DANDORI_"))
                .distinct()
                .sorted()
                .toList();
    }

    private boolean exists(String path) {
        try {
            return !Globs.expand(folder, path).isEmpty();
        } catch (IOException unreadable) {
            return false;
        }
    }
}
