package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.cli.InProcess;
import org.dandori.cli.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code node add} does before it connects to anything. */
class NodeAddCommandTest {
    @TempDir
    Path folder;

    @Test
    void aDryRunListsTheHostsAndStartsNothing() throws IOException {
        Files.writeString(folder.resolve("hosts"), "a:4\nb\n");
        Result result = InProcess.run(folder, "node", "add", "c:2222", "--hostfile", "hosts", "--dry-run")
                .succeeded();
        assertThat(result.out().replaceAll(" +", " ").lines())
                .containsExactly("HOST CPUS", "c:2222 all", "a 4", "b all");
        assertThat(folder.resolve(".home")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --dry-run                     | name the hosts
            --dry-run a --max 3           | go with --slurm
            --dry-run a --memory 4        | --memory
            --dry-run a --accept anyone   | none of
            --dry-run --hostfile missing  | no such file
            --slurm --cpus 2              | after --
            --slurm --name a/b            | cannot name a pool
            --slurm -- -N 4               | one node
            """)
    void refusesWhatItCouldNotHonour(String arguments, String complaint) {
        assertThat(InProcess.run(folder, ("node add " + arguments).split(" ", -1))
                        .exited(2)
                        .err())
                .contains(complaint);
        assertThat(folder.resolve(".home")).doesNotExist();
    }
}
