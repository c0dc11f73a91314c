package org.dandori.cli.succession;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.remote.SshFlags;
import org.dandori.cli.remote.StatusLine;
import org.dandori.cli.user.LoginCommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.startup.DomainLock;
import org.dandori.startup.DomainSettings;
import org.dandori.startup.DomainStart;
import org.dandori.startup.OtherMachines;
import org.dandori.startup.Restorer;
import org.dandori.startup.StrayNodes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Make a backup this account's domain.",
            "On a new machine it also starts the domain, brings back the nodes that were added over SSH, and prints the"
                    + " command for everyone else. The state that it replaces is kept."
        },
        footer = {
            "dandori domain restore /nfs/backups",
            "dandori domain stop && dandori domain restore lab.zip && dandori domain start"
        })
public final class DomainRestoreCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "A backup, or a folder of scheduled ones for its newest sound one.")
    String file = "";

    @Mixin
    PlacementOptions placement = new PlacementOptions();

    @Mixin
    SshFlags ssh = new SshFlags();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Home home = context.home();
        if (context.connector().process().isPresent()) {
            throw new CommandFailure(Exit.DOMAIN, "the domain is running; 'dandori domain stop' first");
        }
        try (StatusLine status = new StatusLine(context, 1)) {
            OtherMachines machines = ssh.machines(context, status);
            Optional<RecordedDomain> before = home.domain();
            Restorer.Report report =
                    Restorer.restore(home, context.resolve(file), placement.address(), placement.noLocalNode, machines);
            report.sentences().forEach(context::say);
            LoginCommand.keepLogin(home, before);
            if (report.sought()) {
                start(context, machines);
            } else {
                context.say("'dandori domain start' starts it.");
            }
        }
        return Exit.DONE;
    }

    private static void start(Context context, OtherMachines machines) throws IOException, InterruptedException {
        Home home = context.home();
        DomainSettings settings = DomainSettings.read(home);
        context.connector().startHere(new DomainStart(settings, "", 0)).close();
        DomainLock.markProvisional(home);
        try (Session session = context.connect()) {
            List<String> addresses = session.call(new ManagerRequest.GetInfo()).addresses();
            context.say("The domain is running" + (addresses.isEmpty() ? "" : " at " + addresses.get(0))
                    + (settings.noLocalNode() ? ", and runs no tasks on this machine." : "."));
            FollowReport.nodes(
                    context, session, Set.of(), StrayNodes.recall(machines, context.connector(), node -> true, true));
            session.call(new DomainRequest.GetOverview()).notices().forEach(notice -> context.say("Notice: " + notice));
            if (!addresses.isEmpty()) {
                context.say("Each user, and whoever runs an agent that was not added over SSH, needs this one command:"
                        + FollowReport.command(addresses.get(0))
                        + "\nThe first release lacks it. There it takes an upgrade, or a new invite.");
            }
        }
    }
}
