package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real Snakemake, on a domain. */
@Tag("system")
class SnakemakeTest {
    private static final String WORKFLOW = """
            rule all:
                input: "total.txt"

            rule count:
                input: "{book}.book"
                output: "{book}.count"
                threads: 16
                resources: mem_mb=500
                shell: "echo $(wc -w <{input}) $DANDORI_CPUS $LAB_KEY >{output}"

            rule total:
                input: expand("{book}.count", book=["a", "b"])
                output: "total.txt"
                shell: "cat {input} >{output}"

            rule broken:
                output: "never.txt"
                shell: "exit 3"

            rule endless:
                output: "late.txt"
                shell: "touch begun; sleep 600"
            """;

    @Test
    void runsAWorkflowReportsAFailureAndCancels(@TempDir Path root) throws Exception {
        try (Lab lab = new Lab(root)) {
            Account admin = lab.admin();
            lab.startManager();
            lab.startNode("n", "--cpus", "4");
            lab.awaitNodes("n");
            lab.write("Snakefile", WORKFLOW);
            lab.write("a.book", "one two three\n");
            lab.write("b.book", "four five\n");

            admin.with("LAB_KEY", "k").spawn("snakemake").finish().succeeded();
            assertThat(lab.read("total.txt")).isEqualTo("3 4 k\n2 4 k\n");
            assertThat(admin.run("jobs", "--all").succeeded().out()).contains("count", "total");

            assertThat(admin.spawn("snakemake", "never.txt").finish().exited(1).err())
                    .contains("Error in rule broken");

            Spawned endless = admin.spawn("snakemake", "late.txt");
            Lab.until(() -> assertThat(lab.work().resolve("begun")).exists());
            endless.signal("TERM");
            admin.awaitJob("5", "cancelled");
            endless.finish().exited(143);
        }
    }
}
