package org.dandori.agent;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.dandori.agent.doctor.Examiner;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.logs.LogSender;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Launcher;
import org.dandori.agent.run.Runs;
import org.dandori.agent.terminal.Terminals;
import org.dandori.agent.upgrade.Arrival;
import org.dandori.agent.upgrade.BuildFolder;
import org.dandori.agent.upgrade.Upgrader;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.jspecify.annotations.Nullable;

/** A running agent. Its threads are daemons, so it can live in any process. */
public final class Agent implements AutoCloseable {
    /** How long a departing agent waits for tasks that save their state. */
    private static final Duration SAVE_PATIENCE = Duration.ofSeconds(25);

    private final AgentOptions options;
    private final Path state;
    private final ProcessLock lock;
    private final @Nullable Arrival arrival;
    private final CompletableFuture<Parts> parts = new CompletableFuture<>();
    private final CompletableFuture<Optional<String>> end = new CompletableFuture<>();
    private boolean closed;

    private record Parts(PreparedMachine node, Journal journal, ManagerConnection connection) {}

    private Agent(AgentOptions options, Path state, ProcessLock lock, @Nullable Arrival arrival) {
        this.arrival = arrival;
        this.options = options;
        this.state = state;
        this.lock = lock;
    }

    /**
     * Returns at once; the agent measures the node and dials the manager on its own threads.
     *
     * @throws InputException if this node's agent runs already, or the offer cannot be honoured here
     */
    public static Agent start(AgentOptions options) throws IOException {
        Path state = PrivateFiles.folder(
                NodeIdentity.folder(options.home(), options.identity().name()));
        Arrival arrival = options.local() ? null : Arrival.ofThisProcess(state, options.log());
        try {
            return start(options, state, arrival);
        } catch (IOException | RuntimeException | Error failed) {
            if (arrival != null) {
                arrival.rollBack("failed: " + failed);
            }
            throw failed;
        }
    }

    private static Agent start(AgentOptions options, Path state, @Nullable Arrival arrival) throws IOException {
        NodeIdentity identity = options.identity();
        check(identity.offer().accept(), options.home());
        Path lockFile = lockFile(options.home(), identity.name());
        Optional<ProcessLock> lock = ProcessLock.tryAcquire(lockFile);
        if (lock.isEmpty()) {
            throw new InputException("the agent of " + identity.name() + " is running already (process "
                    + ProcessLock.holder(lockFile).orElse(0)
                    + "); a second agent here needs a --name and an invite of its own");
        }
        if (!options.local() && arrival == null) {
            Arrival.removeStale(state);
            BuildFolder builds = new BuildFolder(state);
            builds.runChosen(identity.offer().accept(), identity.credential().domain(), options.log());
            builds.removeUnused();
        }
        Optional<NodeIdentity> earlier =
                options.local() ? Optional.empty() : NodeIdentity.load(options.home(), identity.name());
        if (!options.local()) {
            identity.save(options.home());
        }
        Agent agent = new Agent(options, state, lock.get(), arrival);
        Threads.start("agent", () -> agent.live(earlier));
        return agent;
    }

    /** Does the slow part of a start, which needs no manager: loading native code and measuring the speed. */
    public static void warmUp(Home home) {
        Machine machine = new Machine();
        machine.speed(1, PreparedMachine.speedFile(home));
        machine.memory();
        Launcher.warmUp();
    }

    /** Held by the node's agent while it runs. */
    public static Path lockFile(Home home, String name) {
        return NodeIdentity.folder(home, name).resolve("lock");
    }

    /** Pauses every agent of this home on this host. */
    public static Path pauseFile(Home home) {
        return home.local().resolve("paused");
    }

    private static void check(Accept accept, Home home) throws IOException {
        if (accept == Accept.ACCOUNTS) {
            Account.obstacle().ifPresent(reason -> {
                throw new InputException("--accept accounts cannot work here: " + reason);
            });
        }
        if (accept == Accept.EVERYONE_AS_ME && mayHoldAdminCredential(home)) {
            throw new InputException(
                    "--accept everyone-as-me would let every user's tasks read the admin's credential in "
                            + home.domainFile()
                            + "; run the agent under an account of its own, or as root with --accept accounts");
        }
    }

    /** Only the manager knows whether a login is an admin's, so one that cannot be checked counts as one. */
    private static boolean mayHoldAdminCredential(Home home) throws IOException {
        RecordedDomain domain = home.domain().orElse(null);
        if (domain == null || !domain.host().isEmpty()) {
            return domain != null;
        }
        try (Client client = Client.connect(domain.from(home))) {
            return client.welcome().admin();
        } catch (IOException | RefusedException unknown) {
            return true;
        }
    }

