package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** State in /var/tmp, where a network home puts it, against the program that cleans that folder. */
@Tag("system")
class LastingStateTest {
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
