package org.dandori.remote.ssh;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Secrets;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.install.ServiceFolder;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Hop;
import org.dandori.remote.login.Logins;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshConfig;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.login.SshException;
import org.dandori.remote.ssh.MachineRequest.Machine;

/** Leads a node that was added over SSH to the domain's new manager. Every step can be repeated. */
public record NodeRecall(Client client, SshConfig config, Logins logins) {
    private static final int UNKNOWN_COMMAND = 2;
    private static final Duration JOIN_PATIENCE = Duration.ofSeconds(90);

    /** @param mayRestart an agent of the first release can be given a new address only by a restart, which ends its tasks */
    public void recall(Machine machine, boolean mayRestart) throws IOException {
        List<Hop> route = config.route(Destination.parse(machine.destination()));
        Endpoint manager = Objects.requireNonNull(client.welcome().term()).endpoint();
        try (SshConnection connection = logins.open(route)) {
            InstallTarget login = InstallTarget.survey(connection, false);
            SavedLogin passage = new SavedLogin(route, connection.hostKeys());
            boolean sameWay = machine.tunnelPort() > 0 && reopensTunnel(connection, manager, machine, passage, login);
            InstallTarget site = machine.system() ? InstallTarget.survey(connection.asRoot(logins), true) : login;
            ServiceFolder slot = agentOf(machine, site);
            // Even on the same port, as an earlier try may have opened that and gone no further.
            List<String> way = sameWay
                    ? List.of(Tunnels.nearEnd(machine.tunnelPort()))
                    : findWay(connection, manager, machine, passage, login);
            point(slot, manager.withAddresses(way), mayRestart, sameWay);
            if (slot.status().state() == ServiceFolder.State.STOPPED) {
                slot.restart();
            }
        }
    }

    private ServiceFolder agentOf(Machine machine, InstallTarget site) throws SshException {
        ServiceFolder.Purpose purpose =
                new ServiceFolder.Purpose(NodeInstaller.AGENT, client.welcome().domain(), machine.node());
        return site.slots().stream()
                .filter(slot -> slot.purpose().equals(purpose))
                .findFirst()
                .orElseThrow(() -> new SshException("its agent is no longer installed"));
    }

    /** On the port that the agent dials already, so that one of the first release finds it too. */
    private boolean reopensTunnel(
            SshConnection connection, Endpoint manager, Machine machine, SavedLogin passage, InstallTarget login)
            throws IOException {
        Endpoint nearEnd = manager.withAddresses(List.of(Tunnels.nearEnd(machine.tunnelPort())));
        // The manager tries it too, with the keys that it has brought along.
        return Tunnels.reopen(client, machine, passage, login)
                || !ReachProbe.addresses(connection, nearEnd).isEmpty();
    }

    private List<String> findWay(
            SshConnection connection, Endpoint manager, Machine machine, SavedLogin passage, InstallTarget login)
            throws IOException {
        boolean listens = !client.call(new ManagerRequest.GetInfo()).listen().isEmpty();
        List<String> direct = listens ? ReachProbe.addresses(connection, manager) : List.of();
        if (!direct.isEmpty()) {
            client.call(new MachineRequest.SetMachine(machine.withTunnel(0)));
            return direct;
        }
        try {
            return List.of(Tunnels.nearEnd(
                    Tunnels.open(client, machine, passage, login).port()));
        } catch (SshException e) {
            if (!listens || e.kind() != SshException.Kind.FORWARDING_REFUSED) {
                throw e;
            }
            return manager.addresses();
        }
    }

    private void point(ServiceFolder slot, Endpoint manager, boolean mayRestart, boolean sameWay) throws IOException {
        String name = slot.purpose().name();
        Shell.Result told =
                slot.dandori(Stream.concat(Stream.of("domain", "follow", "--node", name), manager.addresses().stream())
                        .toArray(String[]::new));
        if (told.exit() == UNKNOWN_COMMAND && sameWay && !mayRestart) {
            return;
        } else if (told.exit() != UNKNOWN_COMMAND || !mayRestart) {
            told.orFail("its agent could not be told the new address");
            return;
        }
        // A node that has a credential takes only the addresses from an invite.
        slot.write("invite", new Invite(manager, Secrets.fresh()).text());
        slot.restart();
        long deadline = System.nanoTime() + JOIN_PATIENCE.toNanos();
        while (!slot.read("log").contains("joined as") && System.nanoTime() - deadline < 0) {
            Threads.sleep(NodeListing.REFRESH, "it was interrupted");
        }
        // The agent has stored them, and the file would put them back after the next move.
        slot.delete("invite");
    }
}
