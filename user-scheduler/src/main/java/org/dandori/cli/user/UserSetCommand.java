package org.dandori.cli.user;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Change a user's priority, limits, team, account or role.",
            "It takes effect at once: tasks over a lowered limit are suspended."
        },
        footer = {"dandori user set ana --priority 10", "dandori user set ben --max-cpus 16 --max-gpus none"})
public final class UserSetCommand extends Subcommand {
    @Parameters(paramLabel = "USER", description = "The user's name.")
    String name = "";

    @Mixin
    UserSettings settings = new UserSettings();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (settings.isEmpty()) {
            throw new InputException("nothing to set; 'dandori user set --help' lists the settings");
        }
        DomainRequest.SetUser request = settings.request(name, false);
        try (Session session = context.connect()) {
            Done done = settings.send(session, request);
            context.say("Changed " + name + ".");
            done.notes().forEach(context::say);
        }
        return Exit.DONE;
    }
}
