package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.agent.NodeIdentity;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A rotation among real processes, of both releases. */
@Tag("system")
class KeyRotationTest {
    private static String pinOf(Account user) throws IOException {
        return user.home().domain().orElseThrow().credential().endpoint().pin();
    }

    private static String pinOf(Lab lab, String node) throws IOException {
        return NodeIdentity.load(lab.account("node-" + node).home(), node)
                .orElseThrow()
                .credential()
                .endpoint()
                .pin();
    }

    @Test
    void tasksGoOnEveryoneFollowsAndTheFirstReleaseIsToldAbout(@TempDir Path root)
            throws IOException, InterruptedException {
        String release = FirstRelease.classPath();
        try (Lab lab = new Lab(root)) {
            lab.startManager();
            Account admin = lab.admin();
            lab.startNode("on", "--speed", "1");
            Account old = lab.account("node-old");
            String invite = admin.run("node", "invite").succeeded().line();
            Spawned oldAgent =
                    old.spawnFrom(release, "agent", "--join", invite, "--name", "old", "--dedicated", "--speed", "1");
            lab.awaitNodes("on", "old");
            admin.run("node", "drain", "old").succeeded();
            Account ana = lab.addUser("ana");
            String job = admin.submit("--", "until [ -e go ]; do sleep 0.1; done");
            admin.awaitJob(job, "running");
            String before = pinOf(ana);

            assertThat(admin.run("domain", "rotate").exited(3).err()).contains("too old to follow a new key: old");
            assertThat(pinOf(admin)).isEqualTo(before);
            assertThat(admin.run("domain", "rotate", "--force").succeeded().err())
                    .contains("shut out", "has a new credential");
            String after = pinOf(admin);
            assertThat(after).isNotEqualTo(before);
            Lab.until(() -> assertThat(pinOf(lab, "on")).isEqualTo(after));
            lab.write("go", "");
            admin.awaitJob(job, "done");
            assertThat(admin.task(job, "1").get("attemptCount").asInt()).isEqualTo(1);

            assertThat(ana.spawnFrom(release, "nodes").finish().exited(3).err()).contains("not the one in the invite");
            ana.run("nodes").succeeded();
            assertThat(pinOf(ana)).isEqualTo(after);

            oldAgent.kill();
            old.spawn("agent", "--join", invite, "--name", "old");
            Lab.until(() -> assertThat(pinOf(lab, "old")).isEqualTo(after));
            lab.awaitNodes("on", "old");
            assertThat(admin.run("audit").succeeded().out()).contains("rotate key", "rotate founder");
        }
    }
}
