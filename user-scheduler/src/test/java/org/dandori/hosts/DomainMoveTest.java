package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.releases.FirstRelease;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Moves of a working domain over real SSH. */
@Tag("system")
class DomainMoveTest {
    private static final String STATE = "/home/alice/.dandori/hosts/new/";

    /** Stands in for Java on the new machine, and waits before whichever step a file in /tmp names. */
    private static final String GATED_JAVA = """
            #!/bin/sh
            for step in bulk rest start; do
              case " $* " in *" $step "*) touch /tmp/at-$step; while [ -e /tmp/hold-$step ]; do sleep 0.1; done ;; esac
            done
            exec %s/bin/java -XX:TieredStopAtLevel=1 "$@"
            """.formatted(System.getProperty("java.home"));

    private Department department;
    private Lab lab;
    private Account ada;
    private Host target;

    private void open(Path folder, String... options) throws IOException {
        Tools.requireRootAnd("cron");
        department = new Department(folder, options);
        lab = department.lab;
        ada = department.ada;
        target = department.network.add("new", "--cron");
        target.runAs(
                "alice",
                "mkdir bin; cat >bin/java <<'END'\n" + GATED_JAVA + "END\nchmod +x bin/java\n"
                        + "echo 'export JAVA_HOME=$HOME' >.bashrc");
    }

    @AfterEach
    void close() throws IOException {
        if (department != null) {
            department.close();
        }
    }

    private void assertRanOnce(Account user, String job) {
        assertThat(user.run("wait", job, "--json")
                        .succeeded()
                        .json()
                        .findValue("attemptCount")
                        .asInt())
                .isEqualTo(1);
        assertThat(user.run("logs", job + "/t").succeeded().out()).isEqualTo("before\nafter\n");
    }

    @Test
    void tasksGoOnAndEveryoneFollows(@TempDir Path folder) throws Exception {
        open(folder);
        String release = FirstRelease.classPath();
        department.host("behind", "nodes").run("ip rule add dport 7470 prohibit");
        assertThat(ada.run(department.withSsh("node", "add", "behind", "--dedicated", "--json"))
                        .succeeded()
                        .json()
                        .findValuesAsText("tunnel"))
                .containsExactly("true");
        Spawned released = lab.account("released").spawnFrom(release, department.joining("released"));
        String[] joining = department.joining("off");
        Spawned off = lab.account("off").spawn(joining);
        department.awaitNodes("released", "off");
        off.kill();
        Account bo = lab.account("bo");
        bo.run("login", ada.run("user", "add", "bo").succeeded().line()).succeeded();
        assertThat(bo.run(department.withSsh("domain", "move", "new")).exited(3).err())
                .contains("only admins");
        String own = department.occupy(department.founder, "old");
        List<String> jobs = List.of(department.occupy(ada, "behind"), department.occupy(ada, "released"));

        Result moved = ada.run(department.withSsh("domain", "move", "new")).succeeded();
        assertThat(moved.err()).contains("has moved to new", "4 of 5 up; not off", "first release on released");
        assertThat(Department.managersHost(department.founder)).isEqualTo("new");
        lab.write("go", "");
        assertRanOnce(department.founder, own);
        jobs.forEach(job -> assertRanOnce(ada, job));
        assertThat(ada.run("audit").succeeded().out()).containsPattern("ada +move +.*from.old");

        // Those that were away learn the address through the old machine, and then do without it.
        Spawned back = lab.account("off").spawn("agent");
        back.awaitErr("the manager is now on new");
        assertThat(Department.managersHost(bo)).isEqualTo("new");
        department.manager.kill();
        target.reboot();
        // As a service does, it shows the old invite again.
        back.kill();
        lab.account("off").spawn(joining);
        assertThat(department.founder.run("domain", "start").exited(3).err()).contains("has been replaced");
        assertThat(department.founder.run("domain", "stop").succeeded().err()).contains("Stopped forwarding");
        Lab.until(() -> assertThat(Department.nodesUp(bo)).containsExactlyInAnyOrder("new", "off", "behind"));
        assertThat(released.err()).contains("lost the manager");
    }

