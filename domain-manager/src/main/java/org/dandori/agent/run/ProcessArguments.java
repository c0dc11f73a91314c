package org.dandori.agent.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Account;
import org.dandori.internal.command.Shells;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Utf8;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The arguments of one run's process. Text that is too long for an argument waits in a file while the run lasts. */
final class ProcessArguments implements AutoCloseable {
    /** Linux takes 128 KiB in one argument, and a character is at most three bytes. */
    private static final int MOST_CHARACTERS = 40_000;

    private final Assignment run;
    private final RunResources node;
    private @Nullable Path file;

    ProcessArguments(Assignment run, RunResources node) {
        this.run = run;
        this.node = node;
    }

    List<String> of(Task task) throws RunException, IOException {
        if (task.run() instanceof Command.Argv exact && task.setup().isBlank()) {
            for (String word : exact.words()) {
                refuseNul(word);
            }
            return exact.words();
        }
        String shell = task.strict() ? Shells.forStrict(task.shell()) : task.shell();
        String text = ShellText.of(task, shell);
        refuseNul(shell + text);
        if (text.length() <= MOST_CHARACTERS) {
            return List.of(shell, "-c", text.startsWith("-") ? " " + text : text);
        }
        String path = write(text).toString();
        // Read whole and not run as a script, so that $0 is as for short text, and a snapshot finds no file open.
        String load = "dandori_text=$(command -p cat " + ShellWords.quote(path) + ") || exit; eval \"$dandori_text\"";
        return Shells.isPosix(shell) ? List.of(shell, "-c", load) : List.of(shell, path);
    }

    private static void refuseNul(String text) throws RunException {
        if (text.indexOf('\0') >= 0) {
            throw new RunException(
                    Ending.Kind.FAILED, "the command holds a NUL character, which no program can be given");
        }
    }

    private Path write(String text) throws IOException {
        Path written = Files.createTempFile(node.checkpoints(), "command-", "");
        file = written;
        Files.write(written, Utf8.encode(text));
        Account account = run.account();
        if (account != null) {
            account.give(written);
        }
        return written;
    }

    record HandedCommandFile(String path) {}

    void handOver(Notes notes) {
        if (file != null) {
            notes.put(new HandedCommandFile(file.toString()));
        }
    }

    void takeOver(Notes notes) throws IOException {
        file = notes.find(HandedCommandFile.class)
                .map(handed -> Path.of(handed.path()))
                .orElse(null);
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                Files.deleteIfExists(file);
            }
        } catch (IOException stuck) {
            // The agent empties the folder when it next starts.
        }
    }
}
