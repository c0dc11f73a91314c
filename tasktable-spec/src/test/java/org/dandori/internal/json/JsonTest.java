package org.dandori.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class JsonTest {
    enum Colour {
        DARK_RED
    }

    sealed interface Figure {}

    record Dot() implements Figure {}

    record Box(int width, Colour colour) implements Figure {
        Box {
            if (width < 0) {
                throw new IllegalArgumentException("no negative widths");
            }
        }
    }

    record All(
            String text,
            @Nullable String maybe,
            long count,
            @Nullable Integer exit,
            double amount,
            boolean flag,
            List<Figure> figures,
            Map<String, Long> sizes) {}

    @Test
    void emptiesAreLeftOutButANullableZeroIsNot() throws IOException {
        All empty = new All("", null, 0, null, 0, false, List.of(), Map.of());
        assertThat(Json.text(empty)).isEqualTo("{}");
        assertThat(Json.read("{\"newer\":{\"a\":[1]}}", All.class)).isEqualTo(empty);
        assertThat(Json.text(new All("", "", 0, 0, 0, false, List.of(new Box(0, Colour.DARK_RED)), Map.of())))
                .isEqualTo("{\"maybe\":\"\",\"exit\":0,\"figures\":[{\"box\":{\"colour\":\"dark_red\"}}]}");
    }

    @Property(tries = 200, seed = "1")
    void whatIsWrittenIsReadBackFromOneLine(
            @ForAll String text, @ForAll long count, @ForAll double amount, @ForAll boolean flag) throws IOException {
        All all = new All(
                text + "\n",
                text,
                count,
                7,
                flag ? amount : Double.POSITIVE_INFINITY,
                flag,
                List.of(new Dot()),
                Map.of(text, count));
        assertThat(Json.text(all)).doesNotContain("\n");
        assertThat(Json.read(Json.bytes(all), All.class)).isEqualTo(all);
        assertThat(Json.readStrictly(Json.completeBytes(all, All.class), All.class))
                .isEqualTo(all);
    }

    @Property(tries = 2000, seed = "2")
    void damageIsReadOrCalledMalformedAndNothingElse(
            @ForAll @IntRange(max = 1000) int place, @ForAll byte value, @ForAll boolean cut) {
        byte[] bytes = Json.bytes(
                new All("a", "b", 12, 3, 1.5, true, List.of(new Dot(), new Box(2, Colour.DARK_RED)), Map.of("k", 1L)));
        bytes[place % bytes.length] = value;
        try {
            assertThat(Json.read(cut ? Arrays.copyOf(bytes, place % bytes.length) : bytes, All.class))
                    .isNotNull();
            assertThat(cut).isFalse();
        } catch (MalformedException e) {
            assertThat(e).hasMessageMatching("(?s).+");
        }
    }

    @Test
    void faultsNameTheirPlace() {
        Map.of(
                        "{'count':'x'}",
                        "/count",
                        "{'figures':[null]}",
                        "/figures/0",
                        "{'figures':[{'box':{}}]}",
                        "'colour' is missing",
                        "{'figures':[{'ring':{}}]}",
                        "none of dot, box",
                        "{'figures':[{'box':{'width':-1,'colour':'dark_red'}}]}",
                        "no negative widths",
                        "{} {}",
                        "more follows",
                        "{'x':" + "[".repeat(1000),
                        "nesting")
                .forEach((text, cause) -> assertThatThrownBy(() -> Json.read(text.replace('\'', '"'), All.class))
                        .isInstanceOf(MalformedException.class)
                        .hasMessageContaining(cause));
        assertThatThrownBy(() -> Json.readStrictly("{\"cuont\":1}".getBytes(StandardCharsets.UTF_8), All.class))
                .hasMessageContaining("did you mean 'count'");
    }
}
