package org.dandori.cli.policy;

import java.util.function.Supplier;
import org.dandori.cli.Values;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.policy.Budget;
import org.jspecify.annotations.Nullable;

/** Reads {@code --budget} and {@code --steps}. */
public final class Budgets {
    private Budgets() {}

    /** Gives a fresh budget for each call of a policy. */
    public static Supplier<Budget> of(@Nullable String time, @Nullable String steps, Supplier<Budget> usual) {
        if (time != null && steps != null) {
            throw new InputException("give --budget or --steps, not both");
        }
        if (time != null) {
            double seconds = Values.parse("--budget", time, Durations::parse);
            return () -> Budget.seconds(seconds);
        }
        if (steps != null) {
            long count = Values.parse("--steps", steps, typed -> Numbers.parseWhole(typed, 0));
            return () -> Budget.steps(count);
        }
        return usual;
    }
}
