package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.startup.LocalAgents;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Open nodes to tasks again after a pause, a drain or a rest.",
        footer = {"dandori node resume ws3", "dandori node resume"})
public final class NodeResumeCommand extends Subcommand {
    @Parameters(paramLabel = "NODE", description = "Names or patterns such as 'ws*'. Default: this machine.")
    List<String> names = new ArrayList<>();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (names.isEmpty() && LocalAgents.resumeHere(context.home())) {
            context.say("This machine is no longer paused.");
            return Exit.DONE;
        }
        if (names.isEmpty() && context.home().domain().isEmpty()) {
            context.say("You have not paused this machine.");
            return Exit.DONE;
        }
        try (Session session = context.connect()) {
            for (NodeStatus node : NodeNames.select(
                    session, names.isEmpty() ? List.of(context.home().host()) : names)) {
                Done done = session.call(new DomainRequest.ResumeNode(node.name()));
                context.say(node.name() + " is open" + (node.up() ? "." : ", but down."));
                done.notes().forEach(context::say);
            }
        }
        return Exit.DONE;
    }
}
