package org.dandori.cli.slurm.client;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.dandori.cli.Context;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.spawning.JobConnection;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.startup.Connector;
import org.dandori.startup.DomainLock;
import org.dandori.startup.LocalScheduler;
import org.jspecify.annotations.Nullable;

/** A connection to the manager, made at the first call and again after a break. One thread uses it. */
public final class Controller implements Closeable {
    /** Clients allow a command about ten seconds. */
    private static final Duration SHORT_PATIENCE = Duration.ofSeconds(8);

    /** If the manager stays away for longer than the lease, the agent freezes the job anyway. */
    private static final Duration LONG_PATIENCE = Duration.ofDays(1);

    private final Context context;
    private final Optional<Credential> element;
    private boolean patient;
    private volatile boolean closed;
    private volatile @Nullable Client client;

    public Controller(Context context) {
        this.context = context;
        // The job's own credential works on any node, whatever account and home the job has there.
        element = context.environment().containsKey(SlurmVariables.TOOLS)
                ? JobConnection.credential(context.environment())
                : Optional.empty();
        patient = element.isPresent();
    }

    /** Another connection, which waits for as long as the manager is away. */
    public Controller another() {
        Controller other = new Controller(context);
        other.patient = true;
        return other;
    }

    /** Whether the command is part of a running element. */
    public boolean isInJob() {
        return element.isPresent();
    }

    /** Starts this account's scheduler if need be, and returns its name. */
    public String wakeScheduler() throws IOException, InterruptedException {
        LocalScheduler.wake(context.home(), context.environment(), notice -> {});
        return context.home().schedulerName();
    }

    /** A request that was cut off is made again. */
    public <R> R call(Request<R> request) throws IOException, InterruptedException {
        long began = System.nanoTime();
        Backoff pauses = null;
        while (true) {
            boolean worthRepeating = patient || client != null || pauses != null;
            try {
                return connection().call(request);
            } catch (IOException | RefusedException failed) {
                if (failed instanceof RefusedException refused && refused.code() != Refusal.Code.UNAVAILABLE) {
                    throw failed;
                }
                hangUp();
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (closed
                        || !worthRepeating
                        || System.nanoTime() - began > (patient ? LONG_PATIENCE : SHORT_PATIENCE).toNanos()) {
                    throw failed;
                }
            }
            pauses = pauses != null ? pauses : new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
            Thread.sleep(pauses.next().toMillis());
        }
    }

    private Client connection() throws IOException, InterruptedException {
        Client open = client;
        if (open == null) {
            open = element.isPresent() ? Client.connect(element.get()) : connectAsUser();
            client = open;
        }
        if (!Ability.SLURM.isIn(open.welcome().abilities())) {
            throw new SlurmFailure("the domain's manager is too old for Slurm's commands; upgrade the manager");
        }
        return open;
    }

    private Client connectAsUser() throws IOException, InterruptedException {
        // Clients read standard error together with the answer, so nothing is said of the domain there.
        Connector connector = new Connector(context.home(), context.environment(), notice -> {});
        if (DomainLock.wasStopped(context.home()) && patient && connector.wouldStart()) {
            throw new SlurmFailure("the domain was stopped");
        }
        return connector.connect();
    }

    private void hangUp() {
        Client open = client;
        client = null;
        if (open != null) {
            open.close();
        }
    }

    /** From any thread. */
    @Override
    public void close() {
        closed = true;
        hangUp();
    }
}
