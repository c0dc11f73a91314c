package org.dandori.agent.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.dandori.agent.cgroup.Enforcement.Finding;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A make-believe tree of version 2, whose new groups admit no process. {@code .ci/vm} tries a real one. */
class ControllersTest {
    @TempDir
    Path root;

    @BeforeEach
    void makeRoot() throws IOException {
        Files.createFile(root.resolve("cgroup.procs"));
    }

    private CgroupFolder group(String name, int weight) throws IOException {
        Path group = Files.createDirectories(root.resolve(name));
        Files.writeString(group.resolve("cgroup.procs"), "");
        Files.writeString(group.resolve("cgroup.type"), "domain\n");
        Files.writeString(group.resolve("cgroup.controllers"), "cpu memory\n");
        Files.writeString(group.resolve("cgroup.subtree_control"), "");
        if (weight > 0) {
            Files.writeString(group.resolve("cpu.weight"), weight + "\n");
        }
        return new CgroupFolder(group.toString(), true);
    }

    @Test
    void groupsThatAdmitNoProcessAreNotReported() throws IOException {
        CgroupFolder own = group("dandori-ws1.service", 100);
        Enforcement found = Controllers.probe(Map.of("", own), "tasks", 19, 4).enforcement();
        assertThat(found.description())
                .isEqualTo("freezing by signals, memory limits by watching, CPU limits by watching");
        assertThat(found.freezing().obstacle()).isEqualTo(Obstacle.REFUSED);
        assertThat(Path.of(own.file("tasks"))).doesNotExist();
    }

    @Test
    void aGroupThatOtherProgramsShareIsLeftAlone() throws IOException {
        CgroupFolder own = group("terminal.scope", 100);
        own.write("cgroup.procs", ProcessHandle.current().parent().orElseThrow().pid());
        Enforcement found = Controllers.probe(Map.of("", own), "tasks", 19, 4).enforcement();
        assertThat(found.memoryLimit()).isEqualTo(new Finding("watching", Obstacle.NOT_DELEGATED));
        assertThat(own.words("cgroup.subtree_control")).isEmpty();
    }

    @Test
    void onlyTheTopLevelsWeightPutsTheOwnerFirst() throws IOException {
        group("system.slice", 100);
        group("dandori.slice", 1);
        group("unweighed.slice", 0);
        assertThat(CpuWeights.ownerFirst(group("system.slice/agent", 1), 19).works())
                .isFalse();
        assertThat(CpuWeights.ownerFirst(group("dandori.slice/agent", 100), 19))
                .isEqualTo(new Finding("CPU weight", null));
        assertThat(CpuWeights.ownerFirst(group("unweighed.slice/agent", 0), 19))
                .isEqualTo(new Finding("niceness", null));
        group("", 100);
        assertThat(CpuWeights.ownerFirst(group("dandori.slice/agent", 100), 19).obstacle())
                .isEqualTo(Obstacle.IN_A_CONTAINER);
    }
}
