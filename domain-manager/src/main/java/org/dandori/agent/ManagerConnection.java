package org.dandori.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.process.Account;
import org.dandori.agent.run.Runs;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Welcome;
import org.jspecify.annotations.Nullable;

/** The agent's side of the protocol: dials, registers, hands out what arrives, and dials again. */
final class ManagerConnection implements Host, Runs.Reports {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final AgentOptions options;
    private final PreparedMachine node;
    private final Journal journal;
    private final boolean tookOver;
    private final Consumer<String> log;
    private final AgentLease lease = new AgentLease(AgentLease.Moment::now);
    private final Runs runs;
    private final Timekeeper watcher;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Object freezing = new Object();

    private volatile NodeIdentity identity;
    private volatile @Nullable ManagerWriter writer;
    private volatile boolean registered;
    private volatile boolean leaseHeld;
    private volatile long heartbeatNanos = TimeUnit.SECONDS.toNanos(5);
    private volatile long lastBeat;
    private volatile String life = UUID.randomUUID().toString();
    private @Nullable AgentBuild build;
    private Duration longestPause = LONGEST_PAUSE;

    /** The domain, and the restoring of it, that the journal's and the logs' run numbers belong to. */
    record Epoch(String domain, long epoch) {}

    /** What any release's {@link ToAgent.Start} has. */
    @WireName("start")
    record StartOutline(long run) {}

    ManagerConnection(AgentOptions options, PreparedMachine node, Journal journal, boolean tookOver) {
        this.tookOver = tookOver;
        this.options = options;
        this.node = node;
        this.journal = journal;
        log = options.log();
        identity = options.identity();
        runs = new Runs(node.facilities(), this, this::wakeWatcher);
        watcher = new Timekeeper(node, this, log);
    }

    private void wakeWatcher() {
        watcher.wake();
    }

    Runs runs() {
        return runs;
    }

    Timekeeper watcher() {
        return watcher;
    }

    boolean isRegistered() {
        return registered;
    }

    String life() {
        return life;
    }

    void continueLife(String earlier) {
        life = earlier;
    }

    @Override
    public boolean hasTakenOver() {
        return tookOver;
    }

    /** As {@link Runs#handOver}. Not while the manager is away, as the tasks would stay frozen until it is back. */
    String handOver(Handover handover, Runs.Replacement replacement) throws IOException {
        synchronized (freezing) {
            return registered ? runs.handOver(handover, replacement) : "the manager was away";
        }
    }

    /** Serves until closed, or until the manager turns the node away for good, and then returns its reason. */
    Optional<String> serve(@Nullable AgentBuild own) throws InterruptedException {
        build = own;
        Backoff backoff = Backoff.ofAgent(FIRST_PAUSE, longestPause);
        boolean complained = false;
        do {
            try (Link link = dial()) {
                return converse(link);
            } catch (IOException | RefusedException failed) {
                if (failed instanceof RefusedException refused && isFinal(refused)) {
                    return Optional.of(String.valueOf(refused.getMessage()));
                }
                if (registered) {
                    backoff = Backoff.ofAgent(FIRST_PAUSE, longestPause);
                    complained = false;
                }
                if (!complained && closed.getCount() > 0 && (registered || !options.local())) {
                    log.accept((registered ? "lost the manager" : "cannot reach the manager") + " ("
                            + failed.getMessage() + "); trying again");
                    complained = true;
                }
            } finally {
                registered = false;
                hangUp();
            }
        } while (!closed.await(backoff.next().toMillis(), TimeUnit.MILLISECONDS));
        return Optional.empty();
    }

    /** A name in use is final when joining; afterwards it is the node's own last connection, which soon times out. */
    private boolean isFinal(RefusedException refused) {
        return refused.code() != Refusal.Code.UNAVAILABLE
                && (refused.code() != Refusal.Code.CONFLICT
                        || !identity.credential().invite().isEmpty());
    }

    /** A manager that has moved may be reached through its old machine, which is not to be depended on. */
    private Link dial() throws IOException {
        if (!options.local()) {
            identity = NewAddresses.takeUp(options.home(), identity);
        }
        Link link = introduce();
        Credential before = identity.credential();
        Credential after = before.welcomed(link.welcome());
        if (before.domain().isEmpty()
                || after.endpoint().addresses().equals(before.endpoint().addresses())) {
            return link;
        }
        link.close();
        adopt(after);
        log.accept(
                "the manager is now on " + Objects.requireNonNull(after.term()).place());
        return introduce();
    }

