package org.dandori.agent.saving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.internal.paths.FileNames;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveTest {
    @TempDir
    Path root;

    @Test
    void aFolderComesBackAsItWasAndACutStreamIsRefused() throws IOException {
        Path from = root.resolve("from");
        Files.createDirectories(from.resolve("-é x/empty"));
        Files.writeString(from.resolve("-é x/run"), "text").toFile().setExecutable(true);
        Files.createSymbolicLink(from.resolve("latest"), Path.of("-é x/run"));
        Path latin = FileNames.decode("gr%F6sse");
        Files.writeString(from.resolve(latin), "kept");
        Files.createSymbolicLink(from.resolve("old"), latin);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Archive.pack(from, packed);

        Path to = Files.createDirectory(root.resolve("to"));
        Archive.unpack(new ByteArrayInputStream(packed.toByteArray()), to);
        assertThat(to.resolve("latest")).isSymbolicLink().isExecutable().hasContent("text");
        assertThat(to.resolve("-é x/empty")).isEmptyDirectory();

        assertThat(to.resolve(latin)).hasSameBinaryContentAs(to.resolve("old")).hasContent("kept");
        Archive.empty(to);
        assertThatThrownBy(
                        () -> Archive.unpack(new ByteArrayInputStream(packed.toByteArray(), 0, packed.size() - 1), to))
                .isInstanceOf(IOException.class);
    }

    @Test
    void nothingIsWrittenOutsideTheFolder() throws IOException {
        for (String name : List.of("../out", root + "/out", "link/out")) {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(packed);
            out.writeUTF("dandori saved state 1");
            out.write(3);
            out.writeUTF("link");
            out.writeUTF("..");
            out.write(1);
            out.writeUTF(name);
            Path to = Files.createTempDirectory(root, "to");
            assertThatThrownBy(() -> Archive.unpack(new ByteArrayInputStream(packed.toByteArray()), to))
                    .hasMessageContaining("outside");
        }
        assertThat(root.resolve("out")).doesNotExist();
    }
}
