package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** samples/variants, with the real bwa, samtools and bcftools: in place, and on two nodes that lack the folder. */
@Tag("system")
class VariantsSampleTest {
    private static final Path SAMPLE = Path.of(System.getProperty("dandori.root"), "samples", "variants");

    @Test
    void theCallsAreThePlantedOnesBothWays(@TempDir Path root) throws IOException {
        Tools.requireRootAnd("bwa", "samtools", "bcftools", "python3", "unshare");
        try (Lab lab = new Lab(root)) {
            Path unseen = Files.createDirectory(lab.work().resolve("unseen"));
            lab.startManager();
            for (String node : List.of("a", "b")) {
                String invite = lab.admin().run("node", "invite").succeeded().line();
                lab.account(node)
                        .spawnUnder(
                                List.of(
                                        "unshare",
                                        "-m",
                                        "sh",
                                        "-c",
                                        "mount -t tmpfs none \"$0\" && exec \"$@\"",
                                        unseen.toString()),
                                "agent",
                                "--join",
                                invite,
                                "--name",
                                node,
                                "--dedicated",
                                "--cpus",
                                "1",
                                "--speed",
                                "1");
            }
            lab.awaitNodes("a", "b");
            assertThat(exercise(lab.admin(), unseen.resolve("variants")))
                    .isEqualTo(exercise(lab.admin(), lab.work().resolve("variants")));
        }
    }

    /** Does what the sample's README says, and returns the calls. */
    private static String exercise(Account user, Path folder) throws IOException {
        Tools.run(
                "sh",
                "-c",
                "mkdir \"$1\" && cd \"$1\" && cp \"$0/table.yaml\" . && \"$0/simulate.py\"",
                SAMPLE.toString(),
                folder.toString());
        String table = folder.resolve("table.yaml").toString();
        user.run("run", table).succeeded();
        assertThat(folder.resolve("out/verdict.txt")).hasContent("All 28 planted variants were called, and no other.");
        String calls = Files.readString(folder.resolve("out/calls.vcf"));
        assertThat(calls.lines().filter(line -> line.startsWith("chr1\t"))).hasSize(28);
        assertThat(folder.resolve("out/aligned/ann.bam")).as("a temporary").doesNotExist();

        assertThat(user.run("run", table, "--json").succeeded().json().get("tasks"))
                .hasSize(10)
                .allMatch(task -> task.get("reused").asBoolean());

        Path reads = folder.resolve("data/ben_1.fq.gz");
        Files.write(reads, Arrays.copyOf(Files.readAllBytes(reads), 20_000));
        Result corrupt = user.run("run", table).exited(1);
        assertThat(corrupt.err()).contains("align-ben failed", "[gzclose] buffer error");
        assertThat(folder.resolve("out/calls.vcf")).hasContent(calls);
        return calls;
    }
}
