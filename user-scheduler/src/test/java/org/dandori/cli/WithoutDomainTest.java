package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands that must not start anything. */
class WithoutDomainTest {
    @TempDir
    Path folder;

    @AfterEach
    void nothingWasStarted() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files.filter(file -> file.toString().endsWith("domain.log")))
                    .isEmpty();
        }
    }

    @Test
    void checkShowsTheFinalCommands() {
        assertThat(InProcess.run(folder, "check", "--cpus", "2", "--", "convert", "{}", "{.}.png", ":::", "a b.jpg")
                        .succeeded()
                        .out())
                .contains("convert 'a b.jpg' 'a b.png'", "2 CPUs");
    }

    @Test
    void whatCheckPrintsAsJsonIsTheSameTable() throws IOException {
        Result first = InProcess.run(
                        folder,
                        "check",
                        "--json",
                        "--array",
                        "1-3",
                        "--memory-weight",
                        "2",
                        "--exclusive",
                        "--env",
                        "A=1",
                        "--env",
                        "B=2",
                        "--",
                        "echo")
                .succeeded();
        assertThat(first.json().at("/tasks/2/env").toString()).isEqualTo("{\"A\":\"1\",\"B\":\"2\"}");
        assertThat(first.json().at("/tasks/2/exclusive").asBoolean()).isTrue();
        Files.writeString(folder.resolve("again.json"), first.out());
        assertThat(InProcess.run(folder, "check", "again.json", "--json")
                        .succeeded()
                        .json())
                .isEqualTo(first.json());
    }

    @Test
    void aBadTableNamesItsLine() throws IOException {
        Files.writeString(folder.resolve("t.yaml"), "tasks:\n  - run: a\n    memroy: 2G\n");
        assertThat(InProcess.run(folder, "run", "t.yaml").exited(2).err()).contains("t.yaml, line 3", "'memory'");
    }

    @Test
    void aFieldOptionIsRefusedWithATableRatherThanIgnored() throws IOException {
        Files.writeString(folder.resolve("t.yaml"), "tasks: [{run: a}]");
        assertThat(InProcess.run(folder, "run", "t.yaml", "--cpus", "2")
                        .exited(2)
                        .err())
                .contains("defaults");
        assertThat(InProcess.run(folder, "run", "echo", "hi").exited(2).err()).contains("-- echo hi");
        assertThat(InProcess.run(folder, "run", "--memory", "2", "--", "true")
                        .exited(2)
                        .err())
                .contains("no unit");
    }

    @Test
    void completionOffersCommandsOptionsAndValues() {
        assertThat(complete("su")).containsExactly("submit", "suspend");
        assertThat(complete("node", "dr")).containsExactly("drain");
        assertThat(complete("run", "--mem")).containsExactlyInAnyOrder("--memory", "--memory-max", "--memory-weight");
        assertThat(complete("run", "--policy", "fi")).containsExactly("fifo");
        assertThat(complete("run", "")).isEmpty();
        assertThat(complete("cancel", "")).isEmpty();
    }

    @Test
    void stoppingNothingSucceeds() {
        assertThat(InProcess.run(folder, "stop").succeeded().err()).contains("Nothing");
    }

    private List<String> complete(String... words) {
        String[] arguments =
                Stream.concat(Stream.of("complete", "--"), Stream.of(words)).toArray(String[]::new);
        return InProcess.run(folder, arguments).succeeded().out().lines().toList();
    }
}
