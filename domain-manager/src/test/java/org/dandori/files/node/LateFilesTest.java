package org.dandori.files.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LateFilesTest {
    @TempDir
    Path root;

    private final List<List<String>> inquiries = new ArrayList<>();

    private static FileEntry madeOn(String node, String path) {
        return new FileEntry(path, "", 0, 0644, List.of(FileEntry.HOME, node));
    }

    /** The file "late" shows at the third inquiry. */
    private void await(String witness, List<String> gone, FileEntry... inputs) throws Exception {
        new LateFiles(new Folder(root, Rights.OWN), "reader", paths -> {
                    inquiries.add(paths);
                    if (inquiries.size() == 3) {
                        Files.createFile(root.resolve("late"));
                    }
                    return new FileRequest.Entries(List.of(), gone, witness);
                })
                .await(List.of(inputs));
    }

    @ParameterizedTest
    @CsvSource({"maker, other", "reader, late", "'', late"})
    void aFileIsAwaitedUnlessItsOwnMakerMissesIt(String witness, String gone) throws Exception {
        await(witness, List.of(gone), madeOn("maker", "late"));
        assertThat(root.resolve("late")).exists();
    }

    @Test
    void aDeletedFileIsGivenUpAtOnceAndALateOneBesideItIsNot() throws Exception {
        await("maker", List.of("deleted"), madeOn("maker", "deleted"), madeOn("maker", "late"));
        assertThat(inquiries).containsExactly(List.of("deleted", "late"), List.of("late"), List.of("late"));
    }

    @Test
    void nobodyIsAskedAboutWhatShowsOrWasMadeHere() throws Exception {
        Files.createFile(root.resolve("there"));
        await("maker", List.of(), madeOn("maker", "there"), madeOn("reader", "late"));
        assertThat(inquiries).isEmpty();
    }
}
