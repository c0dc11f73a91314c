package org.dandori.cli.domain;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.cli.remote.ManagerPlacement;
import org.dandori.cli.remote.SshFlags;
import org.dandori.cli.user.LoginCommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Endpoint;
import org.dandori.startup.Arrivals;
import org.dandori.startup.Background;
import org.dandori.startup.Connector;
import org.dandori.startup.DomainLock;
import org.dandori.startup.DomainProcess;
import org.dandori.startup.DomainSettings;
import org.dandori.startup.DomainStart;
import org.dandori.startup.Stopper;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Start the domain, or open your private one to others.",
            "Its jobs and history are kept, and so are these settings: a bare 'domain start' repeats them."
        },
        footer = {
            "dandori domain start --listen :7470",
            "dandori domain start --on server",
            "dandori domain start --listen :7470 --no-local-node --foreground"
        })
public final class DomainStartCommand extends Subcommand {
    private static final int USUAL_PORT = 7470;
    private static final String OFF = "off";

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Accept TLS connections here. No HOST is every interface; 'off' makes it private again.")
    @Nullable
    String listen;

    @Option(
            names = "--lease",
            paramLabel = "TIME",
            description = "How long tasks run on without the manager. Default: 2m.")
    @Nullable
    String lease;

    @Option(names = "--no-local-node", description = "Run no tasks on this machine.")
    boolean noLocalNode;

    @Option(names = "--local-node", description = "Undo an earlier --no-local-node.")
    boolean localNode;

    @Option(names = "--foreground", description = "Stay in the foreground, as a service does.")
    boolean foreground;

    @Option(names = "--on", paramLabel = "HOST", description = "Run it on a machine that stays on, set up over SSH.")
    @Nullable
    String host;

    /** For the service that 'domain move' sets up, which must never found a domain. */
    @Option(names = "--moved-here", hidden = true)
    boolean movedHere;

