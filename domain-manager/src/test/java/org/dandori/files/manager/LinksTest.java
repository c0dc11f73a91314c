package org.dandori.files.manager;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.manager.core.files.FileFacts;
import org.junit.jupiter.api.Test;

/** What is supposed of links that have not been probed, for which no manager is needed. */
class LinksTest {
    private static final long BYTES = 10_000_000;

    private final Links links = new Links(null, null);

    private static Map<String, FileFacts.Site> sites(String group) {
        return Map.of(
                "asker", new FileFacts.Site("asker", group, false, List.of()),
                "fast", new FileFacts.Site("fast", group, false, List.of()),
                "slow", new FileFacts.Site("slow", group, false, List.of()));
    }

    @Test
    void aHolderThatWasSlowToGetAFileIsTheLastToBeAskedForIt() {
        links.carried("fast", FileEntry.MANAGER, 2e6);
        links.carried("slow", FileEntry.MANAGER, 2e5);
        links.carried("slow", "fast", 2e5);

        assertThat(links.between(sites(""), "asker", FileEntry.MANAGER))
                .isLessThan(links.between(sites(""), "asker", "fast"))
                .isGreaterThan(links.between(sites(""), "asker", "slow"));
    }

    @Test
    void aNeighbourThatTakesLongIsWaitedForOnlyIfItIsKnownToBeNear() {
        assertThat(links.seemsFar(sites(""), "asker", new Traffic.Fetch("fast", 1), BYTES))
                .isFalse();
        assertThat(links.seemsFar(sites(""), "asker", new Traffic.Fetch("slow", 5), BYTES))
                .isTrue();
        assertThat(links.seemsFar(sites("room"), "asker", new Traffic.Fetch("slow", 5), BYTES))
                .isFalse();
    }
}
