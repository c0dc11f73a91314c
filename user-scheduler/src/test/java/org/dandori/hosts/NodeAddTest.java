package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real agents, put on hosts in namespaces over real SSH. */
@Tag("system")
class NodeAddTest {
    private static final String AGENTS = "pgrep -f 'cli.Main [a]gent' || true";

    private Network network;
    private Lab lab;
    private Account admin;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        Tools.requireRootAnd("cron", "sudo");
        network = new Network();
        lab = new Lab(folder);
        admin = lab.admin();
    }

    @AfterEach
    void close() throws IOException {
        if (network != null) {
            try (Network hosts = network) {
                lab.close();
            }
        }
    }

    private Host host(String name, String... options) {
        return network.add(
                name,
                Stream.concat(Stream.of("--share", lab.work().toString()), Stream.of(options))
                        .toArray(String[]::new));
    }

    private Result add(String... arguments) {
        Stream<String> start = Stream.of(
                "node",
                "add",
                "--json",
                "--dedicated",
                "-F",
                network.sshConfig().toString());
        return admin.run(Stream.concat(start, Stream.of(arguments)).toArray(String[]::new));
    }

    private static List<String> column(Result result, String field) {
        return result.json().findValuesAsText(field);
    }

    private String submitOn(Account user, String node, String script) {
        return user.submitTable("tasks: [{id: t, run: '" + script + "', requires: {node: " + node + "}}]");
    }

    private String runOn(Account user, String node, String script) {
        String job = submitOn(user, node, script);
        user.run("wait", job).succeeded();
        return user.run("logs", job + "/t").succeeded().line();
    }

    private void listen() throws IOException {
        admin.spawn("domain", "start", "--foreground", "--no-local-node", "--listen", network.address() + ":0")
                .awaitErr("is running");
    }

    @Test
    void threeHostsJoinAPrivateDomainByOneCommand() throws Exception {
        Host bare = host("bare", "--no-java", "--cron");
        Host left = host("left", "--home", "nfs");
        Host right = host("right", "--home", "nfs");

        Result added = add("bare", "left", "right").succeeded();
        assertThat(column(added, "result")).containsExactly("added", "added", "added");
        assertThat(column(added, "tunnel")).containsOnly("true");
        for (String node : List.of("bare", "left", "right")) {
            assertThat(runOn(admin, node, "echo $(id -un) on $(uname -n)")).isEqualTo("alice on " + node);
        }
        assertThat(runOn(admin, "left", "umask")).isEqualTo("0022");
        assertThat(left.run("ps -eww -o args; ls -R /home/alice/.local"))
                .contains("--join-file")
                .doesNotContain("dandori_", "sqlite", "-java\n", "\ninvite");

        String agent = left.run(AGENTS);
        Result again = add("left", right.address(), "right").succeeded();
        assertThat(column(again, "result")).containsOnly("unchanged");
        assertThat(again.err()).contains("the same machine as");
        assertThat(left.run(AGENTS)).isEqualTo(agent);

        // A reboot of a node and a restart of the manager, at once: tunnels and agents come back by themselves.
        admin.run("stop", "--force").succeeded();
        bare.reboot();
        lab.awaitNodes("bare", "left", "right");

        admin.run("node", "remove", "left", "bare").succeeded();
        assertThat(left.run(AGENTS) + bare.run(AGENTS)).isEmpty();
        assertThat(bare.runAs("alice", "crontab -l 2>/dev/null; find . -type f -size +0"))
                .isEqualTo("./.ssh/authorized_keys");
        assertThat(runOn(admin, "right", "uname -n")).isEqualTo("right");
    }

    @Test
    void anUpgradeWaitsForRunningTasksAndOneFailureHoldsUpNoOtherHost() throws Exception {
        listen();
        Host node = host("node", "--sshd", "AllowTcpForwarding no");
        Result first = add("node", "carol@node", "node:23").exited(3);
        assertThat(column(first, "result")).containsExactly("added", "failed", "failed");
        assertThat(column(first, "tunnel")).containsOnly("false");
        // Its agent has no root, and so no cgroups.
        assertThat(first.err()).contains("warning: node: cgroups: ", "To mend: dandori node add --sudo node,");
        assertThat(first.err().lines().filter(line -> !line.startsWith("warning: node: ")))
                .hasSize(4);

        String job = submitOn(admin, "node", "until [ -e go ]; do sleep 0.1; done");
        admin.awaitTask(job, "t", "running");
        assertThat(column(add("node", "--cpus", "7").succeeded(), "result")).containsExactly("deferred");
        lab.write("go", "");
        JsonNode done = admin.run("wait", job, "--json").succeeded().json();
        assertThat(done.findValue("attemptCount").asInt()).isEqualTo(1);
        Lab.until(() -> assertThat(
                        admin.run("nodes", "--json").json().get(0).get("cpus").asInt())
                .isEqualTo(7));

        // A machine that was installed afresh takes its name back, with the options it had.
        node.run("pkill -KILL -u alice; rm -rf /home/alice/.dandori /home/alice/.local");
        Lab.until(
                () -> assertThat(column(admin.run("nodes", "--json"), "state")).containsExactly("down"));
        assertThat(column(add("node").succeeded(), "cpus")).containsExactly("7");
    }

    @Test
    void theManagerGetsAKeyOfItsOwnWhereOnlySshAgentCouldLogIn() throws Exception {
        Host node = host("node");
        String before = node.runAs("alice", "cat .ssh/authorized_keys");
        Path socket = lab.work().resolve("agent");
        Process agent = new ProcessBuilder("ssh-agent", "-D", "-a", socket.toString()).start();
        try {
            Lab.until(() -> assertThat(socket).exists());
            Tools.run("env", "SSH_AUTH_SOCK=" + socket, "ssh-add", network.folder() + "/key");
            Files.move(network.folder().resolve("key"), network.folder().resolve("away"));
            assertThat(add("node", "-o", "IdentityAgent=" + socket).succeeded().err())
                    .contains("authorized_keys");
        } finally {
            agent.destroy();
        }
        assertThat(node.runAs("alice", "tail -n 1 .ssh/authorized_keys")).startsWith("restrict,");
        node.run("pkill -KILL -u alice -x sshd");
        assertThat(runOn(admin, "node", "uname -n")).isEqualTo("node");

        assertThat(admin.run("node", "remove", "node").succeeded().err()).contains("files remain");
        Files.move(network.folder().resolve("away"), network.folder().resolve("key"));
        assertThat(admin.run("node", "remove", "node").succeeded().err()).contains("deleted its agent");
        assertThat(node.runAs("alice", "cat .ssh/authorized_keys")).isEqualTo(before);
    }

    @Test
    void sudoInstallsAServiceThatRunsTasksAsTheirOwners() throws Exception {
        listen();
        Host node = host("node");
        // Stands in for systemd, which cannot run in these namespaces: it starts what the unit names.
        node.run("""
                mkdir -p /run/systemd/system /etc/systemd/system
                cat >/run/systemctl <<'END'
                #!/bin/sh
                echo "$*" >>/run/systemctl.log
                [ "$1" = --system ] || exit 1
                [ "$2" != restart ] || eval "setsid $(sed -n s/^ExecStart=//p /etc/systemd/system/$3) </dev/null >/dev/null 2>&1 &"
                END
                chmod 755 /run/systemctl
                mount -t tmpfs local /usr/local
                mkdir /usr/local/bin && cp /run/systemctl /usr/local/bin/
                echo 'Defaults secure_path=/usr/local/bin:/usr/bin:/bin' >>/etc/sudoers
                """);
        assertThat(add("bob@node", "--sudo").exited(3).err()).contains("sudo refused");
        add("node", "--sudo").succeeded();
        assertThat(node.run("cat /run/systemctl.log")).contains("--system enable dandori-node.service");

        assertThat(runOn(lab.addUser("robert", "--account", "bob"), "node", "id -un"))
                .isEqualTo("bob");

        admin.run("node", "remove", "node").succeeded();
        assertThat(node.run(AGENTS + "; ls /opt; find /etc/systemd -name 'dandori*'"))
                .isEmpty();
    }

    @Test
    void theManagerRunsOnAnotherMachineAndSurvivesItsReboot() throws Exception {
        Host server = host("server", "--cron");
        server.runAs("alice", "echo \"printf 'Welcome, with no final newline'\" >.bashrc");
        String[] start = {
            "domain", "start", "--on", "server", "-F", network.sshConfig().toString()
        };
        admin.run(start).succeeded();
        assertThat(admin.background()).isEmpty();
        String job = submitOn(admin, "server", "uname -n");
        admin.run("wait", job).succeeded();

        server.reboot();
        Lab.until(() -> admin.run("nodes").succeeded());
        admin.run(start).succeeded();
        assertThat(admin.run("logs", job + "/t").succeeded().line()).isEqualTo("server");
    }
}
