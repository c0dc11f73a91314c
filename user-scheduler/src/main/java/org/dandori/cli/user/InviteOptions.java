package org.dandori.cli.user;

import org.dandori.cli.Context;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Numbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How long and how often an invite serves. */
public final class InviteOptions {
    @Option(
            names = "--expires",
            order = 50,
            paramLabel = "TIME",
            description = "How long the invite is good for. Default: a day.")
    @Nullable
    String expires;

    @Option(
            names = "--uses",
            order = 51,
            paramLabel = "N",
            description = "How many times it may be used. Default: once.")
    @Nullable
    String uses;

    public double seconds() {
        return expires == null ? 0 : Values.parse("--expires", expires, Values::positiveTime);
    }

    public int uses() {
        return uses == null ? 0 : Values.parse("--uses", uses, typed -> Numbers.parseWhole(typed, 1));
    }

    /** The invite alone goes to standard output. */
    public static void print(Context context, ManagerRequest.Invited invited, String howToUse) {
        context.out().println(invited.invite());
        context.say(howToUse + "\nThe invite serves " + (invited.uses() == 1 ? "once" : invited.uses() + " times")
                + " within " + Durations.format(invited.seconds()) + ". Keep it as you would a password.");
        if (!invited.remote()) {
            context.say(
                    "It works on the manager's own machine only; 'dandori domain start --listen :7470' opens the domain to others.");
        }
    }
}
