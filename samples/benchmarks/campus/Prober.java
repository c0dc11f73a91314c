package benchmarks.campus;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.wire.Client;
import org.jspecify.annotations.Nullable;

/** Another user, who keeps asking for a job's status over TLS and times the answers. */
final class Prober {
    private static final long PERIOD_NANOS = 20_000_000;
    /** They take turns, so that an answer within the bar of 200 ms delays no later question. */
    private static final int CONNECTIONS = 10;

    private final Queue<Double> millis = new ConcurrentLinkedQueue<>();
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopped;
    private volatile @Nullable Exception fault;

    Prober(Campus.User user, String job) throws IOException {
        List<Client> clients = new ArrayList<>();
        while (clients.size() < CONNECTIONS) {
            clients.add(Client.connect(user.credential()));
        }
        long now = System.nanoTime();
        for (Client client : clients) {
            long first = now + threads.size() * PERIOD_NANOS;
            Thread thread = new Thread(() -> probe(client, job, first));
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
    }

    /** The same in a process of its own, which the schedulers' and agents' collections of garbage do not stop. */
    static final class Apart {
        private final Process process;

        Apart(Campus.User user, String job) throws IOException {
            process = new ProcessBuilder(
                            "setsid",
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Prober.class.getName(),
                            user.home().shared().toString(),
                            job)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        }

        /** Returns once it is asking. The answers so far do not count. */
        void begin() throws IOException {
            process.outputWriter().newLine();
            process.outputWriter().flush();
            process.inputReader().readLine();
        }

        /** Stops, and gives the median and the 99th percentile. */
        double[] percentiles() throws IOException {
            process.outputWriter().close();
            return process.inputReader()
                    .lines()
                    .mapToDouble(Double::parseDouble)
                    .toArray();
        }
    }

    /** For {@link Apart}. The arguments are the user's home and the job. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Home home = Home.at(Path.of(arguments[0]));
        Prober prober =
                new Prober(new Campus.User(home, home.domain().orElseThrow().credential()), arguments[1]);
        System.in.readNBytes(1);
        prober.millis.clear();
        System.out.println();
        System.in.readAllBytes();
        System.out.println(prober.percentile(0.5));
        System.out.println(prober.percentile(0.99));
    }

    /** Timed from when each question was due, so that one long stall counts for all the questions that it kept back. */
    private void probe(Client client, String job, long first) {
        try (client) {
            for (long due = first; !stopped; due += CONNECTIONS * PERIOD_NANOS) {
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
        for (Thread thread : threads) {
            thread.join();
        }
        if (fault != null) {
            throw new IllegalStateException("a request failed", fault);
        }
        return millis.stream().sorted().toList().get((int) Math.ceil(fraction * millis.size()) - 1);
    }
}