    private Link introduce() throws IOException {
        Credential fresh = identity.fresh();
        try {
            return Link.connect(identity.credential(), Role.AGENT);
        } catch (RefusedException refused) {
            if (fresh == null || refused.code() != Refusal.Code.UNAUTHENTICATED) {
                throw refused;
            }
            adopt(fresh);
            return Link.connect(fresh, Role.AGENT);
        }
    }

    private void adopt(Credential credential) throws IOException {
        NodeIdentity next = new NodeIdentity(credential, null, identity.offer());
        if (!next.equals(identity) && !options.local()) {
            next.save(options.home());
        }
        identity = next;
    }

    private Optional<String> converse(Link link) throws IOException, InterruptedException {
        adopt(identity.credential().welcomed(link.welcome()));
        enterEpoch(link.welcome());
        node.facilities().acceptRule().inviter(link.welcome().user());
        node.facilities().gpus().heeded(Ability.GPU_USE.isIn(link.welcome().abilities()));
        link.readTimeout(Duration.ofMinutes(1));
        ManagerWriter out = new ManagerWriter(link);
        long request = lease.ask();
        runs.whileStill(held -> {
            GpuReport gpus = node.facilities().gpus().report();
            out.send(new FromAgent.Register(
                    life,
                    offered(link.welcome())
                            .withGpus(gpus)
                            .withContainers(node.facilities().containers().report()),
                    watcher.sample(),
                    held,
                    journal.all(),
                    gpus,
                    build));
            writer = out;
        });
        List<Extension> extensions = node.facilities().extensions();
        while (closed.getCount() > 0) {
            ToAgent message;
            try {
                message = link.receive(ToAgent.class);
            } catch (MalformedException unknown) {
                passOver(unknown);
                continue;
            }
            for (Extension extension : extensions) {
                guarded(() -> extension.receive(message));
            }
            if (message instanceof ToAgent.Acknowledge acknowledged) {
                journal.acknowledge(acknowledged.runs());
            } else if (message instanceof ToAgent.Renew renewal) {
                lease.renew(renewal.serial());
            } else if (message instanceof ToAgent.Registered welcome) {
                node.facilities().acceptRule().inviter(welcome.inviter());
                runs.proceed();
                // What was held back for want of a lease is let go only by lifting a freeze.
                applyFreeze();
                lease.begin(request, welcome.lease());
                configure(link, welcome.lease(), welcome.heartbeat(), welcome.rules());
                registered = true;
                beat();
                log.accept(Agent.describe(welcome.name(), node.inventory(), welcome.inviter()));
                extensions.forEach(extension -> guarded(extension::connected));
            } else if (message instanceof ToAgent.Configure settings) {
                lease.resize(settings.lease());
                configure(link, settings.lease(), settings.heartbeat(), settings.rules());
            } else if (message instanceof ToAgent.Dismiss dismissal) {
                identity.delete(options.home());
                return Optional.of(dismissal.reason());
            } else {
                runs.handle(message);
            }
        }
        return Optional.empty();
    }

    /** An older manager does not say where an image comes from, so none could be restored for another account. */
    private Inventory offered(Welcome manager) {
        boolean leftBehind = options.local()
                && !identity.credential().endpoint().remote().addresses().isEmpty();
        Inventory all = leftBehind ? node.inventory().leftBehind() : node.inventory();
        return all.accept() == Accept.ACCOUNTS && !Ability.ACCOUNT_SNAPSHOTS.isIn(manager.abilities())
                ? all.withoutSnapshots()
                : all;
    }

