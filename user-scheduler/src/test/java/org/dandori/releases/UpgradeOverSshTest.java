package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.dandori.hosts.Host;
import org.dandori.hosts.ImageStock;
import org.dandori.hosts.Network;
import org.dandori.hosts.Tools;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.wire.Client;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes that {@code node add} installed: one under an account, one as root, and one by the first release. */
@Tag("system")
class UpgradeOverSshTest {
    @Test
    void oneCommandUpgradesThemAllAndRootRunsOnlyWhatSudoInstalled(@TempDir Path root) throws Exception {
        Tools.requireRootAnd("sudo", "podman", "newuidmap", "busybox");
        try (Network network = new Network();
                UpgradeLab site = new UpgradeLab(root);
                ImageStock images = new ImageStock(root.resolve("i"), "one")) {
            Account admin = site.admin;
            site.lab.startManager();
            List<Host> hosts = List.of(network.add("plain"), network.add("ws"), network.add("first"));
            hosts.get(1).run("echo bob:300000:65536 | tee /etc/subuid >/etc/subgid");
            images.save("one", "oci-archive", site.lab.work().resolve("one.tar"));
            String old = site.buildWith("old", "");
            String add = "node add --dedicated -F " + network.sshConfig();
            admin.spawnFrom(old, (add + " plain").split(" ", -1)).finish().succeeded();
            admin.spawnFrom(old, (add + " --sudo ws").split(" ", -1)).finish().succeeded();
            admin.spawnFrom(FirstRelease.classPath(), (add + " first").split(" ", -1))
                    .finish()
                    .succeeded();
            admin.run("user", "set", System.getProperty("user.name"), "--account", "bob")
                    .succeeded();
            String job = admin.submitTable("""
                    tasks:
                      - id: "{n}"
                        each: {n: [plain, ws, first]}
                        requires: {node: "{n}"}
                        outputs: ["{n}.txt"]
                        run: 'id -un >{n}.txt; touch /tmp/there; until test -e /tmp/finish; do sleep 0.2; done; dandori version >/dev/null'
                    """);
            hosts.forEach(
                    host -> Lab.until(() -> assertThat(host.file("/tmp/there")).exists()));

            String contained = admin.submitTable("""
                    tasks:
                      - {id: t, image: one.tar, requires: {node: ws}, run: 'edition; until test -e ~/finish; do sleep 1; done; edition; exit 4'}
                    """);
            Lab.until(() -> assertThat(admin.run("logs", contained).out())
                    .as(admin.run("why", contained).out())
                    .isEqualTo("one\n"));

            // As the dashboard asks, with no login to the node.
            try (Client manager =
                    Client.connect(admin.home().domain().orElseThrow().from(admin.home()))) {
                manager.call(new DomainRequest.UpgradeNodes(List.of("ws"), 1, 60));
            }
            site.awaitStage("failed");
            assertThat(site.build().get("progress").asText()).contains("runs only what root has installed");

            Spawned command = admin.spawn("node", "upgrade");
            command.awaitErr("plain: upgraded");
            command.awaitErr("ws: upgraded");
            command.awaitErr("first: being upgraded: its agent cannot keep tasks");
            hosts.forEach(host -> host.run("touch /tmp/finish /home/bob/finish"));
            assertThat(command.finish().succeeded().err()).contains("first: upgraded");

            admin.awaitJob(contained, "failed");
            assertThat(admin.task(contained, "t").get("exit").asInt()).isEqualTo(4);
            assertThat(admin.run("logs", contained).out()).isEqualTo("one\none\n");
            JsonNode done = admin.run("wait", job, "--json").succeeded().json();
            assertThat(done.findValuesAsText("attemptCount")).containsExactly("1", "1", "1");
            assertThat(site.lab.read("plain.txt") + site.lab.read("ws.txt") + site.lab.read("first.txt"))
                    .isEqualTo("alice\nbob\nalice\n");
            assertThat(admin.run("nodes", "--json").json().findValuesAsText("outdated"))
                    .containsOnly("false");
        }
    }
}
