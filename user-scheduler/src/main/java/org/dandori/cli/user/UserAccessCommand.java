package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Shuts a user out for a while, or lets them in again. */
public abstract class UserAccessCommand extends Subcommand {
    @Parameters(paramLabel = "USER", description = "The user's name.")
    String name = "";

    final int send(Context context, DomainRequest<Done> request, String done) throws IOException, InterruptedException {
        Done reply = context.call(request);
        if (reply.count() > 0) {
            context.say(done + " " + name + ".");
        }
        reply.notes().forEach(context::say);
        return Exit.DONE;
    }

    @Command(
            description = {
                "Shut a user out, and keep all that is theirs.",
                "Their logins and tokens are refused, and none of their tasks starts. Those that run go on to their end."
            },
            footer = "dandori user disable ben")
    public static final class Disable extends UserAccessCommand {
        @Override
        protected int run(Context context) throws IOException, InterruptedException {
            return send(context, new DomainRequest.DisableUser(name), "Disabled");
        }
    }

    @Command(
            description = {
                "Let a disabled user in again.",
                "Their logins and tokens work as before, and their jobs go on."
            },
            footer = "dandori user enable ben")
    public static final class Enable extends UserAccessCommand {
        @Override
        protected int run(Context context) throws IOException, InterruptedException {
            return send(context, new DomainRequest.EnableUser(name), "Enabled");
        }
    }
}