    @Mixin
    SshFlags ssh = new SshFlags();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (host != null) {
            return startOn(context, host);
        }
        if (ssh.given()) {
            throw new InputException("the ssh options go with --on");
        }
        Home home = context.home();
        DomainSettings before = DomainSettings.read(home);
        DomainStart request = request(before);
        Connector connector = context.connector();
        if (DomainLock.forwards(home)) {
            throw new CommandFailure(Exit.DOMAIN, Connector.replaced(home));
        }
        if (!Arrivals.isInTransit(home)) {
            if (movedHere && !before.foreground()) {
                throw new CommandFailure(Exit.DOMAIN, "no domain has moved here");
            }
            refuseSecondDomain(context);
            leaveLogin(context);
        }
        if (connector.process().isPresent()) {
            if (!foreground && request.settings().noLocalNode() == before.noLocalNode()) {
                return adjust(context, request, before);
            }
            makeWay(context, before);
        }
        if (!foreground) {
            connector.startHere(request).close();
            // Another command may have won the race, and started it as a private one.
            if (!DomainSettings.read(home).equals(request.settings())) {
                return run(context);
            }
            announce(context);
            return Exit.DONE;
        }
        Background.configureLogging();
        try (DomainProcess domain = DomainProcess.start(home, request)) {
            announceUnlessReplaced(context);
            domain.serve();
        }
        return Exit.DONE;
    }

    private int startOn(Context context, String where) throws IOException, InterruptedException {
        DomainStart request = request(DomainSettings.PRIVATE);
        if (foreground || request.listen().equals(OFF)) {
            throw new InputException("with --on the domain runs in the background and must listen");
        }
        List<String> options = new ArrayList<>();
        if (listen != null) {
            options.addAll(List.of("--listen", request.listen()));
        }
        if (lease != null) {
            options.add("--lease=" + lease);
        }
        if (noLocalNode || localNode) {
            options.add(noLocalNode ? "--no-local-node" : "--local-node");
        }
        if (context.connector().process().isPresent()) {
            LoginCommand.refuseIfNeeded(context);
        }
        return ManagerPlacement.start(context, where, options, ssh, invite -> LoginCommand.logIn(context, invite));
    }

    private DomainStart request(DomainSettings before) {
        if (noLocalNode && localNode) {
            throw new InputException("give only one of --no-local-node and --local-node");
        }
        String address = listen == null ? "" : Values.parse("--listen", listen, DomainStartCommand::address);
        DomainSettings settings = new DomainSettings(
                address.isEmpty() ? before.open() : !address.equals(OFF),
                noLocalNode || (before.noLocalNode() && !localNode),
                foreground);
        return new DomainStart(
                settings, address, lease == null ? 0 : Values.parse("--lease", lease, Values::positiveTime));
    }

    public static String address(String typed) {
        if (typed.equals(OFF)) {
            return typed;
        }
        String address = typed.matches("[0-9]+") ? ":" + typed : typed.contains(":") ? typed : typed + ":" + USUAL_PORT;
        Endpoint.hostAndPort(address);
        return address;
    }

    private static void refuseSecondDomain(Context context) throws IOException {
        Home home = context.home();
        Optional<RecordedDomain> other = home.domain()
                .filter(domain -> !domain.runsAt(home) && !domain.host().isEmpty());
        if (other.isPresent()) {
            throw new CommandFailure(
                    Exit.DOMAIN,
                    "your domain is on " + other.get().host() + ", which shares this home folder;"
                            + " start it there, or set " + Home.VARIABLE + " here for a separate one");
        }
    }

    /** An account uses one domain at a time, but keeps its right to the other. */
    private static void leaveLogin(Context context) throws IOException, InterruptedException {
        Home home = context.home();
        Optional<RecordedDomain> login =
                home.domain().filter(domain -> domain.host().isEmpty());
        if (login.isPresent()) {
            LoginCommand.keepLogin(home, login);
            context.say(
                    "Your commands now go to your own domain; 'dandori login' returns to the one you were logged in to.");
        }
    }

    /** Changes the running domain without disturbing its tasks. */
    private static int adjust(Context context, DomainStart request, DomainSettings before)
            throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            if (!request.listen().isEmpty()) {
                session.call(new ManagerRequest.Listen(request.listen()));
            }
            if (request.lease() > 0) {
                session.call(new DomainRequest.SetDomain(request.lease(), null));
            }
        }
        new DomainSettings(request.settings().open(), before.noLocalNode(), before.foreground()).write(context.home());
        announce(context);
        return Exit.DONE;
    }

    /** A private domain that some earlier command started is replaced, unless that would cost work. */
    private static void makeWay(Context context, DomainSettings running) throws IOException, InterruptedException {
        if (!DomainLock.isProvisional(context.home())
                && (running.deliberate()
                        || context.call(new DomainRequest.GetOverview()).activeJobs() > 0)) {
            throw new CommandFailure(
                    Exit.DOMAIN,
                    "the domain is already running, and this change needs a restart:"
                            + " 'dandori domain stop' first, which keeps its jobs");
        }
        Stopper.stopDomain(context.home());
    }

    /** It may be replaced at this very moment, and must then live on to forward. */
    private static void announceUnlessReplaced(Context context) throws InterruptedException {
        try {
            if (DomainLock.forwards(context.home())) {
                context.warn(Connector.replaced(context.home()));
            } else {
                announce(context);
            }
        } catch (IOException | RefusedException e) {
            context.warn(String.valueOf(e.getMessage()));
        }
    }

    private static void announce(Context context) throws IOException, InterruptedException {
        ManagerRequest.Info info = context.call(new ManagerRequest.GetInfo());
        if (info.listen().isEmpty()) {
            context.say("The domain is running, for this account on this machine only; '--listen :" + USUAL_PORT
                    + "' opens it.");
        } else {
            context.say(
                    "The domain is running at " + String.join(", ", info.addresses()) + ", with " + info.founder()
                            + " as its admin."
                            + "\nAdd nodes with 'dandori node add HOST' or 'node invite', and people with 'dandori user add NAME'.");
        }
    }
}
