package org.dandori.cli.policy;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Transport;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Speak the claims protocol on standard input and output.",
            "It connects a scheduler of your own to the manager, as you. It ends when either side does."
        },
        footer = "python3 samples/policies/scheduler.py mine    # starts 'dandori claims'")
public final class ClaimsCommand extends Subcommand {
    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            session.welcome();
        }
        Home home = context.home();
        Credential credential = home.domain().orElseThrow().from(home);
        AtomicBoolean finished = new AtomicBoolean();
        try (Link link = Link.connect(credential, Role.SCHEDULER)) {
            Transport manager = link.raw();
            Threads.start("claims", () -> send(context, link, finished));
            byte[] bytes = new byte[1 << 16];
            for (int count; (count = manager.read(bytes, 0, bytes.length)) >= 0; ) {
                context.out().write(bytes, 0, count);
                if (context.out().checkError()) {
                    return Exit.DONE;
                }
            }
        } catch (IOException e) {
            if (!finished.get()) {
                throw e;
            }
        }
        if (!finished.get()) {
            throw new IOException("the manager has closed the connection");
        }
        return Exit.DONE;
    }

    private static void send(Context context, Link link, AtomicBoolean finished) {
        Transport manager = link.raw();
        byte[] bytes = new byte[1 << 16];
        try {
            for (int count; (count = context.in().read(bytes)) >= 0; ) {
                manager.write(bytes, 0, count);
            }
            finished.set(true);
        } catch (IOException e) {
            // The receiving side meets the same fault, and reports it.
        } finally {
            link.close();
        }
    }
}