    /** @param earlier who the node was before this start */
    private void live(Optional<NodeIdentity> earlier) {
        try {
            PreparedMachine node = PreparedMachine.open(options, state, arrival == null ? null : arrival.agent());
            Journal journal = new Journal(state.resolve("exits"), options.log());
            ManagerConnection connection = new ManagerConnection(options, node, journal, arrival != null);
            node.facilities()
                    .extensions()
                    .add(new LogSender(connection, node.facilities().logs()));
            node.facilities().extensions().add(new Terminals(connection));
            node.facilities().extensions().add(new Examiner(connection, node.doctor()));
            options.extensions()
                    .forEach(factory -> node.facilities().extensions().add(factory.apply(connection)));
            AgentHandover handover = new AgentHandover(node, journal, connection);
            Upgrader upgrader =
                    new Upgrader(connection, handover, node.inventory().accept(), state, arrival);
            // First, as it ends a trial, which must be before any other acts on being registered.
            node.facilities().extensions().add(0, upgrader);
            AgentBuild build = options.local() ? null : upgrader.describe();
            if (arrival == null) {
                connection.runs().clearFolders();
            } else {
                handover.takeOver(arrival);
            }
            connection.watcher().start();
            node.facilities().gpus().start(connection::beat);
            node.facilities().containers().start(connection::beat);
            parts.complete(new Parts(node, journal, connection));
            Optional<String> refusal = connection.serve(build);
            if (refusal.isPresent()) {
                rollBack("was turned away: " + refusal.get());
                connection.runs().close(false);
                boolean inviteRefused = !connection.credential().invite().isEmpty();
                if (inviteRefused && earlier.isPresent()) {
                    earlier.get().save(options.home());
                } else if (inviteRefused) {
                    options.identity().delete(options.home());
                }
            }
            end.complete(refusal);
        } catch (IOException | InterruptedException | RuntimeException | Error failed) {
            rollBack("failed: " + failed);
            if (options.local()) {
                options.log().accept("the agent has failed: " + failed);
            }
            parts.completeExceptionally(failed);
            end.completeExceptionally(failed);
        }
    }

    /** Returns unless this is a new build on trial. */
    private void rollBack(String why) {
        if (arrival != null) {
            arrival.rollBack(why);
        }
    }

    /** Waits until the agent is closed, or until the manager turns the node away for good, and then says why. */
    public Optional<String> awaitEnd() throws IOException, InterruptedException {
        try {
            return end.get();
        } catch (ExecutionException failed) {
            throw new IOException("the agent has failed: " + failed.getCause(), failed.getCause());
        }
    }

    /** Leaves in good order: tasks that can save do, the others are ended, and the manager is told. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        if (arrival != null) {
            arrival.endTrial();
        }
        try (lock) {
            Optional<Parts> running = parts.thenApply(Optional::of)
                    .exceptionally(failed -> Optional.empty())
                    .join();
            if (running.isPresent()) {
                leave(running.get());
            }
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        } finally {
            end.complete(Optional.empty());
        }
    }

    private void leave(Parts running) throws IOException, InterruptedException {
        ManagerConnection connection = running.connection();
        Runs runs = connection.runs();
        boolean connected = connection.send(new FromAgent.Leaving("its agent was stopped"));
        runs.close(connected);
        runs.proceed();
        if (connected && !runs.awaitIdle(SAVE_PATIENCE)) {
            runs.close(false);
        }
        boolean clean = runs.awaitIdle(options.grace().plusSeconds(3));
        if (connection.isRegistered()) {
            running.journal().awaitEmpty(2000);
        }
        connection.close();
        connection.watcher().close();
        running.node().facilities().gpus().close();
        running.node().facilities().containers().close();
        running.journal().close();
        running.node().facilities().extensions().forEach(Extension::close);
        running.node().facilities().launcher().close();
        running.node().tidy();
        if (clean) {
            running.node().leftovers().close();
        }
    }

    static String describe(String name, Inventory node, String inviter) {
        String whose = switch (node.accept()) {
            case INVITER -> inviter + "'s tasks";
            case ACCOUNTS -> "each user's tasks under their own account";
            case EVERYONE_AS_ME -> "everyone's tasks as " + System.getProperty("user.name");
        };
        return "joined as " + name + ": " + node.cpus() + (node.cpus() == 1 ? " CPU" : " CPUs") + " of speed "
                + Numbers.format(node.speed()) + ", " + Sizes.format(node.memory())
                + (node.gpus() > 0 ? ", " + node.gpus() + " GPU" + (node.gpus() > 1 ? "s" : "") : "") + "; runs "
                + whose;
    }
}
