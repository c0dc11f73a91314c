package org.dandori.agent.machine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.process.Cgroup;
import org.dandori.agent.process.Launch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files of cgroup version 2, on a make-believe tree: a machine has the controllers in one version only. */
class ConfinementTest {
    @TempDir
    Path root;

    private Path group(String name, String cpu, String memory) throws IOException {
        Path group = Files.createDirectories(root.resolve(name));
        Files.writeString(group.resolve("cgroup.procs"), "");
        Files.writeString(group.resolve("cpu.max"), cpu + " 100000\n");
        Files.writeString(group.resolve("memory.max"), memory + "\n");
        return group;
    }

    @Test
    void theTightestLimitOfAnyLevelCounts() throws IOException {
        group("slice", "150000", "max");
        group("slice/job", "400000", "1073741824");
        Path own = group("slice/job/step", "max", "max");
        assertThat(Confinement.of(Map.of("", new CgroupFolder(own.toString(), true))))
                .isEqualTo(new Confinement(1.5, 1L << 30));
    }

    @Test
    void aTreesLimitsAreWrittenInVersionTwosFiles() throws IOException {
        Path group = group("tree", "max", "max");
        Files.createFile(group.resolve("cpu.weight"));
        CgroupFolder folder = new CgroupFolder(group.toString(), true);
        new Cgroup(folder, folder, folder).limit(new Launch.Limits(2, true, 4096));
        assertThat(group.resolve("memory.max")).hasContent("4096");
        assertThat(group.resolve("cpu.max")).hasContent("210000 100000");
        assertThat(group.resolve("cpu.weight")).hasContent("200");
    }
}
