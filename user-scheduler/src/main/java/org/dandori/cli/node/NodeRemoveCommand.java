package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.remote.Removal;
import org.dandori.cli.remote.SshFlags;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Remove nodes from the domain.",
            "Their credentials are revoked and their agents stopped, and deleted if 'node add' installed them. What runs there starts afresh elsewhere, so drain"
                    + " them first to lose nothing."
        },
        footer = "dandori node remove ws3")
public final class NodeRemoveCommand extends Subcommand {
    @Parameters(arity = "1..*", paramLabel = "NODE", description = "Nodes or Slurm pools, or patterns such as 'ws*'.")
    List<String> names = new ArrayList<>();

    @Mixin
    SshFlags ssh = new SshFlags();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            return Removal.remove(context, session.client(), names, ssh);
        }
    }
}
