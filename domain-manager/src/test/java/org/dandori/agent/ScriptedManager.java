package org.dandori.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Parking;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Transport;
import org.dandori.internal.wire.Welcome;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** A manager that says what a test tells it to, and a real agent connected to it. */
final class ScriptedManager implements AutoCloseable {
    static final Offer DEDICATED = new Offer(2, 1L << 30, 1, "", List.of(), Accept.INVITER, true, 0);

    final Path folder;
    final Home home;
    final List<FromAgent> received = new CopyOnWriteArrayList<>();
    volatile double lease = 120;
    volatile boolean answering = true;
    volatile boolean acknowledging = true;
    volatile long epoch = 1;
    volatile OwnerRules rules = new OwnerRules(0.0, 0L, false, 0.0, 0.0, "");
    final Map<String, String> jobEnvironment =
            new HashMap<>(Map.of("PATH", "/usr/bin:/bin", "FROM_SUBMITTER", "yes", "OMP_NUM_THREADS", "64"));
    Map<String, String> agentEnvironment = Map.of();

    private final Path socket;
    final Path parked;
    private final ServerSocketChannel listener;
    private final AtomicLong numbers = new AtomicLong();
    private final AtomicLong registrations = new AtomicLong();
    private volatile Link link;
    private Agent agent;

    ScriptedManager(Path root) throws IOException {
        folder = Files.createDirectories(root.resolve("job"));
        parked = Files.createDirectories(root.resolve("parked"));
        home = Home.at(root.resolve("home"), "here");
        socket = home.socket("scripted");
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        background(() -> {
            while (true) {
                Link accepted = new Link(Transport.of(listener.accept()));
                background(() -> converse(accepted));
            }
        });
    }

    private static void background(Callable<?> work) {
        Thread thread = new Thread(() -> {
            try {
                work.call();
            } catch (Exception closed) {
                // The test or the agent has hung up.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private Void converse(Link accepted) throws IOException {
        try (accepted) {
            if (accepted.receive(Hello.class).role() != Role.AGENT) {
                accepted.send(new Refusal(Refusal.Code.FORBIDDEN, "agents only"));
                accepted.flush();
                return null;
            }
            if (!answering) {
                return null;
            }
            link = accepted;
            send(new Welcome("domain", epoch, "ann", false, "node", "test"));
            while (true) {
                FromAgent message = accepted.receive(FromAgent.class);
                if (message instanceof FromAgent.Register) {
                    send(new ToAgent.Registered("node", "ann", lease, lease / 6, rules, null));
                    job("1", "ann", "");
                    registrations.incrementAndGet();
                } else if (message instanceof FromAgent.Heartbeat beat && answering) {
                    send(new ToAgent.Renew(beat.serial()));
                } else if (message instanceof FromAgent.Exited exit && acknowledging) {
                    send(new ToAgent.Acknowledge(List.of(exit.run())));
                }
                received.add(message);
            }
        }
    }

    ScriptedManager startAgent(Offer offer) throws IOException {
        long before = registrations.get();
        Credential credential = new Credential(Endpoint.unix(socket), "domain", "token", "", "node");
        agent = Agent.start(new AgentOptions(
                home,
                new NodeIdentity(credential, null, offer),
                false,
                agentEnvironment,
                List.of(host -> parking()),
                Duration.ofMillis(300),
                line -> {}));
        eventually(() -> registrations.get() > before);
        return this;
    }

    private Extension parking() {
        return new Extension() {
            @Override
            public Parking parking() {
                return new Parking() {
                    @Override
                    public String put(Assignment run, Path file) throws IOException {
                        return Files.copy(file, parked.resolve(UUID.randomUUID().toString()))
                                .getFileName()
                                .toString();
                    }

                    @Override
                    public void get(Assignment run, String digest, Path file) throws IOException {
                        Files.copy(parked.resolve(digest), file);
                    }
                };
            }
        };
    }

    Agent agent() {
        return agent;
    }

    void job(String id, String user, String account) {
        JobSpec spec =
                new JobSpec("job", folder.toString(), "", jobEnvironment, "", "", 0, List.of(), false, Map.of(), "");
        send(new ToAgent.JobContext(id, user, account, spec));
    }

    void send(Object message) {
        try {
            link.send(message);
            link.flush();
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    void hangUp() {
        link.close();
    }

    static Task.Builder shell(String text) {
        return Task.builder("t", new Command.Shell(text));
    }

    static Task.Builder argv(String... words) {
        return Task.builder("t", new Command.Argv(List.of(words)));
    }

    long start(Task.Builder task) {
        return start("1", task, 0, null, List.of());
    }

    long start(String job, Task.Builder builder, long after, SavedState saved, List<Integer> gpus) {
        long run = numbers.incrementAndGet();
        Task task = builder.build();
        send(new ToAgent.Start(run, job, task, 1, task.cpus(), gpus, after, 0, List.of(), saved, List.of(), null));
        return run;
    }

    <T extends FromAgent> List<T> all(Class<T> type) {
        return received.stream().filter(type::isInstance).map(type::cast).toList();
    }

    <T extends FromAgent> T next(Class<T> type, Predicate<T> wanted) {
        Callable<Optional<T>> look = () -> all(type).stream().filter(wanted).findFirst();
        return await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(look, Optional::isPresent)
                .orElseThrow();
    }

    FromAgent.Exited exit(long run) {
        return next(FromAgent.Exited.class, exit -> exit.run() == run);
    }

    Ending run(Task.Builder task) {
        return exit(start(task)).ending();
    }

    /** What a task that must succeed prints. */
    String output(Task.Builder task) {
        long run = start(task);
        Ending ending = exit(run).ending();
        assertThat(ending.kind())
                .as("%s %s", ending, log("1", run, Logs.Stream.ERR))
                .isEqualTo(Ending.Kind.DONE);
        return log("1", run, Logs.Stream.OUT);
    }

    String log(String job, long run, Logs.Stream stream) {
        long ticket = numbers.incrementAndGet();
        send(new ToAgent.SendLog(ticket, job, run, stream, 0, Logs.PART_BYTES));
        return new String(
                next(FromAgent.LogPart.class, part -> part.ticket() == ticket).bytes(), StandardCharsets.UTF_8);
    }

    /** The size of a file in the job's folder. */
    long size(String name) {
        return folder.resolve(name).toFile().length();
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    @Override
    public void close() throws IOException {
        if (agent != null) {
            agent.close();
        }
        listener.close();
        Files.deleteIfExists(socket);
    }
}
