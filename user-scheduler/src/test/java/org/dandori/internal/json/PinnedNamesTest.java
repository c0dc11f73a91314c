package org.dandori.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.cli.JsonOutput;
import org.dandori.releases.Pinned;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What a release has stored or sends must still be read, and what is sent to it must keep its names. */
class PinnedNamesTest {
    @Test
    void everyReleasedNameIsStillThere() throws IOException {
        Pinned pinned = new Pinned("names");
        WireNames present = new WireNames(Formats.all(), pinned.lines());

        assertThat(present.faults)
                .as("changes to stored and wire names; @WireName keeps a name whose Java name changes")
                .isEmpty();
        pinned.addIfAsked(present.lines);
    }

    interface Released {
        sealed interface Order {}

        record Paint(List<Colour> colours, int coats) implements Order {}

        enum Colour {
            RED,
            GREEN
        }
    }

    interface Renamed {
        sealed interface Wish {}

        @WireName("paint")
        record Coat(
                List<Hue> colours,
                @WireName("coats") int layers,
                String brush,
                @Nullable Hue edge) implements Wish {}

        record Strip() implements Wish {}

        enum Hue {
            BLUE,
            @WireName("red")
            CRIMSON,
            GREEN
        }
    }

    interface Broken {
        sealed interface Demand {}

        record Paint(List<Tint> colours, double coats, Tint edge) implements Demand {}

        enum Tint {
            CRIMSON,
            GREEN
        }
    }

    private static Set<String> faultsOf(Class<?> later) {
        return new WireNames(
                        Map.of("order", later), new WireNames(Map.of("order", Released.Order.class), Set.of()).lines)
                .faults;
    }

    @Test
    void additionsAndRenamesThatKeepTheirWireNamesPass() throws IOException {
        assertThat(faultsOf(Renamed.Wish.class)).isEmpty();

        Renamed.Coat coat = new Renamed.Coat(List.of(Renamed.Hue.CRIMSON), 2, "", null);
        byte[] released = Json.bytes(new Released.Paint(List.of(Released.Colour.RED), 2), Released.Order.class);
        assertThat(Json.bytes(coat, Renamed.Wish.class)).isEqualTo(released);
        assertThat(Json.read(released, Renamed.Wish.class)).isEqualTo(coat);
        assertThat(JsonOutput.mapper().valueToTree(coat).fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder("colours", "coats", "brush", "edge");
    }

    @Test
    void aRenameAChangedTypeAndAFieldThatOldDataLacksAreCaught() {
        assertThat(faultsOf(Broken.Demand.class))
                .map(fault -> fault.replace("PinnedNamesTest.Released.", ""))
                .containsExactly(
                        "Colour: red is gone",
                        "Paint: coats was int and is now double",
                        "Paint: edge is new and has no default; make it nullable");
    }
}
