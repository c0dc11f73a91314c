package org.dandori.remote.ssh;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.Confidential;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.remote.login.SavedLogin;

/** What admins ask the manager about nodes that were added over SSH. */
public sealed interface MachineRequest<R> extends Request<R> {
    /**
     * How a node was installed.
     *
     * @param destination as the admin typed it
     * @param system installed for the whole machine, through sudo
     * @param options the agent's, by flag; a switch has an empty value
     * @param tunnelPort where its tunnel listens on the node; 0 if it dials the manager
     */
    record Machine(String node, String destination, boolean system, Map<String, String> options, int tunnelPort) {
        Machine withTunnel(int port) {
            return new Machine(node, destination, system, options, port);
        }
    }

    record ListMachines() implements MachineRequest<Machines>, Request.Reading {}

    /** The reply to {@link ListMachines}. */
    record Machines(List<Machine> machines) {}

    /** Records a machine. Without a tunnel port, any tunnel to it is closed. */
    record SetMachine(Machine machine) implements MachineRequest<Done> {}

    /** Records a machine and keeps a tunnel to it, if a first connection succeeds. */
    record OpenTunnel(Machine machine, @Confidential SavedLogin passage) implements MachineRequest<Opened> {}

    /**
     * The reply to {@link OpenTunnel}.
     *
     * @param problem empty if the tunnel is open
     */
    record Opened(String problem, boolean loginRefused, boolean portRefused) {}

    /** Makes, once, a key with which the manager opens this node's tunnel. */
    record GetTunnelKey(String node) implements MachineRequest<TunnelKey> {}

    /** The public half, as authorized_keys holds it. */
    record TunnelKey(String line) {}

    record ForgetMachine(String node) implements MachineRequest<Done> {}
}
