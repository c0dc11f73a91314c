package org.dandori.remote.ssh;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.ManagerRequest;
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
            if (!sameWay) {
                point(slot, manager.withAddresses(findWay(connection, manager, machine, passage, login)), mayRestart);
            }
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

    /** On the port that the agent dials already, so that it need not be told anything. */
    private boolean reopensTunnel(
            SshConnection connection, Endpoint manager, Machine machine, SavedLogin passage, InstallTarget login)
            throws IOException {
        Endpoint nearEnd = manager.withAddresses(List.of(Tunnels.nearEnd(machine.tunnelPort())));
        // The manager tries it too, with the keys that it has brought along.
        return !ReachProbe.addresses(connection, nearEnd).isEmpty()
                || Tunnels.reopen(client, machine, passage, login)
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

    private void point(ServiceFolder slot, Endpoint manager, boolean mayRestart) throws IOException {
        String name = slot.purpose().name();
        Shell.Result told =
                slot.dandori(Stream.concat(Stream.of("domain", "follow", "--node", name), manager.addresses().stream())
                        .toArray(String[]::new));
        if (told.exit() != UNKNOWN_COMMAND || !mayRestart) {
            told.orFail("its agent could not be told the new address");
            return;
        }
        // A node that has a credential takes only the addresses from an invite.
        slot.write("invite", new Invite(manager, Secrets.fresh()).text());
        slot.restart();
    }
}
