package org.dandori.agent.upgrade;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.OwnProcess;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.admin.BuildRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.FromAgent.UpgradeProgress.Step;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.remote.install.Build;
import org.jspecify.annotations.Nullable;

/**
 * Follows the manager's order to run its build. It gets that build and tries it, on a thread of its own. When the
 * manager has closed the node, it writes down its runs and replaces the program of this very process, so that the tasks
 * keep their parent, their cgroups and their terminals.
 */
public final class Upgrader implements Extension {
    /** For so long the node is kept closed while a run cannot be handed over. It then works as long before the next try. */
    private static final Duration TRY = Duration.ofSeconds(20);

    private static final Duration LOOK = Duration.ofMillis(100);

    /** A launcher that finds new jars first makes a class archive of them. */
    private static final Duration TIME_TO_START = Duration.ofMinutes(5);

    private final Host host;
    private final Tasks tasks;
    private final Accept accept;
    private final Path state;
    private final BuildFolder builds;
    private final @Nullable AgentProgram program;
    private final @Nullable Arrival arrival;
    private final Thread thread = Threads.create("upgrade", this::work);
    private @Nullable Order wanted;

    // Only its own thread uses these.
    private @Nullable Prepared prepared;
    private long restUntil = System.nanoTime();
    private String obstacle = "";

    /** The agent's runs. */
    public interface Tasks {
        /** What keeps them from being handed over for as long as one of them lasts; empty if nothing does. */
        String lastingObstacle();

        /** Says what is in the way just now. If nothing is, it calls the replacement while everything stands still. */
        String handOver(Handover handover, Replacement replacement) throws IOException;
    }

    /** Returns only by throwing. */
    public interface Replacement {
        void run(Notes agent, List<Notes> runs) throws IOException;
    }

    /** One arrival of an order. Each is answered, although it may repeat the last. */
    private static final class Order {
        final ToAgent.RunBuild message;
        final long received = System.nanoTime();
        FromAgent.@Nullable UpgradeProgress said;

        Order(ToAgent.RunBuild message) {
            this.message = message;
        }
    }

    private record Prepared(
            long upgrade,
            String build,
            List<String> classPath,
            List<String> back,
            BuildFolder.@Nullable ChosenBuild chosen) {}

    /** @param state the agent's private folder */
    public Upgrader(Host host, Tasks tasks, Accept accept, Path state, @Nullable Arrival arrival) {
        this.host = host;
        this.tasks = tasks;
        this.accept = accept;
        this.state = state;
        this.arrival = arrival;
        builds = new BuildFolder(state);
        program = AgentProgram.ofThisProcess()
                .map(own -> own.rejoining(host.credential().node()))
                .orElse(null);
    }

    /** For the registration. From now on the agent does not mind if its jars are replaced. */
    public AgentBuild describe() throws IOException {
        // The class loader opens a jar only when it first has to look in it.
        ClassLoader.getSystemResource("in none of the jars");
        String id = Build.running().id();
        return arrival != null ? arrival.describe(id) : new AgentBuild(id, program != null, 0, "");
    }

    @Override
    public synchronized void receive(ToAgent message) {
        if (message instanceof ToAgent.Registered) {
            // An order that still stands is repeated.
            wanted = null;
            try {
                if (arrival != null) {
                    arrival.joined(builds);
                }
            } catch (IOException failed) {
                host.note("a restart will bring the last build back: " + failed);
            }
        } else if (message instanceof ToAgent.RunBuild order && program != null) {
            wanted = order.build().isEmpty() ? null : new Order(order);
            if (thread.getState() == Thread.State.NEW) {
                thread.start();
            }
            notifyAll();
        }
    }

    private synchronized Order next() throws InterruptedException {
        while (wanted == null) {
            wait();
        }
        return wanted;
    }

    private void work() {
        try {
            while (true) {
                Order order = next();
                try {
                    step(order, Objects.requireNonNull(program));
                } catch (IOException | RuntimeException failed) {
                    fail(order, Objects.requireNonNullElse(failed.getMessage(), failed.toString()));
                }
                Thread.sleep(LOOK.toMillis());
            }
        } catch (InterruptedException leaving) {
            // The agent is ending.
        }
    }

