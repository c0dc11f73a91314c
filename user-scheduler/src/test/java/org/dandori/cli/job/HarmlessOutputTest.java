package org.dandori.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class HarmlessOutputTest {
    private static final String TEXT = "°C 段\t\u001b]0;title\u0007\u009b2J\r\n";

    @Test
    void aTerminalGetsTextButNoControlsHoweverTheBytesAreSplit() {
        assertThat(passByteByByte(true)).isEqualTo("°C 段\t\\x1b]0;title\\x07\\x9b2J\r\n");
    }

    @Test
    void aPipeGetsTheExactBytes() {
        assertThat(passByteByByte(false)).isEqualTo(TEXT);
    }

    private static String passByteByByte(boolean terminal) {
        ByteArrayOutputStream shown = new ByteArrayOutputStream();
        HarmlessOutput output =
                new HarmlessOutput(new PrintStream(shown, true, StandardCharsets.UTF_8), terminal, () -> {});
        for (byte value : TEXT.getBytes(StandardCharsets.UTF_8)) {
            output.write(value);
        }
        return shown.toString(StandardCharsets.UTF_8);
    }
}
