package org.dandori.internal.folder.outputs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.junit.jupiter.api.Test;

class DeliveryGroupsTest {
    private static FileRequest.Left task(String id, String path, long size) {
        return new FileRequest.Left(id, List.of(new FileEntry(path, Digests.of(id), size, 0644, List.of())));
    }

    @Test
    void onlySmallTasksThatAreNotInEachOthersWayGoTogether() {
        List<FileRequest.Left> tasks = List.of(
                task("a", "out/a", 1),
                task("b", "out/b", 1),
                task("again", "out/a", 1),
                task("above", "out", 1),
                task("c", "c", 1),
                task("large", "d", 1 << 20),
                task("hindered", "e", 1),
                task("f", "f", 1),
                task("g", "g", 1));

        assertThat(DeliveryGroups.of(tasks, task -> task.task().equals("hindered")))
                .map(group -> group.stream().map(FileRequest.Left::task).collect(Collectors.joining("+")))
                .containsExactly("a+b", "again", "above", "c", "large", "hindered", "f+g");
    }
}
