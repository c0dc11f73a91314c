package org.dandori.startup;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.manager.server.succession.Arrival;
import org.dandori.manager.server.succession.Forwarding;
import org.dandori.manager.server.succession.Placement;
import org.dandori.remote.install.Release;
import org.dandori.remote.login.Destination;
import org.dandori.remote.ssh.DomainMover;

/** Both ends of a move, on behalf of the command line, which sees no manager class. */
public final class Arrivals {
    private Arrivals() {}

    /** @param addresses empty if it was there already */
    public record Moved(String host, List<String> addresses, boolean survivesReboot) {}

    /** @param options for {@code domain receive} there */
    public static Moved move(
            OtherMachines machines, Client client, String host, List<String> options, Consumer<String> progress)
            throws IOException {
        try (Release release = machines.release()) {
            DomainMover.Moved moved = new DomainMover(client, options, progress)
                    .move(Destination.parse(host), machines.config(), machines.logins(), release);
            return new Moved(moved.host(), moved.addresses(), moved.survivesReboot());
        }
    }

    /** Whether the home awaits a domain, or has given one away. What it records is then no guide to what may start. */
    public static boolean isInTransit(Home home) {
        return Arrival.isPending(home) || Files.exists(Forwarding.file(home));
    }

    /**
     * Refuses unless the home can take the domain at no cost to anyone, and returns a word for the mover.
     *
     * @param earlier where the domain listens now
     */
    public static String check(Home home, Connector connector, String domain, String earlier, String listen)
            throws IOException, InterruptedException {
        Optional<RecordedDomain> own =
                home.domain().filter(recorded -> !recorded.host().isEmpty());
        boolean same = own.filter(recorded -> recorded.credential().domain().equals(domain))
                .isPresent();
        boolean running = connector.process().isPresent();
        Optional<Forwarding> forwarding = Forwarding.read(home);
        if (same && own.orElseThrow().runsAt(home) && running && forwarding.isEmpty() && !Arrival.isPending(home)) {
            return DomainMover.ALREADY_THERE;
        } else if (own.isPresent()
                && !same
                && (!own.get().runsAt(home) || DomainSettings.read(home).deliberate())) {
            throw new InputException(
                    "that account has another domain, on " + own.get().host() + "; use another account");
        }
        Credential node = forwarding.map(Forwarding::node).orElse(null);
        if (DomainLock.isReady(home) || DomainLock.forwards(home)) {
            try (Client client = connector.connect()) {
                requireIdle(client, forwarding.isPresent(), node == null ? "" : node.node());
            }
        }
        if (!running) {
            Placement.addressFor(earlier, new Placement.Wishes(listen, true, false));
        }
        return forwarding.isPresent() ? DomainMover.FORWARDS : "";
    }

    private static void requireIdle(Client client, boolean forwards, String node) throws IOException {
        if (!forwards && client.call(new DomainRequest.GetOverview()).activeJobs() > 0) {
            throw new InputException("that account's private domain has jobs that have not ended");
        }
        if (client.call(new DomainRequest.ListNodes()).nodes().stream()
                .anyMatch(each -> each.name().equals(node) && !each.running().isEmpty())) {
            throw new InputException("the process that its earlier manager left there runs tasks, and must restart;"
                    + " 'dandori node drain --wait " + node + "' first");
        }
    }

    public static void receiveBulk(Home home, InputStream in) throws IOException, InterruptedException {
        if (Arrival.isPending(home)) {
            // It waits for an earlier move, which has come to nothing.
            Stopper.stopDomain(home);
        }
        Arrival.receiveBulk(home, in);
    }

    /** Returns the addresses that the manager will have. */
    public static List<String> receiveRest(
            Home home, InputStream in, String listen, boolean noLocalNode, String ticketHash, String who)
            throws IOException, InterruptedException {
        Background.configureLogging();
        Stopper.stopDomain(home);
        return Arrival.receiveRest(home, in, new Placement.Wishes(listen, true, noLocalNode), ticketHash, who);
    }

    public static void discard(Home home) throws IOException {
        Arrival.discard(home);
    }

    static void keep(Home home, Placement placement) throws IOException {
        new DomainSettings(true, placement.noLocalNode(), true).write(home);
        StrayNodes.begin(home, false, OtherMachines.SshOptions.NONE);
    }
}
