package org.dandori.agent.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.internal.protocol.agent.ToAgent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeadStartTest {
    @Test
    void endsWithTheManagersFirstMessage(@TempDir Path root) throws IOException {
        Path weight = slice(root, "dandori.slice");
        HeadStart headStart = beginIn(weight).orElseThrow();
        assertThat(weight).hasContent("100");
        // A kernel's file is replaced by what is written to it.
        Files.writeString(weight, "");
        headStart.receive(new ToAgent.Renew(1));
        assertThat(weight).hasContent("1");
    }

    @Test
    void liftsNoOtherAgentsTasksAndNoOtherSlice(@TempDir Path root) throws IOException {
        Path shared = slice(root, "dandori.slice");
        Files.createDirectory(shared.resolveSibling("dandori-other.service"));
        for (Path weight : new Path[] {shared, slice(root, "system.slice")}) {
            assertThat(beginIn(weight)).isEmpty();
            assertThat(weight).hasContent("1");
        }
    }

    private static Path slice(Path root, String name) throws IOException {
        Files.createDirectories(root.resolve(name + "/dandori-agent.service/dandori-agent"));
        return Files.writeString(root.resolve(name + "/cpu.weight"), "1");
    }

    private static Optional<HeadStart> beginIn(Path weight) {
        String leaf =
                weight.resolveSibling("dandori-agent.service/dandori-agent").toString();
        return HeadStart.begin(Map.of("", new CgroupFolder(leaf, true)));
    }
}
