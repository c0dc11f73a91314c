package org.dandori.cli.remote;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.NodeStatus;

/**
 * The part of an upgrade that needs the admin's own login, on nodes that were added over SSH. Others are passed over.
 * Each method returns what went wrong, by node.
 *
 * @param build the manager's
 */
public record Reinstaller(Context context, Session session, SshFlags ssh, String build) {
    /** Installs through sudo what an agent that is root will not take from the manager. The agent is left running. */
    public Map<String, String> copyFiles(List<NodeStatus> nodes) throws IOException, InterruptedException {
        return install(
                nodes.stream()
                        .filter(node -> node.up()
                                && node.inventory().accept() == Accept.ACCOUNTS
                                && node.inventory().can(Ability.UPGRADE))
                        .toList(),
                false);
    }

    /** For empty nodes whose agents cannot replace themselves. */
    public Map<String, String> restart(List<NodeStatus> nodes) throws IOException, InterruptedException {
        return install(nodes, true);
    }

    private Map<String, String> install(List<NodeStatus> nodes, boolean restart)
            throws IOException, InterruptedException {
        if (nodes.isEmpty()) {
            return Map.of();
        }
        try (StatusLine status = new StatusLine(context, nodes.size())) {
            return ssh.machines(context, status)
                    .reinstall(
                            context.connector(),
                            nodes.stream().map(NodeStatus::name).toList(),
                            build,
                            restart,
                            status::step);
        }
    }
}
