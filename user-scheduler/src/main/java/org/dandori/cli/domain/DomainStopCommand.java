package org.dandori.cli.domain;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.startup.DomainLock;
import org.dandori.startup.Stopper;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Stop the domain's manager, keeping its jobs.",
            "Tasks on other nodes run on until their lease ends, and then freeze. Those on the manager's own machine start"
                    + " afresh when it does."
        },
        footer = "dandori domain stop")
public final class DomainStopCommand extends Subcommand {
    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Home home = context.home();
        if (DomainLock.forwards(home)) {
            // Typed on the machine that the domain has left, it can hardly mean the manager that has just taken over.
            Stopper.stopDomain(home);
            context.say("Stopped forwarding, and any tasks on this machine. The domain's manager is elsewhere, and runs"
                    + " on; a second 'dandori domain stop' stops that.");
        } else if (home.domain().filter(domain -> !domain.runsAt(home)).isPresent()) {
            try (Session session = context.connect()) {
                String host = session.call(new ManagerRequest.GetInfo()).host();
                session.call(new ManagerRequest.StopManager());
                context.say(
                        "Stopped the domain. 'dandori domain start' on " + host + " starts it again, with its jobs.");
            }
        } else if (Stopper.stopDomain(home)) {
            Stopper.stopScheduler(home);
            context.say("Stopped the domain. 'dandori domain start' starts it again, with its jobs.");
        } else {
            context.say("The domain is not running.");
        }
        return Exit.DONE;
    }
}