    /** A start is answered even so, or its task would wait for a run that never began. */
    private void passOver(MalformedException unknown) {
        log.accept("cannot read a message from the manager: " + unknown.getMessage());
        String problem = "its agent cannot read the task (" + unknown.getMessage() + "); upgrade the node";
        unknown.readAs(StartOutline.class)
                .filter(start -> !hasExited(start.run()))
                .ifPresent(start -> exited(FromAgent.Exited.of(start.run(), Ending.of(Ending.Kind.UNFIT, problem, 0))));
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException bug) {
            log.accept("an extension failed: " + bug);
        }
    }

    private void configure(Link link, double leaseSeconds, double heartbeat, OwnerRules rules) {
        heartbeatNanos = (long) (heartbeat * 1e9);
        // Both leave time to dial again before the lease is out.
        link.readTimeout(Duration.ofMillis((long) (1000 * Math.max(2 * heartbeat + 1, leaseSeconds / 3))));
        longestPause = Duration.ofMillis(
                (long) Math.max(100, Math.min((double) LONGEST_PAUSE.toMillis(), 100 * leaseSeconds)));
        watcher.rules(rules);
    }

    /** A restored domain no longer knows the runs here, and another domain would use their numbers again. */
    private void enterEpoch(Welcome welcome) throws IOException, InterruptedException {
        Path file = node.facilities().state().resolve("epoch.json");
        Epoch now = new Epoch(welcome.domain(), welcome.epoch());
        node.facilities().containers().enterDomain(now.toString());
        Epoch before = PrivateFiles.read(file, Epoch.class).orElse(null);
        if (before != null && !before.equals(now)) {
            runs.endAll(false);
            runs.awaitIdle(options.grace().plusSeconds(5));
            runs.forgetAll();
            journal.clear();
            if (!before.domain().equals(now.domain())) {
                node.facilities().logs().clear();
            }
            life = UUID.randomUUID().toString();
        }
        if (!now.equals(before)) {
            PrivateFiles.write(file, now);
        }
    }

    long heartbeatNanos() {
        return heartbeatNanos;
    }

    /** Freezes the tasks if the lease is out, and sends a heartbeat if one is due. */
    void keepLease() {
        applyFreeze();
        if (System.nanoTime() - lastBeat >= heartbeatNanos * 9 / 10) {
            beat();
            if (!options.local() && NewAddresses.areLeftFor(options.home(), identity.name())) {
                hangUp();
            }
        }
    }

    /** Acts on the latest sample, and sends it. */
    void beat() {
        synchronized (freezing) {
            applyFreeze();
            if (registered) {
                lastBeat = System.nanoTime();
                send(new FromAgent.Heartbeat(
                        lease.ask(),
                        watcher.sample(),
                        node.facilities().gpus().report(),
                        node.facilities().containers().report(),
                        watcher.memory.report()));
            }
        }
    }

    private void applyFreeze() {
        synchronized (freezing) {
            boolean connected = registered;
            AgentLease.Term term = lease.term();
            boolean valid = term != null;
            if (valid) {
                node.leftovers().watchOver(term);
            }
            if (!valid && leaseHeld && !runs.isIdle()) {
                log.accept("the lease has run out; the tasks are frozen until the manager says what becomes of them");
            }
            if (!valid && connected) {
                hangUp();
            }
            leaseHeld = valid;
            runs.freezeAll(!valid || !watcher.sample().yielding().isEmpty());
            if (!valid) {
                node.leftovers().watchOver(null);
            }
            if (node.leftovers().hasStoppedTasks()) {
                runs.takeOverStop();
            }
        }
    }

    @Override
    public boolean holdsLease() {
        return lease.isValid();
    }

    private void hangUp() {
        ManagerWriter out = writer;
        if (out != null) {
            out.close();
        }
    }

    void close() {
        closed.countDown();
        hangUp();
    }

    @Override
    public void exited(FromAgent.Exited exit) {
        journal.add(exit);
        send(exit);
    }

    @Override
    public void queueExit(FromAgent.Exited exit) {
        journal.add(exit);
        ManagerWriter out = writer;
        if (out != null) {
            out.add(exit);
        }
    }

    @Override
    public void flush() {
        ManagerWriter out = writer;
        if (out != null) {
            out.write();
        }
    }

    @Override
    public void flushSoon() {
        ManagerWriter out = writer;
        if (out != null) {
            out.writeSoon();
        }
    }

    @Override
    public boolean hasExited(long run) {
        return journal.contains(run);
    }

    @Override
    public void tell(FromAgent message) {
        send(message);
    }

    @Override
    public boolean send(FromAgent message) {
        ManagerWriter out = writer;
        return out != null && out.send(message);
    }

    @Override
    public Credential credential() {
        return identity.credential();
    }

    @Override
    public Path folder(String name) {
        try {
            return node.folder(name);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    @Override
    public Sample sample() {
        return watcher.sample();
    }

    @Override
    public @Nullable Account admit(String user, String account) throws RunException {
        return node.facilities().acceptRule().admit(user, account);
    }

    @Override
    public long clearImages(String user, boolean dryRun) throws IOException {
        return node.facilities().containers().clear(user, dryRun);
    }

    @Override
    public void note(String line) {
        log.accept(line);
    }
}
