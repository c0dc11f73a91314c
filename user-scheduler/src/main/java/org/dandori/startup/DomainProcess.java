package org.dandori.startup;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.dandori.agent.Agent;
import org.dandori.engine.live.UserScheduler;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.manager.Services;
import org.dandori.manager.server.Manager;
import org.dandori.manager.server.ManagerOptions;
import org.dandori.manager.server.access.PlainNames;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A domain's manager, with this machine's agent and, in a private domain, the account's scheduler, in one process. */
public final class DomainProcess implements Closeable {
    private static final Duration LONGEST_JOIN = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 10;
    private static final long SUCCESSOR_CHECK_MILLIS = 1000;

    private final Home home;
    private final Path successorFile;
    /** The last started is the first closed. */
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    private @Nullable Manager manager;

    private DomainProcess(Home home) {
        this.home = home;
        successorFile = Builds.successorFile(home);
    }

    /** In the background. The argument is a {@link DomainStart} as JSON. */
    public static void main(String[] arguments) throws InterruptedException {
        Background.configureLogging();
        try (DomainProcess domain = start(Home.fromEnvironment(), Json.read(arguments[0], DomainStart.class))) {
            domain.awaitSuccessor();
            domain.serve();
        } catch (IOException | UncheckedIOException | InputException | RefusedException e) {
            System.err.println(e.getMessage());
            System.exit(e instanceof DomainLock.TakenException ? DomainLock.TakenException.EXIT_STATUS : 1);
        }
        System.exit(0);
    }

    /** Returns once commands can use it. */
    public static DomainProcess start(Home home, DomainStart request) throws IOException, InterruptedException {
        DomainProcess domain = new DomainProcess(home);
        boolean started = false;
        try {
            domain.startParts(request);
            started = true;
            return domain;
        } finally {
            if (!started) {
                domain.close();
            }
        }
    }

    /** Returns when the manager is told to stop. A signal to the process stops everything in good order too. */
    public void serve() throws IOException {
        Runtime.getRuntime().addShutdownHook(Threads.create("shutdown", this::close));
        Background.endWithHome(home);
        Objects.requireNonNull(manager).awaitStop();
    }

    /** Hands over to a newer build, once one has asked for it and no task runs here. */
    private void awaitSuccessor() {
        Threads.start("upgrade", this::handOver);
    }

    private void handOver() {
        try {
            Optional<Builds.Successor> successor;
            do {
                Thread.sleep(SUCCESSOR_CHECK_MILLIS);
                successor = Files.exists(successorFile)
                        ? PrivateFiles.read(successorFile, Builds.Successor.class)
                        : Optional.empty();
            } while (successor.isEmpty() || runsTasksHere());
            synchronized (this) {
                if (!parts.isEmpty()) {
                    close();
                    DomainStart request = new DomainStart(DomainSettings.read(home), "", 0);
                    Background.start(
                            home,
                            System.getenv(),
                            Connector.DOMAIN,
                            successor.get().java(),
                            Connector.mainOf(request),
                            LoggerFactory.getLogger(DomainProcess.class)::info);
                }
            }
        } catch (IOException | InterruptedException e) {
            LoggerFactory.getLogger(DomainProcess.class).warn("could not hand over to the newer build", e);
        }
    }

    private boolean runsTasksHere() throws IOException {
        try (Client client = Client.connect(Objects.requireNonNull(manager).credential())) {
            return Connector.runsTasksHere(client);
        }
    }

    private synchronized void startParts(DomainStart request) throws IOException, InterruptedException {
        DomainLock lock = DomainLock.acquire(home);
        parts.push(lock);
        LastingStore.requirePresent(home);
        if (!request.settings().noLocalNode()) {
            LocalAgents.warmUp(home);
        }
        ManagerOptions options = ManagerOptions.of(home, Services.all());
        if (!request.listen().isEmpty()) {
            options = options.withListen(request.listen());
        }
        if (request.lease() > 0) {
            options = options.withLease(request.lease());
        }
        Manager running = Manager.start(options);
        manager = running;
        parts.push(running);
        parts.push(LastingStore.protect(home));
        if (home.domain().filter(domain -> domain.runsAt(home)).isEmpty()) {
            home.record(running.recorded());
        }
        DomainSettings settings = request.settings();
        if (!settings.noLocalNode()) {
            Agent agent = LocalAgents.local(
                    home, running.localNode(PlainNames.tidy(home.host())), LoggerFactory.getLogger(Agent.class)::info);
            parts.push(agent);
        }
        // Where others depend on the manager, one user's planning stays out of its process.
        if (!settings.deliberate()) {
            startScheduler(running.credential());
        }
        try (Client client = Client.connect(running.credential())) {
            if (settings.noLocalNode()) {
                removeLocalNode(client);
            } else {
                awaitLocalNode(client);
            }
        }
        settings.write(home);
        lock.announceReady();
    }

    private void startScheduler(Credential credential) throws IOException {
        Optional<ProcessLock> lock = ProcessLock.tryAcquire(home.lockFile(LocalScheduler.SCHEDULER));
        if (lock.isPresent()) {
            parts.push(lock.get());
            parts.push(UserScheduler.start(
                    home, () -> Link.connect(credential, Role.SCHEDULER), Double.POSITIVE_INFINITY));
        }
    }

    private static void removeLocalNode(Client client) throws IOException {
        for (NodeStatus node : client.call(new DomainRequest.ListNodes()).nodes()) {
            if (node.inventory().local()) {
                client.call(new DomainRequest.RemoveNode(node.name()));
            }
        }
    }

    private static void awaitLocalNode(Client client) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + LONGEST_JOIN.toNanos();
        while (client.call(new DomainRequest.ListNodes()).nodes().stream()
                .noneMatch(node -> node.up() && node.inventory().local())) {
            if (System.nanoTime() > deadline) {
                LoggerFactory.getLogger(DomainProcess.class)
                        .warn("this machine's agent has not joined; going on without it");
                return;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LoggerFactory.getLogger(DomainProcess.class).warn("a part did not stop cleanly", e);
            }
        }
    }
}
