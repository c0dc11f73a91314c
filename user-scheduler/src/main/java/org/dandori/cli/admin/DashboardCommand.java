package org.dandori.cli.admin;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Charts;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.BrowserDoor;
import org.dandori.internal.wire.Endpoint;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Print a link to the dashboard that logs you in.",
            "The link leads to a port on this machine. For a manager elsewhere, or with --port, the command stays to carry the"
                    + " connection until Ctrl-C."
        },
        footer = {"dandori dashboard", "ssh -L 7480:localhost:7480 lab dandori dashboard --port 7480"})
public final class DashboardCommand extends Subcommand {
    @Option(names = "--port", paramLabel = "PORT", description = "Listen on this port, as for an SSH tunnel.")
    int port;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (port < 0 || port > 65_535) {
            throw new InputException("a port is a number from 1 to 65535");
        }
        Charts.Login login;
        try (Session session = context.connect()) {
            login = session.call(new Charts.OpenDashboard(port == 0));
        }
        String validity = "It logs in as you for " + Durations.format(login.seconds()) + ", so keep it to yourself.";
        if (login.port() != 0) {
            print(context, login.port(), login);
            context.say(validity);
            return Exit.DONE;
        }
        Endpoint manager =
                context.home().domain().orElseThrow().from(context.home()).endpoint();
        try (BrowserDoor door = open(manager)) {
            context.signals().listen();
            print(context, door.port(), login);
            context.say(validity + " Ctrl-C closes it.");
            new CountDownLatch(1).await();
        }
        return Exit.DONE;
    }

    private BrowserDoor open(Endpoint manager) {
        try {
            return new BrowserDoor(manager, port);
        } catch (IOException e) {
            throw new InputException("cannot listen on port " + port + ": " + e.getMessage(), e);
        }
    }

    /** The token is in the fragment, which a browser never sends or logs as part of an address. */
    private static void print(Context context, int port, Charts.Login login) {
        context.out().println("http://127.0.0.1:" + port + "/#login=" + login.token());
    }
}
