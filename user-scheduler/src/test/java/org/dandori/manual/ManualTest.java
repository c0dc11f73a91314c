package org.dandori.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The manual leads to nothing that is not there. */
class ManualTest {
    @Test
    void everyLinkAndAnchorResolves() throws IOException {
        List<Page> pages = Page.all();
        List<String> broken = new ArrayList<>();
        for (Page page : pages) {
            page.links().stream()
                    .filter(link -> !resolves(page, link))
                    .forEach(link -> broken.add(Page.ROOT.relativize(page.file()) + ": " + link));
        }

        assertThat(pages).flatMap(Page::links).isNotEmpty();
        assertThat(broken).isEmpty();
    }

    private static boolean resolves(Page page, String link) {
        Path target = target(page, link);
        int hash = link.indexOf('#');
        return Files.exists(target) && (hash < 0 || Page.at(target).anchors().contains(link.substring(hash + 1)));
    }

    private static Path target(Page page, String link) {
        String path = link.replaceAll("#.*", "");
        return path.isEmpty() ? page.file() : page.file().resolveSibling(path).normalize();
    }
}
