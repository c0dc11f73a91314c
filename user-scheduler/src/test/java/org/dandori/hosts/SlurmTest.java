package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.IntStream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes borrowed from a real Slurm. */
@Tag("system")
class SlurmTest {
    /** Counts, saving when told to, until it has seen two allocations. */
    private static final String COUNTER = """
            trap 'leaving=yes' TERM
            saved=$DANDORI_CHECKPOINT_DIR/count
            n=$(cat "$saved" 2>/dev/null || echo 0)
            first=$n
            while [ -z "$leaving" ]; do
              n=$((n + 1))
              echo "$n $DANDORI_NODE" >>counted
              [ "$first" = 0 ] || exit 0
              sleep 0.2
            done
            echo $n >"$saved"
            exit 85
            """;

    @TempDir
    Path folder;

    @BeforeAll
    static void requireSlurm() {
        Tools.requireRootAnd("slurmctld", "slurmd", "munged", "sbatch");
    }

    @Test
    void aJobOutlastsAnAllocationAndTheLastOneIsGivenBack() throws Exception {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Tools.Held cluster =
                Tools.Held.start("slurm.sh", List.of(folder.resolve("slurm").toString()));
        String configuration = folder.resolve("slurm/slurm.conf").toString();
        try (Lab lab = new Lab(folder)) {
            lab.startManager();
            Account admin = lab.admin()
                    .with("SLURM_CONF", configuration)
                    .with("XDG_DATA_HOME", folder.resolve("data").toString());
            assertThat(admin.run("node", "add", "--slurm", "--", "-p", "long")
                            .exited(2)
                            .err())
                    .containsIgnoringCase("invalid partition");
            admin.run("node add --slurm --max 1 --idle 2s --margin 1m -- -t 10 -c 3 --mem 700M".split(" ", -1))
                    .succeeded();
            assertThat(queue(configuration, "--states=all")).isEmpty();

            lab.write("count.sh", COUNTER);
            String job = admin.submitTable("tasks: [{id: t, run: [sh, count.sh], migrate: checkpoint}]");
            admin.awaitTask(job, "t", "running");
            JsonNode node = admin.run("nodes", "--json").json().get(0);
            assertThat(node.get("cpus").asInt()).isEqualTo(3);
            assertThat(node.get("memory").asLong()).isEqualTo(700L << 20);
            // Brings the end near, rather than waiting for it.
            String allocation = node.get("name").asText().replace("slurm-", "");
            Tools.run("env", "SLURM_CONF=" + configuration, "scontrol", "update", "JobId=" + allocation, "TimeLimit=1");
            admin.awaitJob(job, "done");

            List<String> counted = lab.read("counted").lines().toList();
            assertThat(counted.get(0)).endsWith(node.get("name").asText());
            assertThat(counted)
                    .extracting(line -> line.split(" ", 2)[0])
                    .isEqualTo(IntStream.rangeClosed(1, counted.size())
                            .mapToObj(Integer::toString)
                            .toList());
            assertThat(counted.get(counted.size() - 1))
                    .doesNotEndWith(node.get("name").asText());
            Lab.until(() -> {
                assertThat(queue(configuration, "--states=running,pending")).isEmpty();
                assertThat(admin.run("nodes", "--json").json()).isEmpty();
            });
            assertThat(queue(configuration, "--states=all").lines()).hasSize(2);
        } finally {
            cluster.end();
        }
    }

