package org.dandori.internal.paths;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PatternCostTest {
    private static final List<String> SHAPES =
            List.of("in/x_s%d_R*.fq", "*/*_s%d_R1.fq", "**/*_s%d_*", "in/?_s%d_R[12].fq");

    private static String name(int number) {
        return "in/x_s" + number + "_R1.fq";
    }

    @Test
    void aPatternMeetsFewNamesWhereverItsOwnTextLies() {
        PathMap<Integer> map = new PathMap<>();
        IntStream.range(0, 2000).forEach(i -> map.put(name(i), i));
        for (String shape : SHAPES) {
            int met = 0;
            for (int i = 0; i < 2000; i++) {
                met += map.candidates(shape.formatted(i)).size();
            }
            assertThat(met).as(shape).isBetween(2000, 40_000);
        }
        map.putIfAbsent(name(5000), 5000);
        map.remove(name(7));
        assertThat(map.candidates("*/*_s5000_*")).contains(name(5000));
        assertThat(map.candidates("*/*_s7_R*")).doesNotContain(name(7));
    }

    @Test
    void aPathFindsThePatternsThatCoverIt() {
        PatternSearch search = new PatternSearch();
        IntStream.range(0, 100).forEach(i -> SHAPES.forEach(shape -> search.add(shape.formatted(i))));
        search.add("i*");
        assertThat(search.covering(name(42))).hasSize(SHAPES.size() + 1).contains("i*", "**/*_s42_*");
    }

    @Test
    void theCacheGivesWhatTheDiskDoesAndListsOnce(@TempDir Path folder) throws IOException {
        Files.createDirectories(folder.resolve("in/deep/.hidden"));
        for (int i = 0; i < 40; i++) {
            Files.createFile(folder.resolve(name(i)));
        }
        for (String file : List.of("top.fq", "in/deep/a.fq", "in/deep/.hidden/b.fq", "in/s[1].t")) {
            Files.createFile(folder.resolve(file));
        }
        GlobCache cache = new GlobCache(folder);
        List<String> patterns = IntStream.range(0, 20)
                .boxed()
                .flatMap(i -> SHAPES.stream().map(shape -> shape.formatted(i)))
                .toList();
        for (String pattern : patterns) {
            assertThat(cache.expand(pattern)).hasSize(1).isEqualTo(Globs.expand(folder, pattern));
        }
        for (String pattern : List.of(
                "*",
                "**",
                "**/*.fq",
                "in/**/*.fq",
                "*/deep",
                "in/*/",
                "**/.*",
                "in/s[1].t",
                "none/*",
                folder + "/*/d*",
                "in/../*.fq")) {
            assertThat(cache.expand(pattern)).as(pattern).isEqualTo(Globs.expand(folder, pattern));
        }
        Files.createFile(folder.resolve(name(99)));
        assertThat(cache.expand("in/*_s99_*")).isEmpty();
    }
}
