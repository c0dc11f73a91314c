package org.dandori.files.node;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;

/**
 * Talks to the manager about files. A read from a socket cannot be interrupted, so the talking is done on a thread of
 * its own, and a caller that is interrupted hangs up and leaves.
 */
final class ManagerCalls implements AutoCloseable {
    private static final int MOST_TRIES = 5;
    private static final int MOST_IDLE = 4;

    private final Host host;
    private final AtomicLong connections = new AtomicLong();
    private final Deque<Client> idle = new ConcurrentLinkedDeque<>();
    private final Set<Client> busy = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Threads.pool("files");

    /** Must bear being begun again. */
    interface Exchange<T> {
        T run(Client manager) throws IOException, RunException, InterruptedException;
    }

    /** Work that makes calls of its own. */
    interface Errand {
        void run() throws IOException, RunException, InterruptedException;
    }

    ManagerCalls(Host host) {
        this.host = host;
    }

    void inBackground(Runnable work) {
        if (!threads.isShutdown()) {
            threads.execute(work);
        }
    }

    /** Runs errands, so many at a time. The first fault is thrown, and stops the others. */
    void together(List<Errand> errands, int most) throws IOException, RunException, InterruptedException {
        if (errands.size() == 1) {
            errands.get(0).run();
            return;
        }
        CompletionService<Boolean> ended = new ExecutorCompletionService<>(threads);
        List<Future<Boolean>> begun = new ArrayList<>();
        try {
            for (int done = 0; done < errands.size(); done++) {
                while (begun.size() < Math.min(errands.size(), done + most)) {
                    Errand errand = errands.get(begun.size());
                    begun.add(ended.submit(() -> {
                        errand.run();
                        return true;
                    }));
                }
                resultOf(ended.take());
            }
        } finally {
            begun.forEach(errand -> errand.cancel(true));
        }
    }

    /** Waits for a manager that is absent or out of disk for as long as the caller does; other faults get a few tries. */
    <T> T run(Exchange<T> exchange) throws IOException, RunException, InterruptedException {
        return run(exchange, true);
    }

    /** As {@link #run}, but a manager that says "not now" gets only a few tries. */
    <T> T runOrGiveUp(Exchange<T> exchange) throws IOException, RunException, InterruptedException {
        return run(exchange, false);
    }

    private <T> T run(Exchange<T> exchange, boolean patient) throws IOException, RunException, InterruptedException {
        Set<Client> used = ConcurrentHashMap.newKeySet();
        Future<T> result = threads.submit(() -> persist(exchange, patient, used));
        try {
            return resultOf(result);
        } catch (InterruptedException stopped) {
            result.cancel(true);
            used.forEach(Client::close);
            throw stopped;
        }
    }

    private static <T> T resultOf(Future<T> work) throws IOException, RunException, InterruptedException {
        try {
            return work.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RunException verdict) {
                throw verdict;
            }
            if (e.getCause() instanceof RefusedException refused) {
                throw refused;
            }
            throw e.getCause() instanceof IOException failed
                    ? failed
                    : new IOException(String.valueOf(e.getCause()), e);
        }
    }

    private <T> T persist(Exchange<T> exchange, boolean patient, Set<Client> used)
            throws IOException, RunException, InterruptedException {
        Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
        int failures = 0;
        long connection = connections.get();
        while (true) {
            Client client = connect();
            used.add(client);
            busy.add(client);
            boolean clean = false;
            try {
                T result = exchange.run(client);
                clean = true;
                return result;
            } catch (IOException | RefusedException e) {
                Refusal.Code code = e instanceof RefusedException refused ? refused.code() : null;
                if (code != null && code != Refusal.Code.UNAVAILABLE && code != Refusal.Code.CONFLICT) {
                    throw e;
                }
                if (connection != connections.get()) {
                    // The manager has been away, which explains the failures so far.
                    connection = connections.get();
                    failures = 0;
                }
                if (!(patient && code == Refusal.Code.UNAVAILABLE) && ++failures == MOST_TRIES) {
                    throw e;
                }
                closeIdle();
            } finally {
                used.remove(client);
                busy.remove(client);
                if (clean && client.isOpen() && idle.size() < MOST_IDLE) {
                    idle.push(client);
                } else {
                    client.close();
                }
            }
            Thread.sleep(backoff.next().toMillis());
        }
    }

    private Client connect() throws InterruptedException {
        Backoff backoff = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(5));
        Client client = idle.poll();
        while (client == null) {
            try {
                client = Client.connect(host.credential());
                // The manager may wait while another node reads or sends a large file.
                client.timeout(Duration.ofHours(1));
            } catch (IOException away) {
                Thread.sleep(backoff.next().toMillis());
            }
        }
        return client;
    }

    /** The agent has a new connection, so the old ones lead nowhere. */
    void hangUp() {
        connections.incrementAndGet();
        closeIdle();
        busy.forEach(Client::close);
    }

    private void closeIdle() {
        for (Client client = idle.poll(); client != null; client = idle.poll()) {
            client.close();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        hangUp();
    }
}
