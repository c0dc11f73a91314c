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
        Path copy = tools.resolve("lib/0-own.jar");
        assertThat(command).content().contains(copy.toString()).doesNotContain(jar.toString());
        assertThat(copy).hasContent("classes");
        assertThat(Files.getPosixFilePermissions(copy)).contains(PosixFilePermission.OTHERS_READ);

        TaskTools.install(tools, jar.toString(), "Main", false);
        assertThat(command).content().contains(jar.toString());
        assertThat(copy).doesNotExist();
    }
}