    /** After a break of the connection, which may be the cause, the order has come anew and is tried again. */
    private synchronized void fail(Order order, String why) {
        if (order.equals(wanted)) {
            host.note("the upgrade has failed: " + why);
            say(order, Step.FAILED, why);
            wanted = null;
        }
    }

    private void say(Order order, Step step, String detail) {
        FromAgent.UpgradeProgress progress = new FromAgent.UpgradeProgress(order.message.upgrade(), step, detail);
        if (!progress.equals(order.said)) {
            order.said = progress;
            host.send(progress);
        }
    }

    private void step(Order order, AgentProgram own) throws IOException {
        ToAgent.RunBuild message = order.message;
        if (prepared == null
                || prepared.upgrade() != message.upgrade()
                || !prepared.build().equals(message.build())) {
            prepared = getAndTry(order, own);
            return;
        }
        String lasting = tasks.lastingObstacle();
        boolean resting = System.nanoTime() - restUntil < 0;
        if (!lasting.isEmpty()) {
            say(order, Step.BLOCKED, lasting);
        } else if (resting) {
            say(order, Step.WAITING, "it waits, as " + obstacle);
        } else if (!message.now()) {
            say(order, Step.READY, "");
        } else {
            obstacle = handOver(message, own, prepared);
            if (System.nanoTime() - order.received > TRY.toNanos()) {
                restUntil = System.nanoTime() + TRY.toNanos();
            }
        }
    }

    private Prepared getAndTry(Order order, AgentProgram own) throws IOException {
        ToAgent.RunBuild message = order.message;
        say(order, Step.WORKING, "its agent gets the build");
        List<String> back = builds.keepRunning();
        boolean fetches = BuildFolder.takesManagersCode(accept);
        List<String> jars = fetches ? fetch() : List.of();
        List<String> command = fetches ? own.from(builds.classPath(jars)) : installed(own);
        say(order, Step.WORKING, "its agent tries the build");
        Rehearsal tried = Rehearsal.of(command, TIME_TO_START.plusSeconds((long) message.timeout()));
        if (!tried.build().equals(message.build())) {
            throw new IOException(
                    fetches
                            ? "the manager sent build " + tried.build() + " for " + message.build()
                            : "its agent is root, and runs only what root has installed; " + command.get(0)
                                    + " there is build " + tried.build() + ", so install the manager's first");
        }
        return new Prepared(
                message.upgrade(),
                message.build(),
                tried.classPath(),
                back,
                fetches ? builds.choiceOf(jars, host.credential().domain()) : null);
    }

    /** Only the jars that the node lacks travel. */
    private List<String> fetch() throws IOException {
        try (Client manager = Client.connect(host.credential())) {
            List<String> jars = manager.call(new BuildRequest.GetBuild()).jars();
            for (String jar : jars) {
                builds.add(jar, out -> manager.download(new BuildRequest.GetJar(jar), out));
            }
            return jars;
        }
    }

    /** Just what a restart would run. */
    private static List<String> installed(AgentProgram own) throws IOException {
        String launcher = System.getProperty("dandori.launcher");
        if (launcher == null) {
            throw new IOException("its agent is root, and was not started by a dandori command that root can replace");
        }
        return Stream.concat(Stream.of(launcher), own.arguments().stream()).toList();
    }

    private String handOver(ToAgent.RunBuild order, AgentProgram own, Prepared build) throws IOException {
        String handing = "-D" + AgentProgram.HANDOVER + "=true";
        try (Handover handover = new Handover()) {
            return tasks.handOver(handover, (agent, runs) -> {
                lockDescriptors(state).forEach(handover::keepOpen);
                PrivateFiles.write(
                        Arrival.fileIn(state),
                        new Arrival.HandoverFile(
                                order.upgrade(),
                                order.timeout(),
                                own.from(build.back(), handing),
                                handover.descriptors(),
                                build.chosen(),
                                agent,
                                runs));
                host.note("handing " + runs.size() + (runs.size() == 1 ? " task" : " tasks") + " over to build "
                        + build.build());
                OwnProcess.replace(own.from(build.classPath(), handing), handover.descriptors());
            });
        }
    }

    /** Closing any of them would release the lock, and let a second agent start and end the tasks. */
    static List<Integer> lockDescriptors(Path state) {
        return OwnProcess.descriptorsOf(state.resolve("lock"));
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
