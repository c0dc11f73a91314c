package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Awkward places for state: /var/tmp, which is cleaned, and folders where no program may run. */
@Tag("system")
class LastingStateTest {
    @Test
    void foldersWhereNoProgramMayRunAreNamed(@TempDir Path root) throws IOException, InterruptedException {
        Tools.requireRootAnd("unshare");
        try (Lab lab = new Lab(root)) {
            Account user = lab.admin();
            String mounts =
                    "for f in \"$DANDORI_HOME\" \"$0\"; do mount --bind $f $f && mount -o remount,bind,noexec $f; done; exec \"$@\"";
            Path temporary = Files.createDirectory(root.resolve("noexec"));
            user.home().shared();
            List<String> wrapper = List.of("unshare", "--mount", "sh", "-ec", mounts, temporary.toString());
            assertThat(user.with("_JAVA_OPTIONS", "-Djava.io.tmpdir=" + temporary)
                            .spawnUnder(wrapper, "domain", "start", "--foreground")
                            .finish()
                            .exited(3)
                            .err())
                    .contains(temporary + " are mounted with noexec");
        }
    }

    @Test
    void theStoreOutlastsCleaningAndItsLossIsNamed() throws IOException {
        Tools.requireRootAnd("systemd-tmpfiles");
        Path root = Files.createTempDirectory(Path.of("/var/tmp"), "dandori-test");
        try (Lab lab = new Lab(root)) {
            Account user = lab.admin();
            String job = user.submit("--", "echo", "kept");
            user.run("wait", job).succeeded();
            user.run("stop").succeeded();
            Path litter = Files.createFile(user.home().local().resolve("litter"));

            Path rules = Files.writeString(
                    root.resolve("rules.conf"), "e " + user.home().shared() + " - - - 0\n");
            Tools.run("systemd-tmpfiles", "--clean", rules.toString());
            assertThat(litter).doesNotExist();
            assertThat(user.run("logs", job).succeeded().line()).isEqualTo("kept");

            user.run("stop").succeeded();
            Path manager = user.home().local("manager");
            Tools.run("rm", "-r", manager.toString());
            assertThat(user.run("nodes").exited(3).err()).contains(manager + "/store.db, is gone");
            Files.delete(user.home().domainFile());
            user.run("nodes").succeeded();
        } finally {
            Tools.run("rm", "-rf", root.toString());
        }
    }
}
