package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Remove a user, with their jobs and credentials.", footer = "dandori user remove ben")
public final class UserRemoveCommand extends Subcommand {
    @Parameters(paramLabel = "USER", description = "The user's name.")
    String name = "";

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Done done = context.call(new DomainRequest.RemoveUser(name));
        context.say("Removed " + name + ".");
        done.notes().forEach(context::say);
        return Exit.DONE;
    }
}
