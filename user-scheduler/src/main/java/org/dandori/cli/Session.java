package org.dandori.cli;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.function.Consumer;
import org.dandori.engine.ends.EndActions;
import org.dandori.internal.home.Home;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Welcome;
import org.dandori.startup.Connector;
import org.dandori.startup.DomainLock;
import org.dandori.startup.DomainSettings;
import org.dandori.startup.LocalScheduler;
import org.jspecify.annotations.Nullable;

/** A command's connection to its domain, made at the first call and again after a break. One thread uses it. */
public final class Session implements Closeable {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Context context;
    private final Home home;
    private final Connector connector;
    private @Nullable Client client;
    private @Nullable Consumer<String> outageNotices;

    Session(Context context) {
        this.context = context;
        home = context.home();
        connector = context.connector();
    }

    /** Loads what connecting needs on another thread, while this one reads a table. */
    public static void warmUp() {
        Threads.start("warm-up", Session::loadWhatConnectingNeeds);
    }

    private static void loadWhatConnectingNeeds() {
        try {
            Json.bytes(DomainSettings.PRIVATE);
            SocketChannel.open(StandardProtocolFamily.UNIX).close();
        } catch (IOException e) {
            // Connecting will meet the same fault, and report it.
        }
    }

    /** Something done over one connection. */
    public interface Exchange<R> {
        R with(Client client) throws IOException;
    }

    public <R> R call(Request<R> request) throws IOException, InterruptedException {
        return exchange(connection -> connection.call(request));
    }

    /** From now on a lost connection is waited out and the exchange repeated, so each must be safe to repeat. */
    public void rideOutRestarts(Consumer<String> notices) {
        outageNotices = notices;
    }

    /** Undoes {@link #rideOutRestarts}. */
    public void failFast() {
        outageNotices = null;
    }

    public <R> R exchange(Exchange<R> exchange) throws IOException, InterruptedException {
        Backoff backoff = null;
        long giveUp = 0;
        while (true) {
            Consumer<String> notices = outageNotices;
            try {
                R result = exchange.with(client());
                if (backoff != null && notices != null) {
                    notices.accept("The manager is back.");
                }
                return result;
            } catch (IOException e) {
                close();
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (notices == null || (backoff != null && System.nanoTime() > giveUp)) {
                    throw e;
                }
            }
            if (backoff == null) {
                backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
                giveUp = System.nanoTime() + PATIENCE.toNanos();
                notices.accept("Lost the manager; trying again for " + PATIENCE.toMinutes()
                        + " minutes. Tasks on other nodes run on.");
            }
            Thread.sleep(backoff.next().toMillis());
            if (DomainLock.wasStopped(home) && !DomainSettings.read(home).deliberate()) {
                throw new IOException("the domain was stopped; its jobs go on at your next command");
            }
        }
    }

    public Client client() throws IOException, InterruptedException {
        if (client == null) {
            if (context.terminal().showsErr() && connector.wouldStart()) {
                context.err().println(context.errStyle().dim("Starting your private domain; 'dandori stop' ends it."));
            }
            try {
                client = connector.connect();
            } catch (RefusedException e) {
                if (e.code() == Refusal.Code.UNAVAILABLE) {
                    throw new IOException(e.getMessage(), e);
                }
                throw e;
            }
            attendToEnds(client.welcome().domain());
        }
        return client;
    }

    /** A job with {@code --on-end} may have ended while this machine was off. */
    private void attendToEnds(String domain) throws IOException, InterruptedException {
        EndActions actions = new EndActions(home);
        if (actions.areUsed()) {
            actions.takeNotices().forEach(context::warn);
            if (!actions.waiting(domain).isEmpty()) {
                LocalScheduler.wake(home, context.environment(), context::say);
            }
        }
    }

    /** A message for the user, from code that has only the session. */
    public void say(String message) {
        context.say(message);
    }

    public Welcome welcome() throws IOException, InterruptedException {
        return exchange(Client::welcome);
    }

    public String user() throws IOException, InterruptedException {
        return welcome().user();
    }

    /** Starts this account's scheduler if need be, and returns its name. */
    public String wakeScheduler() throws IOException, InterruptedException {
        // A domain of the account's own may bring a scheduler with it. For a login's, both can shake hands at once.
        if (home.domain().filter(domain -> domain.host().isEmpty()).isEmpty()) {
            welcome();
        }
        LocalScheduler.wake(home, context.environment(), context::say);
        return home.schedulerName();
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }
}
