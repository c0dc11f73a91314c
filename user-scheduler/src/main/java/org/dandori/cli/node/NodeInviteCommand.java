package org.dandori.cli.node;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.cli.user.InviteOptions;
import org.dandori.internal.protocol.admin.ManagerRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print an invite with which a machine joins as a node.",
            "Where you have SSH access, 'node add' does it all."
        },
        footer = {"dandori node invite", "dandori node invite --uses 40 --expires 2h"})
public final class NodeInviteCommand extends Subcommand {
    @Option(names = "--name", paramLabel = "NAME", description = "The only name that the node may take.")
    String name = "";

    @Mixin
    InviteOptions invite = new InviteOptions();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        ManagerRequest.InviteNode request = new ManagerRequest.InviteNode(name, invite.seconds(), invite.uses());
        InviteOptions.print(context, context.call(request), "On the new node, run: dandori agent --join INVITE");
        return Exit.DONE;
    }
}
