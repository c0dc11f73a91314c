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
import java.util.ServiceLoader;
import java.util.concurrent.CountDownLatch;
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
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.internal.wire.Role;
import org.dandori.manager.Services;
import org.dandori.manager.server.Manager;
import org.dandori.manager.server.ManagerOptions;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.succession.Arrival;
import org.dandori.manager.server.succession.Forwarding;
import org.dandori.manager.server.succession.Relay;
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

    /** Those of them that go when another manager takes over. */
    private final Deque<AutoCloseable> managerParts = new ArrayDeque<>();

    private volatile @Nullable Manager manager;
    private @Nullable DomainLock lock;

    /** Of the node in this process. */
    private @Nullable Credential node;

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
        Manager running = manager;
        if (running != null) {
            running.awaitStop();
            if (!giveWay()) {
                return;
            }
        }
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException told) {
            Thread.currentThread().interrupt();
        }
    }

    /** If another manager has taken over, closes this one and forwards to that. This machine's tasks go on. */
    private synchronized boolean giveWay() throws IOException {
        Manager running = manager;
        Optional<Forwarding> found = running == null || parts.isEmpty() ? Optional.empty() : running.forwarding();
        if (running == null || found.isEmpty()) {
            return false;
        }
        manager = null;
        for (AutoCloseable part : managerParts) {
            parts.remove(part);
            closeQuietly(part);
        }
        ManagerTerm successor = found.get().successor();
        forward(found.get()
                .withNode(node == null ? null : node.at(successor.endpoint()).knowing(successor)));
        return true;
    }

    private void forward(Forwarding forwarding) throws IOException {
        forwarding.install(home);
        // Closed after this machine's agent, which needs it to say goodbye.
        AutoCloseable first = parts.removeLast();
        parts.addLast(new Relay(home, forwarding));
        parts.addLast(first);
        Credential left = forwarding.node();
        if (left != null && node == null) {
            startAgent(left);
        }
        Objects.requireNonNull(lock).announceForwarding();
        LoggerFactory.getLogger(DomainProcess.class)
                .info("Forwarding to the manager on {}", forwarding.successor().place());
    }

    private void startAgent(Credential credential) throws IOException {
        parts.push(LocalAgents.local(home, credential, LoggerFactory.getLogger(Agent.class)::info));
        node = credential;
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
        Manager running = manager;
        if (running == null) {
            return true;
        }
        try (Client client = Client.connect(running.credential())) {
            return Connector.runsTasksHere(client);
        }
    }

    private synchronized void startParts(DomainStart request) throws IOException, InterruptedException {
        DomainLock held = DomainLock.acquire(home);
        lock = held;
        parts.push(held);
        boolean awaited = Arrival.isPending(home);
        boolean arrived = awaited && Arrival.await(home, placement -> Arrivals.keep(home, placement));
        Optional<Forwarding> forwarding = Forwarding.read(home);
        if (forwarding.isPresent()) {
            forward(forwarding.get());
        } else if (awaited && !arrived) {
            throw new IOException("the move to this machine was given up, and the domain is where it was");
        } else {
            try {
                startManager(arrived ? new DomainStart(DomainSettings.read(home), "", 0) : request);
                held.announceReady();
                for (DomainCompanion companion : ServiceLoader.load(DomainCompanion.class)) {
                    keepWithManager(companion.start(home));
                }
            } catch (IOException | RefusedException e) {
                if (!giveWay()) {
                    throw e;
                }
            }
        }
    }

    private void startManager(DomainStart request) throws IOException, InterruptedException {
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
        keepWithManager(running);
        keepWithManager(LastingStore.protect(home));
        if (home.domain().filter(domain -> domain.runsAt(home)).isEmpty()) {
            home.record(running.recorded());
        }
        DomainSettings settings = request.settings();
        if (!settings.noLocalNode()) {
            startAgent(running.localNode(PlainNames.tidy(home.host())));
        }
        // Where others depend on the manager, one user's planning stays out of its process.
        if (!settings.deliberate()) {
            startScheduler(running);
        }
        try (Client client = Client.connect(running.credential())) {
            removeLocalNodes(client, node == null ? "" : node.node());
            if (node != null && running.whyHeld().isEmpty()) {
                awaitLocalNode(client);
            }
        }
        settings.write(home);
        keepWithManager(StrayNodes.seek(home, running));
    }

    private void keepWithManager(AutoCloseable part) {
        parts.push(part);
        managerParts.push(part);
    }

    private void startScheduler(Manager running) throws IOException {
        Optional<ProcessLock> lock = ProcessLock.tryAcquire(home.lockFile(LocalScheduler.SCHEDULER));
        if (lock.isPresent()) {
            parts.push(lock.get());
            parts.push(UserScheduler.start(
                    home, () -> Link.connect(running.credential(), Role.SCHEDULER), Double.POSITIVE_INFINITY));
        }
    }

    /** Those of an earlier start, or of the machine that a backup came from. */
    private static void removeLocalNodes(Client client, String spared) throws IOException {
        for (NodeStatus node : client.call(new DomainRequest.ListNodes()).nodes()) {
            if (node.inventory().local() && !node.name().equals(spared)) {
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
            closeQuietly(parts.pop());
        }
    }

    private static void closeQuietly(AutoCloseable part) {
        try {
            part.close();
        } catch (Exception e) {
            LoggerFactory.getLogger(DomainProcess.class).warn("a part did not stop cleanly", e);
        }
    }
}
