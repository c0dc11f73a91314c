package org.dandori.cli.succession;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.remote.SshFlags;
import org.dandori.cli.remote.StatusLine;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.startup.Arrivals;
import org.dandori.startup.OtherMachines;
import org.dandori.startup.StrayNodes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Move the running domain to another machine, over SSH.",
            "Tasks go on. The old machine forwards nodes and users, who learn the new address as they connect. If it is"
                    + " cut short, repeat it."
        },
        footer = {"dandori domain move server2", "dandori domain move dandori@server2 --listen :7471"})
public final class DomainMoveCommand extends Subcommand {
    @Parameters(paramLabel = "[USER@]HOST[:PORT]", description = "That account then runs the manager.")
    String host = "";

    @Mixin
    PlacementOptions placement = new PlacementOptions();

    @Mixin
    SshFlags ssh = new SshFlags();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        List<String> options = placement.words();
        try (StatusLine status = new StatusLine(context, 1);
                Session session = context.connect()) {
            OtherMachines machines = ssh.machines(context, status);
            // Refuses anyone but an admin, and a manager that is too old, before anything is uploaded.
            session.call(new SuccessionRequest.GetBackups());
            ManagerRequest.Info old = session.call(new ManagerRequest.GetInfo());
            List<String> beyondRelay = StrayNodes.beyondRelay(session.client());
            Set<String> up = session.call(new DomainRequest.ListNodes()).nodes().stream()
                    .filter(NodeStatus::up)
                    .map(NodeStatus::name)
                    .collect(Collectors.toSet());
            Arrivals.Moved moved;
            try {
                moved = Arrivals.move(machines, session.client(), host, options, step -> status.step(host, step));
            } catch (IOException e) {
                throw new CommandFailure(Exit.DOMAIN, host + ": " + e.getMessage());
            }
            session.close();
            status.close();
            session.rideOutRestarts(outage -> {});
            if (!moved.addresses().isEmpty()) {
                follow(context, moved.addresses());
            }
            ManagerRequest.Info now = session.call(new ManagerRequest.GetInfo());
            context.say("The domain " + (moved.addresses().isEmpty() ? "is already on " : "has moved to ") + now.host()
                    + ".");
            FollowReport.nodes(
                    context,
                    session,
                    up,
                    StrayNodes.recall(machines, context.connector(), beyondRelay::contains, false));
            if (!moved.addresses().isEmpty()) {
                advise(context, old, moved);
            }
        }
        return Exit.DONE;
    }

    /** So that this account does not depend on the old machine. If that is this one, its own process sees to it. */
    private static void follow(Context context, List<String> addresses) throws IOException {
        Home home = context.home();
        Optional<RecordedDomain> login =
                home.domain().filter(domain -> domain.host().isEmpty());
        if (login.isPresent()) {
            Credential credential = login.get().credential();
            Endpoint known = credential.endpoint();
            home.record(new RecordedDomain(
                    "", credential.at(known.withAddresses(addresses).orElse(known))));
        }
    }

    private static void advise(Context context, ManagerRequest.Info old, Arrivals.Moved moved) {
        if (!moved.survivesReboot()) {
            context.warn(
                    moved.host() + " offers neither systemd nor cron, so after a reboot 'dandori domain start --on "
                            + moved.host() + "' must start it");
        }
        if (!old.listen().isEmpty()) {
            context.say(old.host() + " forwards whoever has not followed yet, which the first release never does."
                    + " Once it is switched off, they need:"
                    + FollowReport.command(moved.addresses().get(0)));
        }
    }
}
