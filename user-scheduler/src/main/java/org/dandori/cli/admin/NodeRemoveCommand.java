package org.dandori.cli.admin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.DomainRequest;
import org.dandori.internal.protocol.NodeStatus;
import org.dandori.internal.wire.Done;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Remove nodes from the domain.",
            "Their credentials are revoked and their agents stopped. What runs there starts afresh elsewhere, so drain"
                    + " them first to lose nothing."
        },
        footer = "dandori node remove ws3")
public final class NodeRemoveCommand extends Subcommand {
    @Parameters(arity = "1..*", paramLabel = "NODE", description = "Names or patterns such as 'ws*'.")
    List<String> names = new ArrayList<>();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            for (NodeStatus node : NodeNames.select(session, names)) {
                Done done = session.call(new DomainRequest.RemoveNode(node.name()));
                context.say("Removed " + node.name() + ".");
                done.notes().forEach(context::say);
            }
        }
        return Exit.DONE;
    }
}
