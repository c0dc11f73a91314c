package org.dandori.remote.ssh;

import java.io.IOException;
import org.dandori.internal.wire.Client;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.install.ServiceFolder;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Logins;
import org.dandori.remote.login.SshConfig;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.ssh.MachineRequest.Machine;

/** Takes off a machine everything that adding it put there. */
public final class NodeRemover {
    private NodeRemover() {}

    /** If the machine cannot be reached, the manager keeps its record, so that this can be tried again. */
    public static void uninstall(Client client, Machine machine, SshConfig config, Logins logins) throws IOException {
        try (SshConnection connection = logins.open(config.route(Destination.parse(machine.destination())))) {
            InstallTarget login = InstallTarget.survey(connection, false);
            InstallTarget site = machine.system() ? InstallTarget.survey(connection.asRoot(logins), true) : login;
            ServiceFolder.Purpose purpose = new ServiceFolder.Purpose(
                    NodeInstaller.AGENT, client.welcome().domain(), machine.node());
            for (ServiceFolder slot : site.slots()) {
                if (slot.purpose().equals(purpose)) {
                    erase(slot, true);
                }
            }
            login.authorize(Tunnels.tag(client, machine.node()), "");
        } catch (IOException e) {
            client.call(new MachineRequest.SetMachine(machine.withTunnel(0)));
            throw e;
        }
        client.call(new MachineRequest.ForgetMachine(machine.node()));
    }

    static void erase(ServiceFolder agent, boolean program) throws IOException {
        agent.stop();
        // Fails if the agent never could run there, and then there is no state to delete.
        agent.dandori("node", "forget", agent.purpose().name());
        agent.remove(program);
    }
}
