package org.dandori.cli.succession;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.cli.user.LoginCommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.startup.Arrivals;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code domain move} runs on the new machine. */
@Command(description = "Take one step of receiving a domain.", footer = "dandori domain receive discard")
public final class DomainReceiveCommand extends Subcommand {
    @Parameters(paramLabel = "STEP", description = "check, bulk, rest or discard. The middle two read standard input.")
    String step = "";

    @Option(names = "--domain", paramLabel = "ID", description = "Which domain it is.")
    String domain = "";

    @Option(names = "--earlier", paramLabel = "HOST:PORT", description = "Where it listens now.")
    String earlier = "";

    @Option(names = "--ticket-hash", paramLabel = "HASH", description = "Of the secret that will let it start.")
    String ticketHash = "";

    @Option(names = "--by", paramLabel = "USER", description = "Who is moving it.")
    String who = "";

    @Mixin
    PlacementOptions placement = new PlacementOptions();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Home home = context.home();
        switch (step) {
            case "check" ->
                context.out().println(Arrivals.check(home, context.connector(), domain, earlier, placement.address()));
            case "bulk" -> Arrivals.receiveBulk(home, context.in());
            case "rest" -> {
                LoginCommand.keepLogin(home, home.domain());
                Arrivals.receiveRest(home, context.in(), placement.address(), placement.noLocalNode, ticketHash, who)
                        .forEach(context.out()::println);
            }
            case "discard" -> Arrivals.discard(home);
            default -> throw new InputException("there is no step " + Printable.quote(step));
        }
        return Exit.DONE;
    }
}
