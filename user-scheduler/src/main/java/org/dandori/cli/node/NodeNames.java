package org.dandori.cli.node;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Session;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/** Finds the nodes that a user means. */
final class NodeNames {
    private NodeNames() {}

    static List<NodeStatus> select(Session session, List<String> patterns) throws IOException, InterruptedException {
        return select(session.call(new DomainRequest.ListNodes()).nodes(), patterns);
    }

    /** Every name or pattern must match, so that a typing slip changes nothing. */
    static List<NodeStatus> select(List<NodeStatus> nodes, List<String> patterns) {
        Map<String, NodeStatus> chosen = new LinkedHashMap<>();
        for (String pattern : patterns) {
            List<NodeStatus> matches = nodes.stream()
                    .filter(node -> Globs.matches(pattern, node.name()))
                    .toList();
            if (matches.isEmpty()) {
                throw new InputException("there is no node " + Printable.quote(pattern)
                        + Nearest.hint(
                                pattern, nodes.stream().map(NodeStatus::name).toList()));
            }
            matches.forEach(node -> chosen.put(node.name(), node));
        }
        return List.copyOf(chosen.values());
    }
}
