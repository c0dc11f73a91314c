package org.dandori.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.dandori.internal.paths.Globs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextTest {
    @Test
    void sizesAreBinaryHoweverSpelt() {
        assertThat(List.of("2G", "2g", "2 GB", "2GiB", "2Gi", "2048M", " 2,0 gb ", "2147483648B"))
                .allSatisfy(text -> assertThat(Sizes.parse(text)).isEqualTo(2L << 30));
        assertThat(Sizes.parse("0")).isZero();
        assertThat(List.of(512L, 1536L, (1L << 20) - 1, 16_857_746_637L).stream()
                        .map(Sizes::format))
                .containsExactly("512B", "1.5K", "1M", "15.7G");
        assertThatThrownBy(() -> Sizes.parse("2048")).hasMessageContaining("no unit");
        assertThatThrownBy(() -> Sizes.parse("1,024M")).hasMessageContaining("ambiguous");
        assertThatThrownBy(() -> Sizes.parse("99999999P")).hasMessageContaining("too large");
        assertThatThrownBy(() -> Sizes.parse("-1G")).hasMessageContaining("not a size");
    }

    @Test
    void thousandsAreReadWhereTheyAreUnambiguous() {
        assertThat(List.of("1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5"))
                .allSatisfy(text -> assertThat(Numbers.parse(text)).isEqualTo(1234.5));
    }

    @Test
    void hoursShowTheirWeekTheirGapsAndWhatIsLeft() {
        Hours nights = Hours.parse("Mon-Fri 18-8, Sat-Sun");
        assertThat(nights.week())
                .startsWith("Mon 18:00-24:00", "Tue 00:00-08:00, 18:00-24:00")
                .endsWith("Sun all day");
        assertThat(nights.gaps()).containsExactly("Mon 00:00-08:00");
        for (String whole : List.of("Mon-Fri 18-8, Sat-Sun, Mon 00:00-08:00", "18-8", "Sat-Sun", "Mon-Fri 18-24")) {
            assertThat(Hours.parse(whole).gaps()).as(whole).isEmpty();
        }
        LocalDateTime sundayEvening = LocalDateTime.of(2024, 1, 7, 23, 0, 30);
        assertThat(nights.secondsLeft(sundayEvening)).isEqualTo(3570);
        assertThat(nights.secondsClosed(sundayEvening)).isEqualTo(18 * 3600);
        assertThat(Hours.parse("Mon-Sun").secondsLeft(sundayEvening)).isInfinite();
    }

    @Test
    void times() {
        assertThat(List.of("5400", "90m", "1.5 h", "1,5 Hours", "1h 30min", "1:30:00", "0-01:30:00"))
                .allSatisfy(text -> assertThat(Durations.parse(text)).isEqualTo(5400));
        assertThat(List.of(0.0, 0.04, 2.54, 59.97, 3599.7, 3900.0, 90_000.0).stream()
                        .map(Durations::format))
                .containsExactly("0s", "40ms", "2.5s", "1m", "1h", "1h05m", "1d01h");
        assertThatThrownBy(() -> Durations.parse("1:30")).hasMessageContaining("1h30m or 1m30s");
        for (String bad : List.of("", "1h30", "soon", "-5s", "3 months")) {
            assertThatThrownBy(() -> Durations.parse(bad)).isInstanceOf(InputException.class);
        }
    }

    @Test
    void nearestNames() {
        List<String> names = List.of("run", "retries", "memory", "after");
        assertThat(Nearest.of("retrys", names)).contains("retries");
        assertThat(Nearest.of("mem", names)).contains("memory");
        assertThat(Nearest.of("atfer", names)).contains("after");
        assertThat(Nearest.of("colour", names)).isEmpty();
    }

    @Test
    void patterns() {
        assertThat(List.of("a-1", "a-", "a-x/y", "b-1"))
                .filteredOn(id -> Globs.matches("a-*", id))
                .hasSize(3);
        assertThat(List.of("t1", "t5", "tx", "t12"))
                .filteredOn(id -> Globs.matches("t[!2-9x]", id))
                .containsOnly("t1");
        assertThat(List.of("a.c", "d/a.c", "d/e/a.c", ".git/a.c"))
                .filteredOn(path -> Globs.matchesPath("**/*.c", path))
                .containsExactly("a.c", "d/a.c", "d/e/a.c");
        assertThat(Globs.matchesPath("*.c", "d/a.c")).isFalse();
        assertThat(Globs.matches("*a".repeat(200) + "b", "a".repeat(1000))).isFalse();
    }

    @Test
    void patternsOnDisk(@TempDir Path folder) throws IOException {
        Files.createDirectories(folder.resolve("d/e"));
        for (String name : List.of("b.c", "a.c", ".h.c", "d/e/x.c", "s[1].t", "s1.t")) {
            Files.createFile(folder.resolve(name));
        }
        Files.createSymbolicLink(folder.resolve("d/loop"), folder.resolve("d"));
        assertThat(Globs.expand(folder, "*.c")).containsExactly("a.c", "b.c");
        assertThat(Globs.expand(folder, "d/**/x.c")).contains("d/e/x.c");
        assertThat(Globs.expand(folder, folder + "/a.?")).containsExactly(folder + "/a.c");
        assertThat(Globs.expand(folder, "s[1].t")).containsExactly("s[1].t");
        assertThat(Globs.expand(folder, "none/*")).isEmpty();
    }

    @Test
    void shownTextCannotControlATerminal() {
        assertThat(Printable.line("é\033[2J\n" + (char) 0x202e)).isEqualTo("é\\x1b[2J\\n\\u202e");
        assertThat(Printable.lines("a\r\n\tb\r")).isEqualTo("a\n\tb\\r");
        assertThat(Printable.shorten("abcdefgh", 6)).isEqualTo("abc...");
    }

    @Property(seed = "1", tries = 200)
    void quotedWordsSplitBack(@ForAll List<String> words) {
        assertThat(ShellWords.split(ShellWords.join(words))).isEqualTo(words);
    }

    @Property(seed = "1", tries = 200)
    void anEscapedNameMatchesItself(@ForAll String tail) {
        String name = "[a]*?" + tail;
        assertThat(Globs.matches(Globs.escape(name), name)).isTrue();
        assertThat(Globs.matches(Globs.escape(name), "axy" + tail)).isFalse();
        assertThat(Globs.unescape(Globs.escape(name))).isEqualTo(name);
    }
}
