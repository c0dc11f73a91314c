package org.dandori.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContentStoreTest {
    @TempDir
    Path folder;

    private static FileRequest.Content content(String text) {
        return new FileRequest.Content(Digests.of(text), text.length());
    }

    private static void put(ContentStore store, String text, String arriving) throws IOException {
        store.intake()
                .put(
                        "ana",
                        List.of(content(text)),
                        new ByteArrayInputStream(arriving.getBytes(StandardCharsets.UTF_8)),
                        false);
    }

    @Test
    void theLeastRecentlyUsedGoesFirstAndWhatIsHeldStays() throws IOException {
        ContentStore store = new ContentStore(folder, 12);
        try (ContentStore.Pin hold = store.pin("ana")) {
            hold.add(Digests.of("held"));
            for (String text : List.of("held", "used", "idle")) {
                put(store, text, text);
            }
            store.has("ana", content("used"));
            put(store, "last", "last");
            assertThat(store.has("ana", content("idle"))).isFalse();
            assertThat(store.has("ana", content("used")) && store.has("ana", content("held")))
                    .isTrue();
            hold.add(Digests.of("larger than the limit"));
            put(store, "larger than the limit", "larger than the limit");
            assertThat(store.has("ana", content("larger than the limit"))).isTrue();
        }
        assertThat(store.used()).isLessThanOrEqualTo(12);
    }

    @Test
    void ofManyThatComeTogetherThoseBeforeAWrongOneAreKept() throws IOException {
        ContentStore store = new ContentStore(folder, 1000);
        List<String> texts =
                IntStream.range(100, 200).mapToObj(Integer::toString).toList();
        byte[] stream = String.join("", texts).replace("197198", "197xxx").getBytes(StandardCharsets.UTF_8);
        List<FileRequest.Content> contents =
                texts.stream().map(ContentStoreTest::content).toList();

        assertThatThrownBy(() -> store.intake().put("ana", contents, new ByteArrayInputStream(stream), true))
                .isInstanceOf(Digests.MismatchException.class);

        assertThat(store.bytesOf("ana")).isEqualTo(3 * 98);
        assertThat(store.has("ana", content("197"))).isTrue();
        assertThat(folder.resolve("incoming")).isEmptyDirectory();
    }

    @Test
    void nothingShortOrWrongIsKept() throws IOException {
        ContentStore store = new ContentStore(folder, 100);
        assertThatThrownBy(() -> put(store, "whole", "who")).isInstanceOf(EOFException.class);
        assertThatThrownBy(() -> put(store, "whole", "whale")).isInstanceOf(Digests.MismatchException.class);
        assertThat(store.used()).isZero();
        assertThat(folder.resolve("incoming")).isEmptyDirectory();
    }

    @Test
    void contentsOutliveARestartUnlessDamagedAndBelongToOneUser() throws IOException {
        ContentStore first = new ContentStore(folder, 100);
        put(first, "sound", "sound");
        put(first, "hurt", "hurt");
        try (Stream<Path> files = Files.walk(folder)) {
            Files.writeString(
                    files.filter(file -> file.endsWith(Digests.of("hurt")))
                            .findFirst()
                            .orElseThrow(),
                    "hart");
        }
        ContentStore second = new ContentStore(folder, 100);
        assertThat(second.has("ana", content("sound"))).isTrue();
        assertThat(second.has("ana", content("hurt"))).isFalse();
        assertThat(second.has("ben", content("sound"))).isFalse();
        assertThatThrownBy(() -> second.open("ana", "../incoming")).isInstanceOf(RefusedException.class);
    }
}
