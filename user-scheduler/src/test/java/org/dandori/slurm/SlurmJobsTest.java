package org.dandori.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.cli.Window;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Slurm's jobs do here that a comparison with Slurm cannot show. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SlurmJobsTest {
    private SlurmLab domain;
    private Lab lab;
    private Account user;

    @BeforeAll
    void open(@TempDir Path root) throws IOException {
        domain = new SlurmLab(root);
        lab = domain.lab;
        user = domain.user;
    }

    @AfterAll
    void close() throws IOException {
        domain.close();
    }

    private void awaitText(String file, String text) {
        Lab.until(() -> assertThat(lab.read(file)).contains(text));
    }

    @Test
    void anotherSitesOptionsWarnOnceAndAGroupIsAPartition() {
        Result foreign = user.run("sbatch -W -p gpu-long -A lab7 --qos=high --mail-type=END --wrap true".split(" "));
        assertThat(foreign.succeeded().out()).matches("Submitted batch job \\d+\n");
        assertThat(foreign.err()).hasLineCount(1).contains("gpu-long", "lab7", "--qos", "--mail-type");

        user.run("node", "set", "n2", "--group", "big").succeeded();
        Result own = user.run("sbatch -W --parsable -p big --array=1-3 --wrap true".split(" "));
        assertThat(own.succeeded().err()).isEmpty();
        assertThat(domain.account(own.line(), "NodeList").lines()).containsExactly("n2", "n2", "n2");

        assertThat(user.run("sbatch", "--container=/image", "--wrap", "true")
                        .exited(1)
                        .err())
                .contains("--container");
    }

    @Test
    void theLinksHandOverToTheRealSlurmAndReplaceNothingElse() throws Exception {
        Path real = lab.write("real/sbatch", "#!/bin/sh\necho the real one\n");
        assertThat(real.toFile().setExecutable(true)).isTrue();
        Account pool = user.with("PATH", domain.links + ":" + real.getParent() + ":/usr/bin")
                .with("DANDORI_REAL_SLURM", "1");

        assertThat(SlurmLab.run(lab.work().resolve("pool"), pool.environment(), "sbatch")
                        .line())
                .isEqualTo("the real one");
        user.run("slurm", "link", "real").exited(2);
        assertThat(real).content().contains("the real one");
    }

    @Test
    void usersNeitherSeeNorCancelEachOthersJobs() {
        String job = domain.sbatch("--hold", "true");
        Account other = lab.addUser("other");

        assertThat(other.run("squeue", "-h").succeeded().out()).isEmpty();
        other.run("scancel", job).succeeded();
        other.run("scontrol", "release", job).exited(1);
        other.run("srun", "--jobid=" + job, "true").exited(1);
        assertThat(domain.account(job, "State")).isEqualTo("PENDING");
        assertThat(user.run("why", job).out()).contains("scontrol release " + job);
        user.run("scancel", job).succeeded();
    }

    @Test
    void aProgramKilledForMemoryFailsItsJobThoughTheScriptGoesOn() {
        String job = domain.sbatch("--mem=50M -o memory", "head -c 900M /dev/zero | tail -n 1 | sleep 5; true");
        String next = domain.sbatch("--kill-on-invalid-dep=yes -d afterok:" + job, "true");

        domain.await(job, "OUT_OF_MEMORY");
        domain.await(next, "CANCELLED");
        awaitText("memory", "DUE TO MEMORY LIMIT");
    }

    @Test
    void aWarningComesBeforeTheTimeLimit() {
        String job = domain.sbatch("-t 1 --signal=B:USR1@57", "trap 'exit 42' USR1; sleep 600 & wait");

        domain.await(job, "FAILED");
        assertThat(domain.account(job, "ExitCode")).isEqualTo("42:0");
    }

    @Test
    void aJobIsFrozenForItsNodesOwnerAndThenRequeuedElsewhereUnderItsId() throws IOException {
        String script = "echo $SLURM_JOB_ID $SLURMD_NODENAME; [ -n \"$SLURM_RESTART_COUNT\" ] || sleep 600";
        String job = domain.sbatch("-o owner --open-mode=append", script);
        awaitText("owner", "\n");
        String first = domain.account(job, "NodeList");
        // With somewhere to go, it would be frozen for only a moment.
        String other = first.equals("n1") ? "n2" : "n1";
        user.run("node", "pause", other).succeeded();
        try {
            lab.account("node-" + first).run("node", "pause", "2h").succeeded();
            Lab.until(() -> assertThat(
                            user.run("squeue", "-h", "-j", job, "-o", "%t %r").line())
                    .isEqualTo("R Frozen"));
            user.run("node", "resume", other).succeeded();
            domain.await(job, "COMPLETED");
        } finally {
            lab.account("node-" + first).run("node", "resume").succeeded();
            user.run("node", "resume", other).succeeded();
        }
        assertThat(lab.read("owner").lines().filter(line -> line.startsWith(job)))
                .containsExactlyInAnyOrder(job + " n1", job + " n2");
    }

    @Test
    void stepsAndDependenciesOutlastTheManager() throws Exception {
        String task = "touch began-$SLURM_PROCID; until [ -e back ]; do sleep 0.1; done; echo rank $SLURM_PROCID";
        String job = domain.sbatch("-N2 -o restart", "srun sh -c '" + task + "' | sort");
        String next = domain.sbatch("-o restart-next -d afterok:" + job, "cat restart");
        Lab.until(() -> assertThat(lab.work().resolve("began-1")).exists());

        domain.manager.kill();
        lab.write("back", "");
        domain.manager = lab.startManager();

        domain.await(next, "COMPLETED");
        assertThat(lab.read("restart-next")).isEqualTo("rank 0\nrank 1\n");
        lab.awaitNodes("n1", "n2");
    }

    @Test
    void theNodesOfAnSrunThatIsEndedAreGivenBack() throws Exception {
        Spawned srun = user.spawn("srun", "-N2", "sh", "-c", "echo $SLURM_JOB_ID; exec sleep 600");
        Lab.until(() -> assertThat(srun.out()).hasLineCount(2));

        srun.signal("TERM");

        String job = srun.finish().exited(143).out().lines().findFirst().orElseThrow();
        Lab.until(() -> assertThat(user.run("squeue", "-h", "-j", job).out()).isEmpty());
    }

    @Test
    void srunGivesATerminal() throws Exception {
        Window window = new Window(lab);
        try {
            window.start("bash --norc");
            window.type("dandori srun --pty -w n2 bash --norc; echo status $?", "Enter");
            window.type("echo $SLURMD_NODENAME $(stty size); exit 3", "Enter");
            Lab.until(() -> assertThat(window.screen()).contains("n2 50 120\n", "status 3\n"));

            window.type("dandori salloc -w n1 srun --pty bash --norc; echo status $?", "Enter");
            window.type("echo $SLURMD_NODENAME $(stty size); exit 4", "Enter");
            Lab.until(() -> assertThat(window.screen()).contains("n1 50 120\n", "status 4\n"));
        } finally {
            window.tmux("kill-server");
        }
    }

    /**
     * The last two are installed by .ci/setup/mpi.sh. CI has a real srun beside the first, so the third line asks for the
     * way that Open MPI takes on other machines.
     */
    @ParameterizedTest
    @ValueSource(strings = {"/usr", "/opt/dandori-openmpi5", "/opt/dandori-mpich"})
    void anMpiProgramRunsAsOneOnAllNodesOrFails(String prefix) throws IOException {
        Tools.requireRootAnd(prefix + "/bin/mpicc");
        String name = "sum-" + Path.of(prefix).getFileName();
        Path program = lab.work().resolve(name);
        Files.copy(SlurmLab.RESOURCES.resolve("sum.c"), Path.of(program + ".c"));
        Tools.run("env", "OMPI_CC=gcc", "MPICH_CC=gcc", prefix + "/bin/mpicc", program + ".c", "-o", program + "");

        String job = domain.sbatch(
                "-N2 --ntasks-per-node=2 -o " + name + ".out", """
                PATH=%s:%s/bin:$PATH
                mpirun ./%3$s | sort | xargs
                %2$s/bin/mpirun ./%3$s | sort | xargs
                OMPI_MCA_plm=slurm PRTE_MCA_plm=slurm mpirun ./%3$s | sort | xargs
                srun ./%3$s | sort | xargs
                srun sh -c 'true; ./%3$s' 2>/dev/null || echo refused
                """.formatted("$DANDORI_SLURM_TOOLS", prefix, name));

        domain.await(job, "COMPLETED");
        assertThat(SlurmLab.withoutMpiNoise(lab.read(name + ".out")))
                .startsWith("n1:4 n1:4 n2:4 n2:4\n".repeat(4))
                .endsWith("refused\n");
    }
}
