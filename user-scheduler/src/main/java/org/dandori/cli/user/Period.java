package org.dandori.cli.user;

import org.dandori.cli.Times;
import org.dandori.cli.Values;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --since} and {@code --until} say, in seconds since 1970. A side that is open is 0.
 *
 * @param until the first moment that is left out
 */
record Period(double since, double until) {
    static Period parse(@Nullable String since, @Nullable String until) {
        double from = since == null ? 0 : Values.parse("--since", since, Times::parse);
        double to = until == null ? 0 : Values.parse("--until", until, Times::parse);
        if (from > Times.now()) {
            throw new InputException("--since: " + since + " has not come yet");
        }
        if (until != null && to <= Math.max(0, from)) {
            throw new InputException("--until: " + until + " is not after the start. A date means the start of its"
                    + " day, so give the day after the last that you want");
        }
        return new Period(Math.max(0, from), to);
    }
}
