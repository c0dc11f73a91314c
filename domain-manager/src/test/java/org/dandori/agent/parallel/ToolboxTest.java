package org.dandori.agent.parallel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import org.dandori.internal.folder.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ToolboxTest {
    @Test
    void otherAccountsGetCopiesOfJarsThatTheyCannotRead(@TempDir Path folder) throws IOException {
        Path hidden = Files.createDirectory(folder.resolve("hidden"));
        Disk.setMode(hidden, 0700);
        Path jar = Files.writeString(hidden.resolve("own.jar"), "classes");
        Path tools = Files.createDirectory(folder.resolve("tools"));

        Path command = TaskTools.install(tools, jar.toString(), "Main", true)
                .programs()
                .resolve("dandori");
        Path copy = Disk.children(tools).stream()
                .map(child -> child.resolve("0-own.jar"))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
        assertThat(command).content().contains(copy.toString()).doesNotContain(jar.toString());
        assertThat(copy).hasContent("classes");
        assertThat(Files.getPosixFilePermissions(copy)).contains(PosixFilePermission.OTHERS_READ);

        TaskTools.install(tools, jar.toString(), "Main", false);
        assertThat(command).content().contains(jar.toString());
        assertThat(copy).as("what a task of the earlier build may be using").exists();
        TaskTools.removeCopies(tools);
        assertThat(copy).doesNotExist();
    }
}
