package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.dandori.releases.FirstRelease;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A manager's machine is lost while tasks run, and a backup is restored on another. */
@Tag("system")
class DomainRestoreTest {
    private Department department;
    private Lab lab;

    @BeforeEach
    void needs() {
        Tools.requireRootAnd("sshd");
    }

    @AfterEach
    void close() throws IOException {
        if (department != null) {
            // The lab looks for background processes only under this machine's name.
            lab.account("spare").with("DANDORI_HOST", "spare").background().forEach(ProcessHandle::destroyForcibly);
            department.close();
        }
    }

    private Account on(Host host) {
        return lab.account(host.name()).with("DANDORI_HOST", host.name());
    }

    private Spawned restore(Host host) throws IOException {
        return on(host).spawnUnder(host.enterNetwork(), department.withSsh("domain", "restore", "backups"));
    }

    @Test
    void oneRestoreBringsBackSshNodesAndTheOldManagerGivesWay(@TempDir Path folder) throws Exception {
        department = new Department(folder, "--no-local-node", "--lease", "20s");
        lab = department.lab;
        Account ada = department.ada;
        department.host("direct", "nodes");
        department.host("behind", "nodes").run("ip rule add dport 7470 prohibit");
        Host spare = department.network.add("spare");
        Host third = department.network.add("third");
        ada.run(department.withSsh("node", "add", "direct", "behind", "--dedicated"))
                .succeeded();
        lab.account("manual").spawn(department.joining("manual"));
        Spawned forgotten = lab.account("forgotten").spawn(department.joining("forgotten"));
        department.awaitNodes("manual", "forgotten");
        List<String> nodes = List.of("direct", "behind", "manual");
        List<String> jobs =
                nodes.stream().map(node -> department.occupy(ada, node)).toList();
        ada.run("domain", "set", "--backup-to", "backups").succeeded();
        assertThat(restore(spare).finish().exited(3).err())
                .contains("manager is running at " + department.old.address());

        department.old.connect(false);
        department.manager.kill();

        // The command is killed as it unpacks, and again with the manager that it has just started.
        Path state = on(spare).home().local();
        Spawned cut = restore(spare);
        Lab.until(() -> assertThat(state.resolve("manager.restoring/store.db")).exists());
        cut.kill();
        cut = restore(spare);
        cut.awaitErr("The domain is running");
        cut.kill();
        on(spare).background().forEach(ProcessHandle::destroyForcibly);
        Lab.until(() -> assertThat(on(spare).background()).isEmpty());

        String follow = "dandori domain follow " + spare.address() + ":7470";
        assertThat(restore(spare).finish().succeeded().err())
                .contains("runs no tasks on this machine", "2 of 4 up; not forgotten, manual", follow);
        for (Account account : List.of(ada, lab.account("manual"))) {
            account.run("domain", "follow", spare.address()).succeeded();
        }
        for (String node : nodes) {
            Lab.until(() -> assertThat(department.starts(node)).isEqualTo(2));
        }
        assertThat(Department.nodesUp(ada)).containsExactlyInAnyOrderElementsOf(nodes);
        assertThat(restore(third).finish().exited(3).err()).contains("manager is running at " + spare.address());

        // The old machine comes back. It cannot see the folder of backups, and one node still dials it.
        Files.move(lab.work().resolve("backups"), lab.work().resolve("elsewhere"));
        department.old.connect(true);
        department.startManager();
        forgotten.awaitErr("the manager is now on spare");
        department.awaitNodes("forgotten");
        assertThat(Department.managersHost(department.founder)).isEqualTo("spare");
        lab.write("go", "");
        jobs.forEach(job -> ada.run("wait", job).succeeded());
        for (String node : nodes) {
            assertThat(department.starts(node)).isEqualTo(2);
        }
        assertThat(ada.run("audit").succeeded().out()).containsPattern("restore +.*on.spare");
    }

    @Test
    void aBackupOfTheFirstReleaseRestoresWithItsNodesAndSettings(@TempDir Path folder) throws Exception {
        String release = FirstRelease.classPath();
        try (Network network = new Network();
                Lab released = new Lab(folder)) {
            lab = released;
            Host old = network.add("old");
            Host spare = network.add("spare");
            network.add("ws", "--share", lab.work().toString());
            String config = network.sshConfig().toString();
            Account admin = lab.admin();
            Spawned manager = admin.spawnFrom(
                    old.enterNetwork(),
                    release,
                    "domain",
                    "start",
                    "--foreground",
                    "--no-local-node",
                    "--listen",
                    ":7470");
            manager.awaitErr("is running");
            admin.spawnFrom(release, "node", "add", "ws", "--dedicated", "-F", config)
                    .finish()
                    .succeeded();
            String job = admin.submit("--", "until [ -e go ]; do sleep 0.5; done; uname -n");
            admin.awaitJob(job, "running");
            admin.run("domain", "backup", "lab.zip").succeeded();
            manager.kill();
            old.switchOff();

            assertThat(on(spare)
                            .spawnUnder(spare.enterNetwork(), "domain", "restore", "lab.zip", "-F", config)
                            .finish()
                            .succeeded()
                            .err())
                    .contains("runs no tasks on this machine", "1 of 1 up");
            lab.write("go", "");
            on(spare).run("wait", job).succeeded();
            assertThat(on(spare).run("logs", job).succeeded().line()).isEqualTo("ws");

            // A service takes the place of the manager that the restore has started.
            on(spare)
                    .spawnUnder(spare.enterNetwork(), "domain", "start", "--foreground")
                    .awaitErr("is running");
            assertThat(on(spare).run("nodes", "--json").json().findValuesAsText("name"))
                    .containsExactly("ws");
        }
    }
}
