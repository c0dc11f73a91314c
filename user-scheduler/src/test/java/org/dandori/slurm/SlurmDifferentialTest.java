package org.dandori.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.dandori.cli.Result;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same scripts and queries for a real Slurm and for Dandori. Only ids and the folder may differ in what they print. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SlurmDifferentialTest {
    private Path root;
    private Tools.Held slurm;
    private SlurmLab domain;

    @BeforeAll
    void open(@TempDir Path folder) throws IOException {
        Tools.requireRootAnd("slurmctld", "slurmd", "slurmdbd", "mariadbd", "munged", "nsenter");
        root = folder.toRealPath();
        Tools.run("chmod", "755", root.toString());
        slurm = Tools.Held.start("slurm.sh", List.of(root.resolve("twin").toString(), "twin"));
        domain = new SlurmLab(root);
        // From here on the ids of both are 7001 and up, and so equally wide.
        domain.user
                .run("scancel", domain.sbatch("--hold --array=1-7000 -J unlisted", "true"))
                .succeeded();
    }

    @AfterAll
    void close() throws IOException {
        if (slurm != null) {
            slurm.end();
        }
        if (domain != null) {
            domain.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"scripts", "refusals", "arrays", "steps", "signals", "formats"})
    void bothPrintTheSame(String name) throws Exception {
        String script = ". '%1$s/prelude.sh'; . '%1$s/cases/%2$s.sh'".formatted(SlurmLab.RESOURCES, name);
        Path theirs = root.resolve("real").resolve(name);
        Path ours = root.resolve("ours").resolve(name);
        Map<String, String> variables =
                Map.of("PATH", "/usr/bin:/bin", "LC_ALL", "C.UTF-8", "SLURM_CONF", root + "/twin/slurm.conf");
        String inside = "--target=" + slurm.process().pid();
        FutureTask<Result> real = new FutureTask<>(
                () -> SlurmLab.run(theirs, variables, "nsenter", inside, "--net", "--uts", "bash", "-c", script));
        new Thread(real).start();

        String printed = comparable(SlurmLab.run(ours, domain.user.environment(), "bash", "-c", script), ours);

        assertThat(printed).doesNotContain("gave up").contains("status 0");
        assertThat(printed).isEqualTo(comparable(real.get(), theirs));
    }

    private static String comparable(Result result, Path folder) {
        // Slurm may still be clearing up one step when the next is asked for.
        return result.out()
                .replaceAll("srun: (Job \\d+ step creation (temporarily|still) disabled|Step created for job).*\n", "")
                .replace(folder.toString(), "FOLDER")
                .replaceAll("(?<!\\d)7\\d{3}(?!\\d)", "JOB#");
    }
}
