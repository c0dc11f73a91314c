package org.dandori.cli.succession;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Say that the domain has no other manager, so that this one starts tasks.",
            "A manager waits after a restore, or when it has been away from its nodes. Be sure that any other is off, or a"
                    + " task may run twice at once."
        },
        footer = "dandori domain resume")
public final class DomainResumeCommand extends Subcommand {
    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        boolean waited = !context.call(new SuccessionRequest.ResumeDomain()).equals(Done.of(0));
        context.say(waited ? "The manager starts tasks again." : "The manager was not waiting.");
        return Exit.DONE;
    }
}
