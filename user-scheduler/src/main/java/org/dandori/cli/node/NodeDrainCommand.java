package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.NodeStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Empty nodes and keep them empty.",
            "Their tasks move to other nodes, or are suspended until there is room. 'node resume' opens them again."
        },
        footer = {"dandori node drain ws3", "dandori node drain --wait ws3 && ssh ws3 sudo reboot"})
public final class NodeDrainCommand extends Subcommand {
    private static final long POLL_MILLIS = 300;

    @Parameters(arity = "1..*", paramLabel = "NODE", description = "Names or patterns such as 'ws*'.")
    List<String> names = new ArrayList<>();

    @Option(names = "--wait", description = "Let the tasks finish where they are, and return when they have.")
    boolean letFinish;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            for (NodeStatus node : NodeNames.select(session, names)) {
                Done done = session.call(new DomainRequest.DrainNode(node.name(), letFinish));
                String tasks = Words.count(node.running().size(), "task");
                context.say(
                        node.running().isEmpty()
                                ? node.name() + " is drained."
                                : "Draining " + node.name() + ": "
                                        + (letFinish ? "waiting for " + tasks : "moving " + tasks + " off") + ".");
                done.notes().forEach(context::say);
            }
            if (letFinish && isDraining(session)) {
                do {
                    Thread.sleep(POLL_MILLIS);
                } while (isDraining(session));
                context.say("The tasks have finished.");
            }
        }
        return Exit.DONE;
    }

    private boolean isDraining(Session session) throws IOException, InterruptedException {
        return NodeNames.select(session, names).stream().anyMatch(node -> node.admission() == Admission.DRAINING);
    }
}