    /** As under the Debian package: the manager's account has no key, no shared home and nothing to do with Slurm. */
    @Test
    void anAdminWhoIsNotTheManagersAccountGetsAPoolOfTheirOwn() throws Exception {
        try (Network network = new Network();
                Lab lab = new Lab(folder)) {
            Host login = loginHost(network, lab);
            lab.admin()
                    .run(
                            "domain",
                            "start",
                            "--on",
                            "bob@login",
                            "--no-local-node",
                            "-F",
                            network.sshConfig().toString())
                    .succeeded();
            Account ann = lab.addUser("ann", "--admin");
            String add = "node add --slurm login -F " + network.sshConfig();
            String keys = "grep -c dandori-slurm /home/alice/.ssh/authorized_keys || true";

            assertThat(lab.addUser("bo").run(add.split(" ", -1)).exited(3).err())
                    .contains("only admins");
            ann.run((add + " --max 1").split(" ", -1)).succeeded();
            assertThat(ann.run((add + " -- -p long").split(" ", -1)).exited(2).err())
                    .containsIgnoringCase("invalid partition");
            ann.run((add + " --max 1 --idle 10m").split(" ", -1)).succeeded();
            assertThat(login.run(keys)).as("keys after a refusal and a change").isEqualTo("1");
            assertThat(lab.addUser("cy", "--admin")
                            .run(add.split(" ", -1))
                            .exited(3)
                            .err())
                    .contains("is ann's");

            assertThat(ann.run("run", "--", "id -un").succeeded().line()).isEqualTo("alice");
            assertThat(ann.run("nodes", "--json").json().findValuesAsText("inviter"))
                    .containsExactly("ann");
            assertThat(ann.run("audit", "--json").out()).contains("set pool").doesNotContain("PRIVATE KEY");
            lab.admin().run("user", "remove", "ann").succeeded();
            Lab.until(() -> assertThat(login.run(keys)).isEqualTo("0"));
            assertThat(login.run("bash -lc 'squeue --noheader --states=running,pending'"))
                    .isEmpty();

            // On the manager's own machine, with no host named.
            login.run("chmod -R a+rX /home/bob/.local; chmod a+x /home/bob");
            String invite = lab.admin()
                    .run("user", "add", "alice", "--admin")
                    .succeeded()
                    .line();
            String there = "bash -lc 'set -e; for command in \"login %s\" \"node add --slurm --max 1\"; do"
                    + " /home/bob/.local/share/dandori/slots/*/dandori $command; done'";
            login.runAs("alice", there.formatted(invite));
            assertThat(login.run(keys)).isEqualTo("1");
        }
    }

    private static Host loginHost(Network network, Lab lab) throws IOException {
        Host login = network.add("login", "--share", lab.work().toString());
        Files.copy(
                Path.of(System.getProperty("dandori.root"), ".ci/slurm.sh"),
                lab.work().resolve("slurm.sh"));
        login.run("echo export SLURM_CONF=/opt/slurm/slurm.conf >/etc/profile.d/slurm.sh\n" + "(sleep infinity | bash "
                + lab.work() + "/slurm.sh /opt/slurm) >/opt/ready 2>&1 </dev/null &");
        Lab.until(() -> assertThat(login.run("cat /opt/ready")).matches("\\d+"));
        return login;
    }

    private static String queue(String configuration, String states) {
        return Tools.run("env", "SLURM_CONF=" + configuration, "squeue", "--noheader", states);
    }

    @Test
    void throughALoginHostACancelledAllocationIsReportedAndReplaced() throws Exception {
        try (Network network = new Network();
                Lab lab = new Lab(folder)) {
            Host login = loginHost(network, lab);
            Account admin = lab.admin();
            admin.spawn("domain", "start", "--foreground", "--no-local-node", "--listen", network.address() + ":0")
                    .awaitErr("is running");
            admin.run(
                            "node",
                            "add",
                            "--slurm",
                            "login",
                            "--name",
                            "hpc",
                            "-F",
                            network.sshConfig().toString())
                    .succeeded();

            String job = admin.submitTable("tasks: [{id: t, run: 'id -un; [ $DANDORI_ATTEMPT != 1 ] || sleep 600'}]");
            admin.awaitTask(job, "t", "running");
            login.run("bash -lc 'scancel --user=alice'");
            Lab.until(() -> assertThat(admin.run("nodes").err()).contains("ended early (cancelled)"));
            admin.awaitJob(job, "done");
            assertThat(admin.run("logs", job + "/t").line()).isEqualTo("alice");

            admin.run("node", "remove", "hpc").succeeded();
            assertThat(login.run("bash -lc 'squeue --noheader --states=running,pending'"))
                    .isEmpty();
            assertThat(admin.run("nodes", "--json").json()).isEmpty();
        }
    }
}
