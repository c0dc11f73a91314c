package benchmarks.campus;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.dandori.engine.live.UserScheduler;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** A manager process, light agents in 51 rooms, and users with real schedulers. */
final class Campus implements Closeable {
    private static final int ROOMS = 51;
    /** A campus is set up room by room. Only a restart brings all its nodes at once. */
    private static final int JOINING_AT_ONCE = 200;

    private static final double TICK_SECONDS = 0.05;
    /** An owner comes about every four minutes and stays about half a minute. */
    private static final double AWAY_SECONDS = 240;

    private static final double STAY_SECONDS = 30;

    final LightAgent.Tally tally = new LightAgent.Tally();
    final List<LightAgent> agents = new CopyOnWriteArrayList<>();
    final List<User> users = new ArrayList<>();
    final Path folder;
    volatile boolean owners;

    private final String dandori;
    private final Home home;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final List<UserScheduler> schedulers = new ArrayList<>();
    private final Random random = new Random(1);
    private Process manager;
    private long lastTick = System.nanoTime();

    record User(Home home, Credential credential) {}

    Campus(String dandori, Path folder) throws IOException {
        this.dandori = dandori;
        this.folder = Files.createDirectories(folder);
        home = Home.at(folder.resolve("admin"));
        manager = startManager();
    }

    ProcessBuilder command(Home as, String... arguments) {
        List<String> words = new ArrayList<>(List.of(dandori));
        words.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()));
        builder.environment().put(Home.VARIABLE, as.shared().toString());
        return builder;
    }

    /** In a session of its own, as in the background, so that the kernel weighs it against all the agents as one. */
    private Process startManager() throws IOException {
        ProcessBuilder builder =
                command(home, "domain", "start", "--foreground", "--no-local-node", "--listen", "127.0.0.1:0");
        builder.command().add(0, "setsid");
        return builder.start();
    }

    ProcessHandle manager() {
        return manager.toHandle();
    }

    double managerCpuSeconds() {
        return manager.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    void killAndRestartManager() throws IOException, InterruptedException {
        manager.destroyForcibly().waitFor();
        await("the agents to notice", () -> agents.stream().noneMatch(LightAgent::registered));
        manager = startManager();
    }

    Client admin() throws IOException, InterruptedException {
        for (int tries = 0; ; tries++) {
            try {
                return Client.connect(home.domain()
                        .orElseThrow(() -> new IOException("no domain yet"))
                        .credential());
            } catch (IOException e) {
                if (tries == 600 || !manager.isAlive()) {
                    throw new IOException("the manager did not start: " + Files.readString(folder.resolve("log")), e);
                }
                Thread.sleep(100);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ticks until the campus closes.
    void addNodes(int count) throws IOException, InterruptedException {
        try (Client admin = admin()) {
            Invite invite = Invite.parse(
                    admin.call(new ManagerRequest.InviteNode("", 0, count)).invite());
            clock.scheduleWithFixedDelay(this::tick, 0, (long) (TICK_SECONDS * 1000), TimeUnit.MILLISECONDS);
            for (int i = 0; i < count; i++) {
                if (i % JOINING_AT_ONCE == 0 && i > JOINING_AT_ONCE) {
                    List<LightAgent> earlier = List.copyOf(agents.subList(0, i - JOINING_AT_ONCE));
                    await("nodes to join", () -> earlier.stream().allMatch(LightAgent::registered));
                }
                int room = i % ROOMS;
                agents.add(new LightAgent(
                        Credential.forNode(invite, "pc" + i), "room" + room, 0.75 + 0.25 * (room % 4), tally));
            }
        }
        await("every node", this::hasAllNodes);
    }

    boolean hasAllNodes() {
        return agents.stream().allMatch(LightAgent::registered);
    }

    private void tick() {
        long now = System.nanoTime();
        double seconds = (now - lastTick) / 1e9;
        lastTick = now;
        for (LightAgent agent : agents) {
            double draw = random.nextDouble();
            if (!owners || draw < seconds / STAY_SECONDS) {
                agent.setOwned(false);
            } else if (draw > 1 - seconds / AWAY_SECONDS) {
                agent.setOwned(true);
            }
            agent.tick(seconds);
        }
    }

    User addUser() throws IOException, InterruptedException {
        String name = "user" + users.size();
        try (Client admin = admin()) {
            admin.call(new DomainRequest.SetUser(name, true, null, null, null, null, null, null));
            Credential credential = Credential.forUser(Invite.parse(
                    admin.call(new ManagerRequest.InviteUser(name, 0, 0)).invite()));
            try (Client client = Client.connect(credential)) {
                User user = new User(Home.at(folder.resolve(name)), credential.welcomed(client.welcome()));
                user.home().record(new RecordedDomain("", user.credential()));
                users.add(user);
                return user;
            }
        }
    }

    void startScheduler(User user) {
        schedulers.add(UserScheduler.start(
                user.home(), () -> Link.connect(user.credential(), Role.SCHEDULER), Double.POSITIVE_INFINITY));
    }

    /** @param policy empty for no scheduler, when the manager takes tasks in table order */
    String submit(User user, int tasks, double meanSeconds, String policy) throws IOException {
        Random sizes = new Random(tasks);
        List<Task> table = IntStream.range(0, tasks)
                .mapToObj(i -> Task.builder("t" + i, new Command.Shell("simulated"))
                        .work(meanSeconds * (0.5 + sizes.nextDouble()))
                        .build())
                .toList();
        JobSpec spec = JobSpec.plain(
                "load", policy, policy.isEmpty() ? "" : user.home().schedulerName());
        try (Client client = Client.connect(user.credential())) {
            return client.call(new Submission.Submit(UUID.randomUUID().toString(), spec, table, List.of(), List.of()))
                    .job();
        }
    }

    static void await(String what, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("gave up waiting for " + what);
            }
            Thread.sleep(100);
        }
    }

    @Override
    public void close() {
        clock.shutdownNow();
        manager.destroyForcibly().onExit().join();
        schedulers.forEach(UserScheduler::close);
        agents.forEach(LightAgent::close);
    }
}
