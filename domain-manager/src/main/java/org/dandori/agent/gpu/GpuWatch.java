package org.dandori.agent.gpu;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.threads.Threads;

/** The node's GPUs. It looks at them every few seconds, and again just before a run gets one. Any thread may call it. */
public final class GpuWatch implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    /** While there is no GPU, a look only asks whether a driver has been installed or mended. */
    private static final Duration PERIOD_WITHOUT_GPUS = Duration.ofSeconds(15);

    /** Runs that start together share a look. */
    private static final double FRESH_SECONDS = 0.25;

    private final GpuFinder finder;
    private final Consumer<String> log;
    private final GpuUseTracker tracker = new GpuUseTracker();
    private final Map<Long, Holder> holders = new ConcurrentHashMap<>();
    private final ReentrantLock looking = new ReentrantLock();
    private final Thread thread = Threads.create("agent-gpus", this::watch);
    private volatile GpuReport report = GpuReport.NONE;
    private volatile Runnable tellManager = () -> {};
    private volatile boolean heeded;
    private double lookedAt = Double.NEGATIVE_INFINITY;

    /** A run that has GPUs. */
    public interface Holder {
        List<Long> pids();

        /** How long it has been running, frozen time left out. */
        double seconds();
    }

    /** @param environment the agent's own, which may limit it to some devices */
    public GpuWatch(Map<String, String> environment, Consumer<String> log) {
        this(
                new GpuFinder(
                        environment,
                        VendorTool.installed("nvidia-smi", "/usr/lib/wsl/lib"),
                        VendorTool.installed("rocm-smi", "/opt/rocm/bin")),
                log);
    }

    GpuWatch(GpuFinder finder, Consumer<String> log) {
        this.finder = finder;
        this.log = log;
    }

    /** @param news called when the manager should hear {@link #report} at once */
    public void start(Runnable news) {
        tellManager = news;
        thread.start();
    }

    /** Whether the manager keeps to reports. One that does not would offer a run that was given back again at once. */
    public void heeded(boolean value) {
        heeded = value;
    }

    public GpuReport report() {
        return report;
    }

    /** The devices that a run was given. */
    public List<FoundGpu> givenTo(ToAgent.Start start) {
        return start.gpus().stream().map(devices()::get).toList();
    }

    /** Shows a run its own devices, and hides the others. */
    public void addVariables(ToAgent.Start start, Map<String, String> variables) {
        GpuVariables.set(variables, start.task(), givenTo(start), devices());
    }

    /** Enters a run's devices as held until {@link #release}, or gives the run back if someone else has begun on one. */
    public void take(ToAgent.Start start, Holder holder) throws RunException, InterruptedException {
        if (start.gpus().isEmpty()) {
            return;
        }
        int count = devices().size();
        if (start.gpus().stream().anyMatch(place -> place < 0 || place >= count)) {
            throw new RunException(
                    Ending.Kind.NODE_FAULT, "the node has " + count + " GPUs, fewer than it was thought to");
        }
        // One rank cannot be given back, as the others have begun.
        if (heeded && start.peers().isEmpty()) {
            look(FRESH_SECONDS);
            for (int place : start.gpus()) {
                String withheld = report.use(place).withheld();
                if (!withheld.isEmpty()) {
                    tellManager.run();
                    throw new RunException(Ending.Kind.RECALLED, "GPU " + place + " is not free: " + withheld);
                }
            }
        }
        hold(start, holder);
    }

    /** As {@link #take}, for a run that is on its devices already. */
    public void hold(ToAgent.Start start, Holder holder) {
        if (!start.gpus().isEmpty()) {
            holders.put(start.run(), holder);
            synchronized (tracker) {
                tracker.take(start.run(), start.gpus());
            }
        }
    }

    /** Runs name their devices by their places here, which the next build might find in another order. */
    record HandedGpus(List<FoundGpu> devices) {}

    public void handOver(Notes notes) {
        notes.put(new HandedGpus(devices()));
    }

    /** Before the first look. */
    public void takeOver(Notes notes) throws IOException {
        List<FoundGpu> devices = notes.get(HandedGpus.class).devices();
        synchronized (tracker) {
            devices.forEach(tracker::append);
        }
    }

    public void release(long run) {
        if (holders.remove(run) != null) {
            synchronized (tracker) {
                tracker.release(run, now());
            }
        }
    }

    /** Asks the vendors' tools, unless that was begun no more than so many seconds ago. */
    public void look(double freshSeconds) throws InterruptedException {
        double asked = now();
        looking.lockInterruptibly();
        try {
            if (lookedAt <= asked - freshSeconds) {
                lookedAt = now();
                adopt(survey());
            }
        } finally {
            looking.unlock();
        }
    }

    private GpuReport survey() throws InterruptedException {
        // Processes begin and end while the tools run.
        Set<Long> ours = new HashSet<>();
        holders.values().forEach(holder -> ours.addAll(holder.pids()));
        GpuListing listing = finder.find();
        Map<Long, Double> seconds = new HashMap<>();
        holders.forEach((run, holder) -> {
            ours.addAll(holder.pids());
            seconds.put(run, holder.seconds());
        });
        synchronized (tracker) {
            return tracker.judge(listing, ours, seconds, lookedAt);
        }
    }

    private void adopt(GpuReport fresh) {
        GpuReport old = report;
        report = fresh;
        boolean news = !fresh.devices().equals(old.devices());
        if (!fresh.problem().equals(old.problem())) {
            log.accept(
                    fresh.problem().isEmpty()
                            ? "the GPUs can be listed again"
                            : fresh.problem() + "; trying again from time to time");
            news = true;
        }
        for (int place = 0; place < fresh.devices().size(); place++) {
            String withheld = fresh.use(place).withheld();
            if (withheld.isEmpty() != old.use(place).withheld().isEmpty()) {
                log.accept("GPU " + place
                        + (withheld.isEmpty() ? " is given out again" : " is not given out: " + withheld));
                news = true;
            }
        }
        if (news) {
            tellManager.run();
        }
    }

    private List<FoundGpu> devices() {
        synchronized (tracker) {
            return tracker.devices();
        }
    }

    private void watch() {
        try {
            while (true) {
                Thread.sleep((report.devices().isEmpty() ? PERIOD_WITHOUT_GPUS : PERIOD).toMillis());
                try {
                    look(FRESH_SECONDS);
                } catch (RuntimeException failed) {
                    log.accept("a look at the GPUs failed: " + failed);
                }
            }
        } catch (InterruptedException closed) {
            // The agent is leaving.
        }
    }

    private static double now() {
        return System.nanoTime() / 1e9;
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
