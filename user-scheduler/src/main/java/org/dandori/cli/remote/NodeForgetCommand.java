package org.dandori.cli.remote;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.startup.LocalAgents;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** What {@code node remove} runs on the node. */
@Command(
        description = "Delete a stopped agent's identity, logs and cache from this machine.",
        footer = "dandori node forget ws3")
public final class NodeForgetCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The node's name.")
    String name = "";

    @Override
    protected int run(Context context) throws IOException {
        LocalAgents.forget(context.home(), name);
        return Exit.DONE;
    }
}
