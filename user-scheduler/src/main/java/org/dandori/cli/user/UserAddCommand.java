package org.dandori.cli.user;

import java.io.IOException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.NodeStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Add a user, and print the invite with which they log in.",
        footer = {"dandori user add ana", "dandori user add guest --priority -1 --max-cpus 8 --max-memory 32G"})
public final class UserAddCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The user's name.")
    String name = "";

    @Mixin
    UserSettings settings = new UserSettings();

    @Mixin
    InviteOptions invite = new InviteOptions();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        DomainRequest.SetUser user = settings.request(name, true);
        ManagerRequest.InviteUser request = new ManagerRequest.InviteUser(name, invite.seconds(), invite.uses());
        try (Session session = context.connect()) {
            settings.send(session, user).notes().forEach(context::say);
            InviteOptions.print(
                    context, session.call(request), "Added " + name + ", who now runs: dandori login INVITE");
            List<NodeStatus> nodes = session.call(new DomainRequest.ListNodes()).nodes();
            if (!nodes.isEmpty()
                    && nodes.stream().allMatch(node -> node.inventory().accept() == Accept.INVITER)) {
                context.warn("every node runs only its inviter's tasks, so none would run those of " + name
                        + "; add nodes with 'node add --sudo' or 'agent --accept everyone-as-me'");
            }
        }
        return Exit.DONE;
    }
}