    @Test
    void aPrivateDomainLeavesItsLaptop(@TempDir Path folder) throws Exception {
        try (Network network = new Network();
                Lab laptop = new Lab(folder)) {
            network.add("server");
            Account me = laptop.admin();
            String job = me.submitTable(
                    "tasks: [{id: t, run: 'echo before; until [ -e go ]; do sleep 0.5; done; echo after'}]");
            me.awaitJob(job, "running");
            Spawned follower = me.spawn("wait", job);
            String config = network.sshConfig().toString();

            assertThat(me.run("domain", "move", "server", "-F", config, "--listen", "192.0.2.1:7470")
                            .exited(3)
                            .err())
                    .contains("cannot listen on 192.0.2.1:7470");
            me.run("domain", "move", "server", "-F", config).succeeded();
            assertThat(Department.managersHost(me)).isEqualTo("server");
            laptop.write("go", "");
            follower.finish().succeeded();
            assertRanOnce(me, job);
        }
    }

    @Test
    void aKillAtAnyStepLosesNothing(@TempDir Path folder) throws Exception {
        open(folder, "--no-local-node");
        lab.account("ws").spawn(department.joining("ws"));
        department.awaitNodes("ws");
        String running = department.occupy(ada, "ws");
        List<String> accepted = new ArrayList<>();

        // The command, while logs are copied. The domain serves meanwhile.
        Spawned mover = moveUntil("bulk");
        accepted.add(ada.submit("--", "true"));
        mover.kill();
        expectAtOld(accepted);

        // The old manager, while its store is copied.
        mover = moveUntil("rest");
        assertThat(ada.run("nodes").exited(3).err()).contains("is moving");
        restartOld();
        letGo();
        assertThat(mover.finish().exited(3).err()).containsAnyOf("has not moved", "Nothing is lost");
        expectAtOld(accepted);

        // The new machine, as its manager starts.
        mover = moveUntil("start");
        target.run("pkill -KILL -u alice");
        assertThat(mover.finish().exited(3).err()).contains("has not moved");
        expectAtOld(accepted);

        // The command, just before it would commit. The waiting manager gives up by itself.
        mover = moveUntil("start");
        mover.kill();
        expectAtOld(accepted);
        Lab.until(() -> assertThat(target.run("ls " + STATE + "; pgrep -u alice -a java; true"))
                .doesNotContain("manager.arriving", "cli.Main"));

        // All three, once the old manager has given way and before the new one knows it.
        mover = moveUntil("start");
        target.run("chmod 500 " + STATE + "manager.arriving");
        letGo();
        department.manager.awaitErr("Forwarding to the manager on new");
        mover.kill();
        department.manager.kill();
        target.run("pkill -STOP -u alice; chmod 700 " + STATE + "manager.arriving");
        target.reboot();
        department.startManager();
        Lab.until(() -> assertThat(Department.managersHost(ada)).isEqualTo("new"));
        assertThat(ada.run(department.withSsh("domain", "move", "new"))
                        .succeeded()
                        .err())
                .contains("is already on new", "1 of 1 up");

        // The new manager, which its service starts again.
        accepted.add(ada.submit("--", "true"));
        department.manager.kill();
        target.run("pkill -KILL -u alice -x java");
        lab.write("go", "");
        Lab.until(() -> ada.run("nodes").succeeded());
        assertRanOnce(ada, running);
        assertThat(department.starts("ws")).isEqualTo(1);
        accepted.forEach(job -> ada.run("wait", job).succeeded());
        assertThat(Department.nodesUp(ada)).containsExactly("ws");
    }

    private Spawned moveUntil(String step) throws IOException {
        target.run("rm -f /tmp/at-*; touch /tmp/hold-" + step);
        Spawned mover = ada.spawn(department.withSsh("domain", "move", "new"));
        Lab.until(() ->
                assertThat(target.file("/tmp/at-" + step)).as(mover::toString).exists());
        return mover;
    }

    private void letGo() {
        target.run("rm -f /tmp/hold-*");
    }

    private void restartOld() throws IOException, InterruptedException {
        department.manager.kill();
        department.startManager();
        department.manager.awaitErr("is running");
    }

    private void expectAtOld(List<String> accepted) {
        letGo();
        Lab.until(() -> assertThat(Department.managersHost(ada)).isEqualTo("old"));
        accepted.add(ada.submit("--", "true"));
    }
}
