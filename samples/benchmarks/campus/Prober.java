package benchmarks.campus;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.JobRequest;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.RefusedException;
import org.jspecify.annotations.Nullable;

/** Another user, who keeps asking for a job's status over TLS and times the answers. */
final class Prober {
    private static final long PERIOD_NANOS = 20_000_000;

    private final List<Double> millis = new ArrayList<>();
    private final Thread thread;
    private volatile boolean stopped;
    private volatile @Nullable Exception fault;

    Prober(Campus.User user, String job) throws IOException {
        Client client = Client.connect(user.credential());
        thread = new Thread(() -> probe(client, job));
        thread.setDaemon(true);
        thread.start();
    }

    /** Timed from when each question was due, so that one long stall counts for all the questions that it kept back. */
    private void probe(Client client, String job) {
        try (client) {
            for (long due = System.nanoTime(); !stopped; due += PERIOD_NANOS) {
                TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
                client.call(new JobRequest.GetStatus(job, "", List.of(), 0, 20));
                millis.add((System.nanoTime() - due) / 1e6);
            }
        } catch (IOException | InterruptedException | RefusedException e) {
            fault = e;
        }
    }

    /** Stops, and gives the milliseconds that this fraction of the answers stayed within. */
    double percentile(double fraction) throws InterruptedException {
        stopped = true;
        thread.join();
        if (fault != null) {
            throw new IllegalStateException("a request failed", fault);
        }
        Collections.sort(millis);
        return millis.get((int) Math.ceil(fraction * millis.size()) - 1);
    }
}
