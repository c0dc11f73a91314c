package org.dandori.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeclarationsTest {
    @TempDir
    Path folder;

    @BeforeEach
    void fill() throws IOException {
        for (String name : List.of("data.txt", "two words.txt", "job.py", "sub/inner.txt", "tool", "hello")) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.writeString(folder.resolve(name), name);
        }
        Disk.setMode(folder.resolve("tool"), 0755);
    }

    private static Task.Builder task(String id, String command) {
        return Task.builder(id, new Command.Shell(command));
    }

    private Declarations declare(Task.Builder... tasks) throws IOException {
        return new Declarations(
                folder,
                Map.of("PATH", "/usr/bin:/bin"),
                Stream.of(tasks).map(Task.Builder::build).toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cat data.txt",
                "wc < ./data.txt",
                "cat 'two words.txt'",
                "cat two\\ words.txt",
                "sort --files0-from=data.txt",
                "cat *.txt",
                "ls sub",
                "cd sub && cat inner.txt",
                "echo $(cat data.txt)",
                "sh -c 'true; cat data.txt'",
                "python3 -c \"open('data.txt')\"",
                "echo more >> data.txt",
                "dd if=data.txt",
                "find ."
            })
    void aCommandThatNamesAnUndeclaredFileStays(String command) throws IOException {
        assertThat(declare(task("t", command)).staying()).containsOnlyKeys("t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo hello",
                "echo new > data.txt",
                "cat absent.txt",
                "sleep 1 # data.txt",
                "cat /etc/hostname 2>&1",
                "cat $FILE",
                "date > hello; cat hello",
                "./tool",
                "python3 job.py"
            })
    void otherCommandsMayGoAnywhere(String command) throws IOException {
        assertThat(declare(task("t", command)).staying()).isEmpty();
    }

    @Test
    void declaredFilesHoldNoTaskBackHoweverTheyAreSpelt() throws IOException {
        Declarations declared = declare(
                task("t", "cat data.txt sub/inner.txt *.py").inputs(List.of(folder + "/data.txt", "./sub/", "*.py")));
        assertThat(declared.staying()).isEmpty();
        assertThat(declared.tasks().get(0).inputs()).containsExactly("data.txt", "sub", "*.py");
    }

    @Test
    void whatCannotBeReachedFromAPrivateFolderKeepsATaskBack() throws IOException {
        Declarations declared = declare(
                task("absolute", "cat " + folder + "/data.txt").inputs(List.of("data.txt")),
                task("above", "true").inputs(List.of("../x")),
                task("outside", "true").outputs(List.of("/tmp/x")),
                task("system", "true").inputs(List.of("/etc/hostname")));
        assertThat(declared.staying()).containsOnlyKeys("absolute", "above", "outside");
    }

    @Test
    void programsInTheFolderAndOutputsOfEarlierTasksBecomeInputs() throws IOException {
        Declarations declared = declare(
                task("a", "timeout 5 python3 job.py | nice -n 1 ./tool > a.out").outputs(List.of("a.out")),
                task("b", "cat *.out").after(List.of("a")));
        assertThat(declared.tasks()).map(Task::inputs).containsExactly(List.of("job.py", "tool"), List.of("a.out"));
        assertThat(declared.staying()).isEmpty();
    }

    @Test
    void tasksThatPassAnUndeclaredFileBothStay() throws IOException {
        assertThat(declare(
                                task("a", "date > note"),
                                task("b", "cat note").after(List.of("a")),
                                task("c", "date > other"))
                        .staying())
                .containsOnlyKeys("a", "b");
    }
}
