package org.dandori.cli.domain;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.Durations;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The part of {@code domain set} that bounds how long a task runs. */
final class MaxTimeOption {
    @Option(
            names = "--max-time",
            paramLabel = "TIME",
            description = "Fail a task that has run for this long, or 'none'.")
    @Nullable
    String typed;

    boolean isGiven() {
        return typed != null;
    }

    void apply(Context context, Session session) throws IOException, InterruptedException {
        if (typed == null) {
            return;
        }
        double seconds = typed.equalsIgnoreCase("none") ? 0 : Values.parse("--max-time", typed, Values::positiveTime);
        session.call(new DomainRequest.SetMaxTime(seconds)).notes().forEach(context::say);
        context.say(
                seconds == 0
                        ? "Tasks may run for any length of time."
                        : "A task may run for " + Durations.format(seconds) + ".");
    }
}
