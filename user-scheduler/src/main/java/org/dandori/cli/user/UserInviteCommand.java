package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print a new invite for a user, or for your second machine.",
        footer = {"dandori user invite ana", "dandori user invite"})
public final class UserInviteCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "USER", description = "Default: you.")
    @Nullable
    String name;

    @Mixin
    InviteOptions invite = new InviteOptions();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            String user = name == null ? session.user() : name;
            ManagerRequest.Invited invited =
                    session.call(new ManagerRequest.InviteUser(user, invite.seconds(), invite.uses()));
            InviteOptions.print(
                    context, invited, "To become " + user + " on a machine, run there: dandori login INVITE");
        }
        return Exit.DONE;
    }
}
