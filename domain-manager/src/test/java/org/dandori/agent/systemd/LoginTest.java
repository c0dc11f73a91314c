package org.dandori.agent.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.dandori.agent.cgroup.CgroupFolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which processes may leave their cgroup for a scope, on a make-believe tree. */
class LoginTest {
    private static final String ACCOUNT = "user.slice/user-1000.slice";
    private static final String SESSION = ACCOUNT + "/session-3.scope";

    @TempDir
    Path root;

    private boolean mayLeave(int uid, String group) throws IOException {
        Path folder = Files.createDirectories(root.resolve(group));
        for (Path level = folder; level != null && level.startsWith(root); level = level.getParent()) {
            Files.writeString(level.resolve("cgroup.procs"), "");
        }
        return Login.of(uid, Map.of("", new CgroupFolder(folder.toString(), true)))
                .isPresent();
    }

    @Test
    void servicesTasksAndOtherAccountsProcessesStay() throws IOException {
        assertThat(mayLeave(1000, SESSION)).isTrue();
        assertThat(mayLeave(0, SESSION)).isTrue();
        assertThat(mayLeave(1001, SESSION)).isFalse();
        assertThat(mayLeave(0, "system.slice/slurmd.service")).isFalse();
        assertThat(mayLeave(1000, ACCOUNT + "/user@1000.service/app.slice/dandori-domain-7.scope/7-1"))
                .isFalse();
    }

    @Test
    void noLimitIsLeftBehind() throws IOException {
        assertThat(mayLeave(0, SESSION)).isTrue();
        Files.writeString(root.resolve(ACCOUNT).resolve("memory.max"), "8000000\n");
        assertThat(mayLeave(1000, SESSION))
                .as("an account's scope stays under the account's limit")
                .isTrue();
        assertThat(mayLeave(0, SESSION)).isFalse();
        Files.writeString(root.resolve(SESSION).resolve("cpu.max"), "50000 100000\n");
        assertThat(mayLeave(1000, SESSION)).isFalse();
    }
}
