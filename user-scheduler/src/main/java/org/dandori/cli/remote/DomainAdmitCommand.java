package org.dandori.cli.remote;

import java.io.IOException;
import java.time.Duration;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.startup.Connector;
import org.dandori.startup.DomainSettings;
import picocli.CommandLine.Command;

/** What {@code domain start --on} runs on the manager's machine. */
@Command(
        description = "Wait a little for this machine's domain, and print an invite for its first admin.",
        footer = "dandori domain admit")
public final class DomainAdmitCommand extends Subcommand {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration INVITE_LIFE = Duration.ofMinutes(10);

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        // Not a private domain that is about to make way for it, and without starting one.
        Connector connector = context.connector();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (connector.process().isEmpty()
                || !DomainSettings.read(context.home()).foreground()) {
            if (System.nanoTime() - deadline > 0) {
                throw new CommandFailure(Exit.DOMAIN, "the domain is not running");
            }
            Thread.sleep(50);
        }
        try (Session session = context.connect()) {
            context.out()
                    .println(session.call(new ManagerRequest.InviteUser(session.user(), INVITE_LIFE.toSeconds(), 1))
                            .invite());
        }
        return Exit.DONE;
    }
}
