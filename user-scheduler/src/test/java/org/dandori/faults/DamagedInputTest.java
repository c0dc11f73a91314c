package org.dandori.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Sound inputs with a few words or signs changed, put to the fuzzers' checks. */
class DamagedInputTest {
    private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|[\\w.]+|\\W");
    private static final List<String> MESSAGES = WireFuzzer.seeds();
    private static final List<String> PIECES = List.of(
            "",
            " ",
            "\n",
            "\"",
            "'",
            "\\",
            "[",
            "]",
            "{",
            "}",
            ":",
            ",",
            "*",
            "-",
            "=",
            "$(",
            "@",
            "..",
            "0",
            "-1",
            "0.5",
            "1e308",
            "1e999",
            "NaN",
            "2147483648",
            "99999999999999999999",
            "null",
            "true",
            "[]",
            "{}",
            "[null]",
            "\"\"",
            "\" \"",
            "\"\\u0000\"",
            "\"\\u001b\"",
            "\"\\ud800\"",
            "\"\\0\"",
            "\"\\e\"",
            "\u001b",
            "é");

    @Example
    void theUndamagedInputsAreRead() throws IOException {
        for (String seed : InputFuzzer.SEEDS) {
            assertThat(InputFuzzer.accepts(seed)).as(seed).isTrue();
        }
        for (String seed : MESSAGES) {
            assertThat(WireFuzzer.accepts(seed.getBytes(UTF_8))).as(seed).isTrue();
        }
    }

    @Property(tries = 2000, seed = "1")
    void aUsersFileIsReadOrRefusedInPrintableWords(@ForAll long seed) {
        String text = damage(InputFuzzer.SEEDS, new Random(seed));
        assertThatCode(() -> InputFuzzer.accepts(text)).as("%s", text).doesNotThrowAnyException();
    }

    @Property(tries = 5000, seed = "1")
    void aMessageReadsBackOrIsCalledMalformed(@ForAll long seed) {
        String text = damage(MESSAGES, new Random(seed));
        assertThatCode(() -> WireFuzzer.accepts(text.getBytes(UTF_8)))
                .as("%s", text)
                .doesNotThrowAnyException();
    }

    private static String damage(List<String> seeds, Random random) {
        String seed = seeds.get(random.nextInt(seeds.size()));
        String[] tokens = TOKEN.matcher(seed.substring(1))
                .results()
                .map(MatchResult::group)
                .toArray(String[]::new);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            tokens[random.nextInt(tokens.length)] = random.nextInt(4) == 0
                    ? tokens[random.nextInt(tokens.length)]
                    : PIECES.get(random.nextInt(PIECES.size()));
        }
        return seed.charAt(0) + String.join("", tokens);
    }
}
