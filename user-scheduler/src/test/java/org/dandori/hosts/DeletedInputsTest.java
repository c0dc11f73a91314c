package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that one node made in the job's folder is deleted before another reads it. */
@Tag("system")
class DeletedInputsTest {
    private static final String TABLE = """
            files: {mid: {temporary: %s}}
            tasks:
            - {id: make, run: echo made > mid, outputs: [mid], requires: {node: maker}}
            - {id: clean, run: rm $(echo dim | rev), after: make}
            - {id: use, run: cp mid out, inputs: [mid], outputs: [out], after: clean, requires: {node: reader}, folder: %s}
            """;

    /** A file that is only late on a network file system would be awaited for a minute. */
    @Timeout(55)
    @ParameterizedTest
    @ValueSource(strings = {"shared", "private"})
    void itIsMadeAgainIfTemporaryAndElseMissedWithoutAWait(String folder, @TempDir Path root) throws IOException {
        try (Lab lab = new Lab(root)) {
            lab.startManager();
            lab.startNode("maker", "--cpus", "1", "--speed", "1");
            lab.startNode("reader", "--cpus", "1", "--speed", "1");
            lab.awaitNodes("maker", "reader");
            Account user = lab.admin();

            user.run("run", lab.write("t.yaml", TABLE.formatted(true, folder)).toString())
                    .succeeded();
            assertThat(lab.work().resolve("out")).hasContent("made");

            Result lasting = user.run(
                    "run",
                    "--force",
                    lab.write("t.yaml", TABLE.formatted(false, folder)).toString());
            assertThat(lasting.exited(1).err()).contains("the input 'mid' was deleted from the job's folder");
        }
    }
}
