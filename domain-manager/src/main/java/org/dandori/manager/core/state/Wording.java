package org.dandori.manager.core.state;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Choices;
import org.dandori.internal.text.Printable;
import org.dandori.table.Requirements;

/** Pieces of the messages that several parts write. Nothing reads them back. */
public final class Wording {
    public static final int MOST_NAMES = 4;

    private Wording() {}

    public static String of(Ending ending) {
        return ending.message().isEmpty() ? status(ending, "killed by ") : ending.message();
    }

    public static String status(Ending ending, String beforeSignal) {
        if (ending.signal() != null) {
            return beforeSignal + "signal " + ending.signal();
        }
        return ending.exit() != null
                ? "exit status " + ending.exit()
                : ending.kind().name().toLowerCase(Locale.ROOT);
    }

    /** Completes "which". */
    public static String happened(State state) {
        return state == State.FAILED ? "failed" : "was " + state.word();
    }

    public static String some(List<String> names) {
        return some(names, names.size());
    }

    public static String of(Requirements requires) {
        StringJoiner text = new StringJoiner(", ");
        BiConsumer<String, List<String>> part = (name, values) -> {
            if (!values.isEmpty()) {
                text.add(name + " "
                        + Printable.line(Choices.describe(values, name.equals("labels") ? " and " : " or ")));
            }
        };
        part.accept("node", requires.node());
        part.accept("group", requires.group());
        part.accept("arch", requires.arch());
        part.accept("os", requires.os());
        part.accept("labels", requires.labels());
        return text.toString();
    }

    public static String some(List<String> names, int count) {
        String first = String.join(", ", names.subList(0, Math.min(MOST_NAMES, names.size())));
        return count > MOST_NAMES ? first + " and " + (count - MOST_NAMES) + " more" : first;
    }

    public static String plural(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
