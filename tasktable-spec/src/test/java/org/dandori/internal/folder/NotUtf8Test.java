package org.dandori.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.Utf8;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NotUtf8Test {
    private static final Path LATIN = FileNames.decode("gr%F6sse.txt");

    @TempDir
    Path root;

    @Test
    void aFolderOrPatternThatTakesInSuchAFileIsRefusedByName() throws IOException {
        Files.createFile(Files.createDirectory(root.resolve("in")).resolve(LATIN));
        Files.createFile(root.resolve("in/a.csv"));
        Folder folder = new Folder(root, Rights.OWN);

        for (String declared : List.of("in", ".", "in/*.txt", "**/*.txt")) {
            assertThatThrownBy(() -> folder.list(declared)).hasMessageContaining("in/gr\\xf6sse.txt");
        }
        assertThat(Globs.expand(root, "in/*.csv")).containsExactly("in/a.csv");
        assertThat(Globs.expand(root, "**/*.csv")).containsExactly("in/a.csv");
    }

    @Test
    void aNameMayHoldTheReplacementCharacterItself() throws IOException {
        String name = Character.toString(0xfffd);
        Files.createFile(root.resolve(name));

        assertThat(Globs.expand(root, "*")).containsExactly(name);
    }

    @Test
    void aPathKeepsItsBytesWhenEncoded() {
        for (Path path : List.of(LATIN, Path.of("../a %41").resolve(LATIN), root.resolve(LATIN))) {
            assertThat(FileNames.decode(FileNames.encode(path))).isEqualTo(path);
        }
    }

    @Test
    void aValueKeepsItsBytesOnTheWireAndInChecksums() throws IOException {
        byte[] bytes = HexFormat.of().parseHex("67f6c3a9f09f92a9f09f80c3");
        String value = Json.read(Json.bytes(Utf8.decode(bytes)), String.class);

        assertThat(Utf8.encode(value)).isEqualTo(bytes);
        assertThat(Digests.of(value)).isEqualTo(Digests.of(bytes));
    }
}
