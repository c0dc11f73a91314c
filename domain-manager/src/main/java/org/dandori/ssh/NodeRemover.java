package org.dandori.ssh;

import java.io.IOException;
import org.dandori.internal.wire.Client;
import org.dandori.ssh.MachineRequest.Machine;
import org.dandori.ssh.install.Site;
import org.dandori.ssh.install.Slot;
import org.dandori.ssh.login.Connection;
import org.dandori.ssh.login.Destination;
import org.dandori.ssh.login.Logins;
import org.dandori.ssh.login.SshConfig;

/** Takes off a machine everything that adding it put there. */
public final class NodeRemover {
    private NodeRemover() {}

    /** If the machine cannot be reached, the manager keeps its record, so that this can be tried again. */
    public static void uninstall(Client client, Machine machine, SshConfig config, Logins logins) throws IOException {
        try (Connection connection = logins.open(config.route(Destination.parse(machine.destination())))) {
            Site login = Site.survey(connection, false);
            Site site = machine.system() ? Site.survey(connection.asRoot(logins), true) : login;
            Slot.Purpose purpose =
                    new Slot.Purpose(Enlistment.AGENT, client.welcome().domain(), machine.node());
            for (Slot slot : site.slots()) {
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

    static void erase(Slot agent, boolean program) throws IOException {
        agent.stop();
        // Fails if the agent never could run there, and then there is no state to delete.
        agent.dandori("node", "forget", agent.purpose().name());
        agent.remove(program);
    }
}
