package org.dandori.agent.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class RecentOutputTest {
    private final RecentOutput output = new RecentOutput();

    private String pictureAfter(String... pieces) {
        for (String piece : pieces) {
            byte[] bytes = piece.replace('^', '\u001b').getBytes(StandardCharsets.UTF_8);
            output.add(bytes, bytes.length);
        }
        return new String(output.picture(), StandardCharsets.UTF_8).replace('\u001b', '^');
    }

    @Test
    void questionsToTheWindowAreNotAskedAgain() {
        assertThat(pictureAfter("é^[6n^[>c^]11;?\u0007^[31mred^[m")).isEqualTo("é^[31mred^[m");
    }

    @Test
    void aProgramThatFillsTheScreenLeavesOnlyItsModes() {
        assertThat(pictureAfter("$ vi\n^[?10", "49h^[?1;2004h^=^[?25ltext^[?2004l"))
                .isEqualTo("^[?1049h^[?1h^[?25l^=");
        assertThat(pictureAfter("^[?1l^>^[?25h^[?1049l$ ")).isEqualTo("$ ");
    }

    @Test
    void aLongOutputIsShownFromTheStartOfALine() {
        assertThat(pictureAfter("0123456789\n".repeat(60_000)))
                .startsWith("0123456789\n")
                .hasSizeLessThan(40_000);
        assertThat(output.read(output.end() - 4, 100))
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("789\n");
    }
}
