package org.dandori.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderTest {
    @TempDir
    Path root;

    private static FileEntry file(String path) {
        return new FileEntry(path, Digests.of("new"), 3, 04640, List.of());
    }

    private static Publication.Filler from(String text) {
        return out -> Digests.copy(
                new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)),
                Channels.newOutputStream(out),
                FileRequest.Content.of(file("")));
    }

    @Test
    void aTransferThatIsCutShortOrDamagedChangesNothing() throws IOException {
        Files.writeString(root.resolve("first"), "old");
        for (String arrived : List.of("ne", "now")) {
            try (Publication publication = new Publication(new Folder(root, Rights.OWN), true)) {
                publication.add(file("first"), from("new"));
                publication.add(new FileEntry("tree", "", 0, 0755 | FileEntry.FOLDER, List.of()), out -> {});
                assertThatThrownBy(() -> publication.add(file("tree/second"), from(arrived)))
                        .isInstanceOf(IOException.class);
            }
            assertThat(Disk.children(root)).containsExactly(root.resolve("first"));
            assertThat(root.resolve("first")).hasContent("old");
        }
    }

    @Test
    void publishingKeepsOtherFilesReplacesLinksAndDropsSpecialBits() throws IOException {
        Path other =
                Files.writeString(Files.createDirectory(root.resolve("tree")).resolve("other"), "mine");
        Path link = Files.createSymbolicLink(root.resolve("tree/link"), other);
        try (Publication publication = new Publication(new Folder(root, Rights.OWN), true)) {
            publication.add(new FileEntry("tree", "", 0, 0755 | FileEntry.FOLDER, List.of()), out -> {});
            publication.add(file("tree/link"), from("new"));
            publication.commit();
        }
        assertThat(other).hasContent("mine");
        assertThat(link).hasContent("new");
        assertThat((Integer) Files.getAttribute(link, "unix:mode") & 07777).isEqualTo(0640);
    }

    @Test
    void aFolderThatSomeoneElseIsMakingIsNotInTheWay() throws IOException {
        File tree = root.resolve("tree").toFile();
        AtomicBoolean over = new AtomicBoolean();
        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> {
            while (!over.get()) {
                assertThat(tree.mkdir() && tree.delete()).isTrue();
            }
        });
        try {
            for (int round = 0; round < 2000; round++) {
                try (Publication publication = new Publication(new Folder(root, Rights.OWN), false)) {
                    publication.add(new FileEntry("tree", "", 0, 0755 | FileEntry.FOLDER, List.of()), out -> {});
                }
            }
        } finally {
            over.set(true);
            other.join();
        }
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void aFileArrivesThoughItsEmptyFolderWasRemovedMeanwhile() throws IOException {
        try (Publication publication = new Publication(new Folder(root, Rights.OWN), true)) {
            publication.add(new FileEntry("tree/leaf", "", 0, 0644, List.of()), out -> {});
            Files.delete(root.resolve("tree"));
            publication.commit();
        }
        assertThat(root.resolve("tree/leaf")).isEmptyFile();
    }

    @Test
    void noPathLeavesTheFolder() throws IOException {
        try (Publication publication = new Publication(new Folder(root.resolve("job"), Rights.OWN), false)) {
            for (String path : List.of("../out", "a/../../out", root + "/out", "", ".")) {
                assertThatThrownBy(() -> publication.add(file(path), from("new")))
                        .hasMessageContaining("does not lie in");
            }
        }
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void aLoopOfLinksEndsAListing() throws IOException {
        Files.createSymbolicLink(Files.createDirectory(root.resolve("tree")).resolve("again"), Path.of("."));
        assertThat(new Folder(root, Rights.OWN).list("tree"))
                .map(FileEntry::path)
                .containsExactly("tree");
    }

    @Test
    void aRememberedChecksumDoesNotOutliveAnEditThatKeepsSizeAndDate() throws IOException {
        Folder folder = new Folder(root, Rights.OWN);
        byte[] bytes = new byte[2 << 20];
        Path big = Files.write(root.resolve("big"), bytes);
        FileTime written = Files.getLastModifiedTime(big);
        FileEntry before = folder.summed(folder.list("big")).get(0);
        String stamp = folder.stamp("big");
        bytes[5] = 1;
        do {
            Files.setLastModifiedTime(Files.write(big, bytes), written);
        } while (Files.getAttribute(big, "unix:ctime").equals(written));
        assertThat(folder.stamp("big")).isNotEqualTo(stamp);
        assertThat(folder.has(before)).isFalse();
    }

    @Test
    void aCopyOfAMarkedFolderIsNotThatFolder(@TempDir Path copy) throws IOException {
        String mark = FolderMark.written(root);
        String fromAnotherMachine = "another-boot" + mark.substring(mark.indexOf(' '));
        Files.copy(
                root.resolve(".dandori/marks"),
                Files.createDirectory(copy.resolve(".dandori")).resolve("marks"));
        assertThat(List.of(mark, fromAnotherMachine))
                .allMatch(each -> FolderMark.isAt(root, each) && !FolderMark.isAt(copy, each));
    }
}
