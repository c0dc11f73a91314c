package org.dandori.internal.command;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.shell.Outline;
import org.dandori.internal.shell.Outline.Word;
import org.dandori.table.Task;

/** The scripts that commands run by their paths. */
public final class CommandScripts {
    private static final int MOST_BYTES = 256 << 10;

    private CommandScripts() {}

    /** The paths, as typed, of the programs that the text runs or hands to a shell. */
    public static List<String> runBy(Outline text) {
        List<String> paths = new ArrayList<>(0);
        for (List<Word> command : text.commands()) {
            String program = command.get(0).text();
            if (Shells.isPosix(program) || program.equals("source") || program.equals(".") || program.equals("exec")) {
                command.stream()
                        .skip(1)
                        .map(Word::text)
                        .filter(word -> !word.startsWith("-"))
                        .findFirst()
                        .ifPresent(paths::add);
            } else if (program.indexOf('/') >= 0) {
                paths.add(program);
            }
        }
        return paths;
    }

    /** The start of a script; empty for a binary, and for what is not there yet. */
    public static String read(Path folder, String path) {
        try {
            Path file = folder.resolve(path);
            if (!Files.isRegularFile(file)) {
                return "";
            }
            try (InputStream in = Files.newInputStream(file)) {
                String text = new String(in.readNBytes(MOST_BYTES), StandardCharsets.UTF_8);
                return text.indexOf('\0') < 0 ? text : "";
            }
        } catch (IOException | InvalidPathException unreadable) {
            return "";
        }
    }

    /** A path that a task's command gives, as seen from the job's folder. */
    public static String fromJobFolder(Task task, String path) {
        return task.dir().isEmpty() || path.startsWith("/") ? path : task.dir() + "/" + path;
    }
}
