package org.dandori.files.manager;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.service.ManagerContext;

/**
 * Marks the folder of a submitter who gave only its path. The path may lead to a different folder on each machine, so
 * one is taken as meant: that of the submitter's host, or else the manager's, or else the only one that the nodes have.
 * The mark is written by a node, with the user's rights, and never by the manager.
 */
record FolderFinder(ManagerContext manager, NodeOrders orders) {

    FileRequest.Marked mark(String user, FileRequest.MarkFolder request) {
        FileFacts.Context context = manager.query(domain -> domain.files().ofUser(user, "", request.folder(), ""));
        Path folder = Path.of(request.folder());
        Map<String, String> marks = localMarks(context);
        List<String> onHost = nodesOn(user, request.host());
        if (onHost.stream().anyMatch(marks::containsKey)) {
            marks.keySet().retainAll(onHost);
        } else {
            String own = ownMark(folder);
            if (!own.isEmpty()) {
                return new FileRequest.Marked(extended(own, folder, marks, context), "");
            }
            if (request.nodes().stream().anyMatch(marks::containsKey)) {
                marks.keySet().retainAll(request.nodes());
            }
        }
        if (marks.isEmpty()) {
            return new FileRequest.Marked("", "");
        }
        String first = marks.keySet().iterator().next();
        String mark = written(first, context);
        for (String other : marks.keySet()) {
            if (!other.equals(first) && !sees(other, user, request.folder(), mark)) {
                throw new InputException(Printable.line(request.folder()) + " is not the same folder on " + first
                        + " as on " + other + "; say in spec.host which machine's is meant");
            }
        }
        return new FileRequest.Marked(mark, first);
    }

    /** The manager's own mark serves only its machine, so a node that has the same folder writes one that serves all. */
    private String extended(String own, Path folder, Map<String, String> marks, FileFacts.Context context) {
        for (Map.Entry<String, String> node : marks.entrySet()) {
            // Nothing is written into a folder that is plainly another.
            if (FolderMark.mayMatch(own, node.getValue())) {
                String mark = written(node.getKey(), context);
                if (!mark.isEmpty() && FolderMark.isAt(folder, mark)) {
                    return mark;
                }
            }
        }
        return own;
    }

    /** For each node that has a folder at the path; the manager's own node comes first. */
    private Map<String, String> localMarks(FileFacts.Context context) {
        Map<String, NodeOrders.Pending> asked = FolderInspector.askToLook(orders, context);
        Map<String, String> marks = new LinkedHashMap<>();
        asked.forEach((node, pending) ->
                marks.put(node, pending.await(FolderInspector.LONGEST_LOOK).mark()));
        marks.values().removeIf(String::isEmpty);
        return marks;
    }

    private String written(String node, FileFacts.Context context) {
        return orders.give(node, ticket -> new FileOrder.Look(ticket, context.owner(), true))
                .await(FolderInspector.LONGEST_LOOK)
                .mark();
    }

    private boolean sees(String node, String user, String folder, String mark) {
        FileOrder.Owner owner = manager.query(domain -> domain.files().ofUser(user, "", folder, mark))
                .owner();
        return orders.give(node, ticket -> new FileOrder.Look(ticket, owner))
                .await(FolderInspector.LONGEST_LOOK)
                .problem()
                .isEmpty();
    }

    private List<String> nodesOn(String user, String host) {
        if (host.isEmpty() || host.equals(Home.hostName())) {
            return List.of();
        }
        return manager.ask(new Caller.OfUser(user), new DomainRequest.ListNodes()).nodes().stream()
                .filter(node ->
                        node.inventory().host().equals(host) || node.name().equals(host))
                .map(NodeStatus::name)
                .toList();
    }

    private static String ownMark(Path folder) {
        try {
            return Files.isDirectory(folder) ? FolderMark.local(folder) : "";
        } catch (IOException unseen) {
            return "";
        }
    }
}
