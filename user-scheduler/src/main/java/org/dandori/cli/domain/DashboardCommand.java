package org.dandori.cli.domain;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.LoopbackProxy;
import org.jspecify.annotations.Nullable;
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

    @Option(names = "--expires", paramLabel = "TIME", description = "End the login sooner than after 12 hours.")
    @Nullable
    String expires;

    /** The port that this account last used on this host. */
    record LastPort(int port) {}

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (port < 0 || port > 65_535) {
            throw new InputException("a port is a number from 1 to 65535");
        }
        double seconds = expires == null ? 0 : Values.parse("--expires", expires, Values::positiveTime);
        Charts.Login login;
        try (Session session = context.connect()) {
            login = session.call(new Charts.OpenDashboard(port == 0, seconds));
        }
        String validity = "It logs in as you for " + Durations.format(login.seconds()) + ", so keep it to yourself.";
        if (login.port() != 0) {
            print(context, login.port(), login);
            context.say(validity);
            return Exit.DONE;
        }
        Endpoint manager =
                context.home().domain().orElseThrow().from(context.home()).endpoint();
        try (LoopbackProxy proxy = port == 0 ? reopen(manager, context.home()) : open(manager)) {
            context.signals().listen();
            print(context, proxy.port(), login);
            context.say(validity + " Ctrl-C closes it.");
            new CountDownLatch(1).await();
        }
        return Exit.DONE;
    }

    private static LoopbackProxy reopen(Endpoint manager, Home home) throws IOException {
        Path file = home.local().resolve("dashboard-port.json");
        Optional<LastPort> last = PrivateFiles.read(file, LastPort.class);
        LoopbackProxy proxy =
                LoopbackProxy.preferring(manager, last.map(LastPort::port).orElse(0));
        // A second command at the same time must not take the bookmarks away from the first.
        if (last.isEmpty()) {
            PrivateFiles.write(file, new LastPort(proxy.port()));
        }
        return proxy;
    }

    private LoopbackProxy open(Endpoint manager) {
        try {
            return new LoopbackProxy(manager, port);
        } catch (IOException e) {
            throw new InputException("cannot listen on port " + port + ": " + e.getMessage(), e);
        }
    }

    /** The token is in the fragment, which a browser never sends or logs as part of an address. */
    private static void print(Context context, int port, Charts.Login login) {
        context.out().println("http://127.0.0.1:" + port + "/#login=" + login.token());
    }
}
