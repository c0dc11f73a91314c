package org.dandori.files.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a task does to a content that was moved into its folder, the cache never gives out a wrong one. */
class LoansTest {
    private static final byte[] BYTES = new byte[4 << 20];
    private static final FileEntry FILE =
            new FileEntry("in", Digests.of(BYTES), BYTES.length, 0644, List.of(FileEntry.MANAGER));

    private ContentStore store;
    private Loans loans;
    private Path folder;
    private Path lent;

    @BeforeEach
    void fill(@TempDir Path root) throws IOException {
        store = new ContentStore(root.resolve("cache"), 1 << 30);
        loans = new Loans(store);
        folder = Files.createDirectory(root.resolve("run"));
        lent = folder.resolve("in");
        store.pin("ana").add(FILE.digest());
        store.intake().put("ana", List.of(FileRequest.Content.of(FILE)), new ByteArrayInputStream(BYTES), false);
    }

    private void scribble() throws IOException {
        FileTime before = Files.getLastModifiedTime(lent);
        Files.write(lent, new byte[] {1}, StandardOpenOption.WRITE);
        Files.setLastModifiedTime(lent, before);
    }

    @Test
    void anUntouchedContentComesBackAndIsCopiedFromThenOn() throws IOException {
        assertThat(loans.lend("ana", FILE, lent)).isTrue();
        assertThat(Files.getAttribute(lent, "unix:nlink")).isEqualTo(1);
        loans.takeBack(folder, "in"::equals);

        assertThat(loans.has("ana", FILE)).isTrue();
        assertThat(loans.lend("ana", FILE, lent)).isFalse();
    }

    @Test
    void aChangeIsFoundEvenIfItsTimesHideIt() throws IOException {
        assertThat(loans.lend("ana", FILE, lent)).isTrue();
        scribble();
        loans.takeBack(folder, path -> true);

        assertThat(loans.has("ana", FILE)).isFalse();
    }

    @Test
    void aSecondReaderGetsACopyThatTheFirstCannotReach() throws IOException {
        assertThat(loans.lend("ana", FILE, lent)).isTrue();
        assertThat(loans.has("ana", FILE)).isTrue();
        scribble();
        loans.takeBack(folder, path -> true);

        try (InputStream in = Channels.newInputStream(store.open("ana", FILE.digest()))) {
            assertThat(Digests.of(in.readAllBytes())).isEqualTo(FILE.digest());
        }
    }

    @Test
    void aSecondReaderGetsNothingThatTheFirstHasChanged() throws IOException {
        assertThat(loans.lend("ana", FILE, lent)).isTrue();
        scribble();

        assertThat(loans.has("ana", FILE)).isFalse();
    }

    @Test
    void anOnlyCopyOrOneThatAnotherNeedsIsNotLent() throws IOException {
        assertThat(loans.lend("ana", FILE.withHolders(List.of("a")), lent)).isFalse();
        store.pin("ana").add(FILE.digest());
        assertThat(loans.lend("ana", FILE, lent)).isFalse();
    }
}
