package org.dandori.remote.ssh;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Endpoint;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.SshException;
import org.dandori.remote.ssh.MachineRequest.Machine;
import org.dandori.remote.ssh.MachineRequest.Opened;

/** The admin's side of a tunnel: has the manager open one, first letting it in where it has no key of its own. */
final class Tunnels {
    // Below the range from which Linux gives ports to outgoing connections, so that the port stays free.
    private static final int FIRST_PORT = 20_000;
    private static final int LAST_PORT = 32_000;
    private static final int PORT_TRIES = 3;

    /** @param keyAdded whether a line was added to the account's authorized_keys */
    record Open(int port, boolean keyAdded) {}

    private Tunnels() {}

    /** @param login the site of the account that logs in, which is not root's under sudo */
    static Open open(Client client, Machine machine, SavedLogin passage, InstallTarget login) throws IOException {
        return open(client, machine, passage, login, true);
    }

    /** As {@link #open}, on the port that the machine has had. Returns false if that is taken. */
    static boolean reopen(Client client, Machine machine, SavedLogin passage, InstallTarget login) throws IOException {
        try {
            open(client, machine, passage, login, false);
            return true;
        } catch (SshException e) {
            return false;
        }
    }

    static String nearEnd(int port) {
        return Endpoint.address("127.0.0.1", port);
    }

    private static Open open(Client client, Machine machine, SavedLogin passage, InstallTarget login, boolean anyPort)
            throws IOException {
        String tag = tag(client, machine.node());
        if (anyPort && machine.tunnelPort() > 0) {
            // The manager would log in with the key that is there, which may listen only on the earlier port.
            login.authorize(tag, "");
        }
        boolean needsKey = false;
        Opened opened;
        int tries = 0;
        do {
            int port = anyPort ? ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT) : machine.tunnelPort();
            if (needsKey) {
                String key = client.call(new MachineRequest.GetTunnelKey(machine.node()))
                        .line();
                login.authorize(tag, onlyForListening(port) + " " + key);
            }
            opened = client.call(new MachineRequest.OpenTunnel(
                    machine.withTunnel(port), needsKey ? passage : passage.withoutAgent()));
            if (opened.problem().isEmpty()) {
                return new Open(port, needsKey);
            }
            if (opened.loginRefused() && !needsKey) {
                needsKey = true;
            } else if (!opened.portRefused() || !anyPort || ++tries == PORT_TRIES) {
                break;
            }
        } while (true);
        if (anyPort) {
            login.authorize(tag, "");
        }
        throw new SshException(
                opened.portRefused() ? SshException.Kind.FORWARDING_REFUSED : SshException.Kind.OTHER,
                "it cannot dial the manager ('dandori domain start --listen :7470' opens the domain to the network), and the manager cannot open a tunnel to it: "
                        + opened.problem(),
                null);
    }

    // Forwarding can only be allowed in both directions; port 1 leaves the other one nowhere to go.
    private static String onlyForListening(int port) {
        return "restrict,port-forwarding,permitlisten=\"127.0.0.1:" + port
                + "\",permitopen=\"127.0.0.1:1\",command=\"exit 1\"";
    }

    static String tag(Client client, String node) {
        return ("dandori-tunnel-" + client.welcome().domain() + "-" + node).replaceAll("[^\\w-]", "_");
    }
}
