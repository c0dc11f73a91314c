package org.dandori.cli.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class DoctorTest {
    private static final String[] SUBJECTS = {
        "cgroups", "owner", "lingering", "gpus", "snapshots", "containers", "clock", "disk"
    };

    @Test
    void examinesThisMachineWithoutADomainAndANodeThroughItsAgent(@TempDir Path root) throws Exception {
        try (Lab lab = new Lab(root)) {
            Account admin = lab.admin();
            JsonNode alone = admin.run("doctor", "--json").succeeded().json().get(0);
            assertThat(alone.get("node").isNull()).isTrue();
            assertThat(alone.findValuesAsText("subject")).containsOnly(SUBJECTS);
            assertThat(alone.findValuesAsText("level")).isSubsetOf("ok", "note", "warning");
            assertThat(admin.background()).isEmpty();

            lab.startManager();
            Spawned agent = lab.startNode("ws1");
            lab.awaitNodes("ws1");
            assertThat(admin.run("doctor", "ws1").succeeded().out())
                    .contains(SUBJECTS)
                    .contains("Node ws1", "dedicated");
            assertThat(admin.run("doctor", "ws2").exited(2).err()).contains("no node");

            agent.kill();
            Lab.until(
                    () -> assertThat(admin.run("doctor", "ws1").exited(3).err()).contains("ws1 is down"));
        }
    }
}
