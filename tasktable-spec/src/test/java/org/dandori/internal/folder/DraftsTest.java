package org.dandori.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DraftsTest {
    @TempDir
    Path root;

    /** A copy of the folder taken in mid-delivery, which is what a kill would have left. */
    @TempDir
    Path killed;

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> Files.isRegularFile(file) && !file.endsWith(".gitignore"))
                    .toList();
        }
    }

    private Publication begin() throws IOException {
        Publication publication = new Publication(new Folder(root, Rights.OWN), true);
        publication.add(new FileEntry("deep/down/file", "", 0, 0644, List.of()), out -> {});
        publication.add(new FileEntry("tree", "", 0, 0755 | FileEntry.FOLDER, List.of()), out -> {});
        publication.add(new FileEntry("tree/leaf", "", 0, 0644, List.of()), out -> {});
        return publication;
    }

    private void kill(UnaryOperator<String> rename) throws IOException {
        try (Publication unused = begin();
                Draft record = Drafts.begin(root.resolve(".dandori/made/" + Drafts.BESIDE_RECORDS))) {
            record.append(new byte[1]);
            for (Path file : filesIn(root)) {
                Path copy = killed.resolve(rename.apply(root.relativize(file).toString()));
                Files.createDirectories(copy.getParent());
                Files.writeString(copy, rename.apply(Files.readString(file)));
            }
        }
        assertThat(filesIn(killed)).hasSize(4);
    }

    @Test
    void whatAKilledWriterLeftGoesAndNothingElse() throws IOException {
        kill(name -> name);
        Path own = Files.writeString(
                Files.createDirectories(killed.resolve("deep")).resolve("own"), "the user's");
        Files.writeString(
                Disk.children(killed.resolve(".dandori-drafts")).get(0), "deep/own\0", StandardOpenOption.APPEND);
        Drafts.clear(killed);
        assertThat(filesIn(killed)).containsExactly(own);
        assertThat(Disk.children(killed)).containsExactly(killed.resolve(".dandori"), killed.resolve("deep"));
    }

    @Test
    void aReaderOfAnOutputsFolderMeetsNoDraft() throws IOException {
        try (Publication publication = begin()) {
            publication.add(new FileEntry("sealed", "", 0, 0555 | FileEntry.FOLDER, List.of()), out -> {});
            assertThat(filesIn(root))
                    .allMatch(file -> root.relativize(file).toString().startsWith(FilePaths.OWN));
            publication.commit();
        }
        assertThat(filesIn(root)).containsExactlyInAnyOrder(root.resolve("deep/down/file"), root.resolve("tree/leaf"));
        assertThat(Files.getPosixFilePermissions(root.resolve("sealed")))
                .isEqualTo(PosixFilePermissions.fromString("r-xr-xr-x"));
    }

    @Test
    void aLiveWritersDraftsStay() throws IOException {
        try (Publication publication = begin()) {
            Drafts.clear(root);
            publication.commit();
        }
        assertThat(filesIn(root)).containsExactlyInAnyOrder(root.resolve("deep/down/file"), root.resolve("tree/leaf"));
    }

    @Test
    void anotherMachinesDraftsStayUntilNoneHasBeenTouchedForADay() throws IOException {
        kill(name -> name.replaceAll("[0-9a-f]{8}-[0-9a-f]{8}(-[0-9a-f]{16})", "00000000-00000000$1"));
        Drafts.clear(killed);
        assertThat(filesIn(killed)).hasSize(4);

        FileTime old = FileTime.from(Instant.now().minus(Duration.ofDays(2)));
        Path growing = filesIn(killed).stream()
                .filter(file -> file.endsWith("leaf"))
                .findFirst()
                .orElseThrow();
        try (Stream<Path> all = Files.walk(killed)) {
            for (Path path : all.filter(path -> !path.equals(growing)).toList()) {
                Files.setLastModifiedTime(path, old);
            }
        }
        Drafts.clear(killed);
        assertThat(filesIn(killed)).hasSize(3);

        Files.setLastModifiedTime(growing, old);
        Drafts.clear(killed);
        assertThat(filesIn(killed)).isEmpty();
    }
}
