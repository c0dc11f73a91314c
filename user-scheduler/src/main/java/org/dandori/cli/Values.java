package org.dandori.cli;

import java.util.Locale;
import java.util.function.Function;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Reads options' values as a table's cells are read, naming the option in any complaint. */
public final class Values {
    private Values() {}

    public static <T> T parse(String option, String typed, Function<String, T> reader) {
        try {
            return reader.apply(typed);
        } catch (InputException e) {
            throw new InputException(option + ": " + e.getMessage(), e);
        }
    }

    /** Null where the option was not given. */
    public static <T> @Nullable T optional(String option, @Nullable String typed, Function<String, T> reader) {
        return typed == null ? null : parse(option, typed, reader);
    }

    public static double positive(String typed) {
        double value = Numbers.parse(typed, 0);
        if (value == 0) {
            throw new InputException("it must be above 0");
        }
        return value;
    }

    public static double positiveTime(String typed) {
        double seconds = Durations.parse(typed);
        if (seconds == 0) {
            throw new InputException("it must be longer than 0s");
        }
        return seconds;
    }

    public static boolean yesOrNo(String typed) {
        return switch (typed.toLowerCase(Locale.ROOT)) {
            case "yes", "true", "on" -> true;
            case "no", "false", "off" -> false;
            default -> throw new InputException(Printable.quote(typed) + " is neither yes nor no");
        };
    }
}
