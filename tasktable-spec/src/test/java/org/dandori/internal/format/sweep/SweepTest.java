package org.dandori.internal.format.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.internal.format.Tables.argv;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.Tables;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SweepTest {
    @TempDir
    Path folder;

    private Sweep sweep() {
        return new Sweep(folder, Map.of());
    }

    private static List<Task> tasks(Sweep sweep, String line) {
        return sweep.build(ShellWords.split(line)).table().tasks();
    }

    private List<Command> commands(String line) {
        return tasks(sweep(), line).stream().map(Task::run).toList();
    }

    @Test
    void oneCommandIsLeftAlone() {
        assertThat(commands("find . -exec x {} ';'")).containsExactly(argv("find", ".", "-exec", "x", "{}", ";"));
        assertThat(commands("'a | b {#}'")).containsExactly(new Command.Shell("a | b {#}"));
    }

    @Test
    void placeholders() {
        assertThat(commands("x {} {.} {/} {//} {/.} n{#} {2} ::: 'd.e/a b.tar.gz'"))
                .containsExactly(
                        argv("x", "d.e/a b.tar.gz", "d.e/a b.tar", "a b.tar.gz", "d.e", "a b.tar", "n1", "{2}"));
        assertThat(commands("x {2}-{1} {} ::: a b ::: '{1}'"))
                .containsExactly(argv("x", "{1}-a", "a", "{1}"), argv("x", "{1}-b", "b", "{1}"));
        assertThat(commands("x ::: a b :::+ 1 2 ::: z"))
                .containsExactly(argv("x", "a", "1", "z"), argv("x", "b", "2", "z"));
    }

    @Test
    void valuesStayTextInShellCommands() throws IOException, InterruptedException {
        for (String command : List.of("'printf %s {} | cat'", "'printf %s'", "printf %s {} '|' cat")) {
            assertThat(Tables.run(
                            tasks(sweep(), command + " ::: \"it's \\$HOME; *\"").get(0), folder, 0))
                    .isEqualTo("it's $HOME; *");
        }
    }

    @Test
    void valuesFromFilesAndInput() throws IOException {
        Files.writeString(folder.resolve("list"), "a b\n\nc\n");
        Sweep sweep = sweep().standardInput(new ByteArrayInputStream("z\n".getBytes(StandardCharsets.UTF_8)));
        assertThat(tasks(sweep, "x :::: list -"))
                .extracting(Task::run)
                .containsExactly(argv("x", "a b", "z"), argv("x", "c", "z"));
        assertThat(commands(":::: list")).containsExactly(new Command.Shell("a b"), new Command.Shell("c"));
    }

    @Test
    void arraysAndFlags() {
        Sweep sweep = sweep().array("5-6")
                .field("memory", "{}g")
                .field("memory-weight", "2")
                .field("env", "A=x y")
                .field("env", "N={}")
                .field("outputs", "my out.{}");
        assertThat(tasks(sweep, "./go").get(1))
                .isEqualTo(Task.builder("6", argv("./go"))
                        .kind("go")
                        .memory(6L << 30)
                        .memoryWeight(2)
                        .env(Map.of("A", "x y", "N", "6"))
                        .outputs(List.of("my out.6"))
                        .values(Map.of("1", "6"))
                        .build());
    }

    @Test
    void workComesFromFileSizes() throws IOException {
        Files.write(folder.resolve("big"), new byte[2 << 20]);
        Files.write(folder.resolve("small"), new byte[1 << 19]);
        assertThat(tasks(sweep(), "x ::: small big")).extracting(Task::work).containsExactly(0.5, 2.0);
        assertThat(tasks(sweep(), "x ::: small other")).extracting(Task::work).containsOnly(1.0);
        assertThat(tasks(sweep().field("work", "3"), "x ::: big"))
                .extracting(Task::work)
                .containsOnly(3.0);
        assertThatThrownBy(() -> tasks(sweep().field("work", "size"), "x ::: other"))
                .hasMessageContaining("all files");
    }

    @Test
    void faults() {
        assertThatThrownBy(() -> commands("x :::")).hasMessageContaining("nothing follows");
        assertThatThrownBy(() -> commands("")).hasMessageContaining("no command");

        assertThatThrownBy(() -> commands("x {=s/a/b/=} ::: a")).hasMessageContaining("'{=' is not supported");
        assertThatThrownBy(() -> commands("x {= s/a/b/ =} ::: a")).hasMessageContaining("'{=' is not supported");
        assertThatThrownBy(() -> commands("x ::: a b :::+ 1")).hasMessageContaining("2 and 1");
        assertThatThrownBy(() -> commands("x :::: gone")).hasMessage("gone: no such file");
        assertThatThrownBy(() -> tasks(sweep().field("memory", "2"), "x"))
                .hasMessageContainingAll("--memory", "no unit");
        assertThatThrownBy(() -> sweep().array("9-1")).hasMessageContaining("ends before");
    }
}
