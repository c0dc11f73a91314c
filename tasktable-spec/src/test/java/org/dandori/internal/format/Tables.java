package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.text.InputException;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** What the readers' tests share. */
public final class Tables {
    public static final TableReader READER = new TableReader(Path.of("/no/such/folder"), Map.of("TOKEN", "secret"));

    private Tables() {}

    public static List<Task> yaml(String text) {
        return READER.parse(text, "t.yaml").table().tasks();
    }

    public static List<String> ids(List<Task> tasks) {
        return tasks.stream().map(Task::id).toList();
    }

    /** As a table can state them. */
    public static List<Task> withoutValues(List<Task> tasks) {
        return tasks.stream()
                .map(task -> task.toBuilder().values(Map.of()).build())
                .toList();
    }

    public static Command argv(String... words) {
        return new Command.Argv(List.of(words));
    }

    public static void refused(String file, String text, String... parts) {
        assertThatThrownBy(() -> READER.parse(text, file), "%s", text)
                .isInstanceOf(InputException.class)
                .hasMessageStartingWith(file)
                .hasMessageContainingAll(parts);
    }

    static String json(TaskTable table) {
        try {
            StringWriter text = new StringWriter();
            TableWriter.write(table, text);
            return text.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a task's command as its first attempt, checks the exit status, and returns what it printed. */
    public static String run(Task task, Path folder, int status) throws IOException, InterruptedException {
        List<String> words = task.run() instanceof Command.Shell shell
                ? List.of(task.shell(), "-c", shell.text())
                : ((Command.Argv) task.run()).words();
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(folder.resolve(task.dir()).toFile())
                .redirectErrorStream(true);
        builder.environment().putAll(task.env());
        builder.environment().put("DANDORI_ATTEMPT", "1");
        Process process = builder.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as("%s printed %s", words, output).isEqualTo(status);
        return output;
    }
}
