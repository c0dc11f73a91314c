package org.dandori.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.hosts.Network;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hosts with networks and files of their own, which have no key for each other. */
@Tag("system")
class SlurmAcrossHostsTest {
    @Test
    void stepsAndMpiSpanTheHostsThatShareTheFolderUnderTheUsersAccount(@TempDir Path root) throws Exception {
        Tools.requireRootAnd("mpirun", "mpicc", "sudo");
        try (Network network = new Network();
                Lab lab = new Lab(root)) {
            String work = lab.work().toString();
            network.add("one", "--share", work);
            network.add("two", "--share", work);
            network.add("apart");
            Tools.run("chmod", "a+rwx", work);
            Tools.run("mpicc", SlurmLab.RESOURCES + "/sum.c", "-o", work + "/sum");
            Account user = lab.admin();
            user.spawn("domain", "start", "--foreground", "--no-local-node").awaitErr("is running");
            user.run("user", "set", System.getProperty("user.name"), "--account", "alice")
                    .succeeded();
            String config = network.sshConfig().toString();
            user.run("node", "add", "--dedicated", "--cpus", "2", "-F", config, "--sudo", "one", "two", "apart")
                    .succeeded();

            String script = """
                    echo once
                    srun -l sh -c 'echo $(uname -n) $(id -un)' | sort | xargs
                    srun ./sum | sort | xargs
                    mpirun ./sum | sort | xargs
                    """;
            user.run("sbatch", "--wait", "-N2", "--ntasks-per-node=2", "-o", "log", "--wrap", script)
                    .succeeded();
            assertThat(SlurmLab.withoutMpiNoise(lab.read("log"))).isEqualTo("""
                    once
                    0: one alice 1: one alice 2: two alice 3: two alice
                    one:4 one:4 two:4 two:4
                    one:4 one:4 two:4 two:4
                    """);

            assertThat(user.run("srun", "-w", "apart", "true").exited(1).err()).contains("folder");
        }
    }
}
