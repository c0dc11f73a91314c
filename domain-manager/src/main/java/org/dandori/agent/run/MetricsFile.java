package org.dandori.agent.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.process.Account;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.json.TaskMetrics;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The file into which one run may write its metrics. It does not exist until the run makes it, so most runs pay nothing. */
final class MetricsFile {
    private static final long MOST_FILE_BYTES = 4 << 20;

    private final Assignment run;
    private final Path file;

    /** Either the metrics as one JSON object or why they were not taken, or neither. */
    record Report(String json, String fault) {
        static final Report NONE = new Report("", "");
    }

    MetricsFile(Assignment run, RunResources node) throws IOException {
        this.run = run;
        Task task = run.start().task();
        if (task.migrate() == Migrate.SNAPSHOT) {
            // A restored process keeps its variables, so the path must serve on every node.
            String owner = String.join(
                    "\0",
                    run.job().user(),
                    run.job().spec().folderMark(),
                    run.start().job(),
                    task.id(),
                    Integer.toString(run.start().rank()));
            file = Path.of("/var/tmp", "dandori-metrics-" + Digests.of(owner).substring(0, 24));
        } else {
            file = folderOf(run.account(), node).resolve(run.start().run() + ".json");
        }
    }

    private static synchronized Path folderOf(@Nullable Account account, RunResources node) throws IOException {
        Path folder = node.checkpoints().resolve(account == null ? "metrics" : "metrics-" + account.uid());
        if (!Files.isDirectory(folder)) {
            Disk.setMode(Files.createDirectory(folder), 0700);
            if (account != null) {
                account.give(folder);
            }
        }
        return folder;
    }

    /** Before the process starts. An earlier attempt may have used the same path. */
    void clear() {
        if (run.start().task().migrate() == Migrate.SNAPSHOT && run.start().saved() == null) {
            delete();
        }
    }

    String path() {
        return file.toString();
    }

    /** Of several ranks, only the first reports. */
    Report read() {
        if (run.start().rank() != 0 || !file.toFile().exists()) {
            return Report.NONE;
        }
        try {
            return new Report(TaskMetrics.compact(run.asUser(this::content)), "");
        } catch (JsonProcessingException bad) {
            return fault("it is not JSON: " + Printable.shorten(bad.getOriginalMessage(), 120));
        } catch (IOException unreadable) {
            return fault(Disk.explain(unreadable));
        } catch (InputException bad) {
            return fault(String.valueOf(bad.getMessage()));
        }
    }

    private static Report fault(String why) {
        return new Report("", "what it wrote to $" + TaskVariables.METRICS + " was left out, as " + why);
    }

    private byte[] content() throws IOException {
        // Opening a pipe would wait for ever.
        if (!Files.isRegularFile(file)) {
            throw new InputException("it is not a plain file");
        }
        if (Files.size(file) > MOST_FILE_BYTES) {
            throw TaskMetrics.tooLarge();
        }
        return Files.readAllBytes(file);
    }

    void delete() {
        try {
            if (file.toFile().exists()) {
                run.asUser(() -> {
                    Disk.deleteTree(file);
                    return file;
                });
            }
        } catch (IOException stuck) {
            // The agent empties its folder when it next starts.
        }
    }
}
