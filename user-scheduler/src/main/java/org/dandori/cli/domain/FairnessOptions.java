package org.dandori.cli.domain;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.Durations;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The part of {@code domain set} that says when room is taken for fairness. */
final class FairnessOptions {
    @Option(
            names = "--fair-after",
            paramLabel = "TIME",
            description = "How long a task waits before room is taken for it from those above their share, or 'never'."
                    + " Default: 10m.")
    @Nullable
    String typed;

    boolean isGiven() {
        return typed != null;
    }

    void apply(Context context, Session session) throws IOException, InterruptedException {
        Double seconds =
                Values.optional("--fair-after", typed, text -> text.equals("never") ? 0 : Values.positiveTime(text));
        if (seconds != null) {
            session.call(new DomainRequest.SetFairAfter(seconds));
            context.say("For fairness, " + describe(seconds) + ".");
        }
    }

    static String describe(double fairAfter) {
        return fairAfter == 0
                ? "no room is ever taken from running tasks"
                : "room is taken for a task that has waited " + Durations.format(fairAfter);
    }
}
