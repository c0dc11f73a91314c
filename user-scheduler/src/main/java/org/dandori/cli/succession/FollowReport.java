package org.dandori.cli.succession;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.output.Words;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;

/** Tells the admin who has followed the domain to its new manager, and what the others must do. */
final class FollowReport {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 200;

    private FollowReport() {}

    /** Waits a while for the expected nodes, and then says which nodes are back. */
    static void nodes(Context context, Session session, Set<String> expected, Map<String, String> problems)
            throws IOException, InterruptedException {
        Set<String> awaited = new HashSet<>(expected);
        problems.forEach((node, problem) -> {
            if (problem.isEmpty()) {
                awaited.add(node);
            } else {
                awaited.remove(node);
                context.warn(node + ": " + problem + ". The manager keeps trying; 'dandori node add' does it too.");
            }
        });
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        List<NodeStatus> nodes = session.call(new DomainRequest.ListNodes()).nodes();
        while (System.nanoTime() < deadline
                && nodes.stream().anyMatch(node -> !node.up() && awaited.contains(node.name()))) {
            Thread.sleep(POLL_MILLIS);
            nodes = session.call(new DomainRequest.ListNodes()).nodes();
        }
        List<String> down =
                nodes.stream().filter(node -> !node.up()).map(NodeStatus::name).toList();
        if (!nodes.isEmpty()) {
            context.say("Nodes: " + (nodes.size() - down.size()) + " of " + nodes.size() + " up"
                    + (down.isEmpty() ? "." : "; not " + Words.some(down, 10) + "."));
        }
        List<String> old = nodes.stream()
                .filter(node -> !node.inventory().can(Ability.SUCCESSION))
                .map(NodeStatus::name)
                .toList();
        if (!old.isEmpty()) {
            context.say("The agent is of the first release on " + Words.some(old, 10) + ", and cannot follow by itself."
                    + " Upgrade it, or start it with 'dandori agent --join' and a new invite.");
        }
    }

    static String command(String address) {
        return "\n    dandori domain follow " + address;
    }
}
