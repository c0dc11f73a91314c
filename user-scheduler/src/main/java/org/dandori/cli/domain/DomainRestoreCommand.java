package org.dandori.cli.domain;

import java.io.IOException;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.home.Home;
import org.dandori.startup.Restorer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Make a backup this account's domain.",
            "Stop the domain first. The state that it replaces is kept. Nodes and users need no new invites if it listens at the same address."
        },
        footer = {"dandori domain stop && dandori domain restore lab.zip && dandori domain start"})
public final class DomainRestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "From 'dandori domain backup'.")
    String file = "";

    @Override
    protected int run(Context context) throws IOException {
        Home home = context.home();
        if (context.connector().process().isPresent()) {
            throw new CommandFailure(Exit.DOMAIN, "the domain is running; 'dandori domain stop' first");
        }
        Restorer.restore(home, context.resolve(file)).forEach(context::say);
        context.say("'dandori domain start' starts it.");
        return Exit.DONE;
    }
}
