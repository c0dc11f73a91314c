package org.dandori.agent.run;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.gpu.GpuWatch;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.ProcessTree;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/**
 * One run's controls. Its own thread (see {@link Execution}) moves it forward; other threads freeze it, end it and
 * watch its limits through here.
 */
final class RunControls implements GpuWatch.Holder {
    private static final long SETTLE_AFTER_NANOS = 150_000_000;
    private static final Duration SAVE_GRACE = Duration.ofMinutes(2);

    /** CPU seconds that a watched tree may use beyond its share before it is made to pause. */
    private static final double CPU_CREDIT_SECONDS = 0.5;

    /** Why its processes are being ended. A later one in this list overrides an earlier one. */
    enum Intent {
        NONE,
        /** Save, and carry on here. */
        PERIODIC,
        SAVE,
        /** It passed a limit. */
        LIMIT,
        ABANDON,
        STOP;

        boolean overrides(Intent other) {
            return compareTo(other) > 0;
        }
    }

    final ToAgent.Start start;
    final ToAgent.JobContext job;
    final PresentMemory memory = new PresentMemory();
    private final RunResources node;
    private final @Nullable SlurmSignals slurm;

    private Intent intent = Intent.NONE;
    private String complaint = "";
    private @Nullable Thread interruptible;
    private Intent bearable = Intent.NONE;
    private @Nullable ProcessTree tree;
    private @Nullable RunLog log;
    private @Nullable Runnable snapshotter;
    private boolean frozenByManager;
    private boolean frozenByNode;
    private boolean frozen;
    private boolean terminated;
    private long terminatedAt;
    private long pastNanos;
    private long activeSince;
    private long attachedAt;
    private long periodBegan;
    private double pastCpuSeconds;
    private double cpuSeconds;
    private long peakMemory;
    private boolean passedMemory;
    private double cpuDebt;
    private long sampledAt;
    private boolean cpuNoted;
    private String identity = "";

    /** Set while its own thread does nothing but wait for its process. */
    private @Nullable StartedRun standing;

    RunControls(ToAgent.Start start, ToAgent.JobContext job, RunResources node) {
        this.start = start;
        this.job = job;
        this.node = node;
        SlurmJob element = job.spec().slurmOf(start.task());
        slurm = element == null ? null : new SlurmSignals(element, start);
    }

    synchronized Intent intent() {
        return intent;
    }

    /** The limit that it passed, with numbers. */
    synchronized String complaint() {
        return complaint;
    }

    /** Running time so far, frozen time left out. */
    @Override
    public synchronized double seconds() {
        return activeNanos() / 1e9;
    }

    @Override
    public synchronized List<Long> pids() {
        return tree == null ? List.of() : tree.pids();
    }

    /** With that of the attempts whose saved state it resumed. */
    synchronized double totalSeconds() {
        SavedState saved = start.saved();
        return seconds() + (saved == null ? 0 : saved.seconds());
    }

    synchronized double cpuSeconds() {
        return pastCpuSeconds + cpuSeconds;
    }

    /** Whether it was ended for taking more memory than it asked for. */
    synchronized boolean passedMemory() {
        return passedMemory;
    }

    synchronized long peakMemory() {
        return peakMemory;
    }

    synchronized String identity() {
        return identity;
    }

    boolean canSave() {
        Migrate migrate = start.task().migrate();
        return migrate == Migrate.CHECKPOINT || (migrate == Migrate.SNAPSHOT && node.criu() != null);
    }

    private long activeNanos() {
        return pastNanos + (tree == null || isHeld() ? 0 : System.nanoTime() - activeSince);
    }

    /** A run that is being ended is never frozen: it has to act on its signal. */
    private boolean isHeld() {
        return (frozenByManager || frozenByNode) && !intent.overrides(Intent.PERIODIC);
    }

    private void change(Runnable change) {
        pastNanos = activeNanos();
        activeSince = System.nanoTime();
        change.run();
        boolean freeze = tree != null && (isHeld() || (cpuDebt > CPU_CREDIT_SECONDS && intent == Intent.NONE));
        if (tree != null && freeze != frozen) {
            if (freeze) {
                tree.freeze();
            } else {
                tree.thaw();
            }
        }
        frozen = freeze;
        notifyAll();
    }

    synchronized void freezeForManager(boolean frozen) {
        change(() -> frozenByManager = frozen);
    }

    synchronized void freezeForNode(boolean frozen) {
        if (frozen != frozenByNode) {
            change(() -> frozenByNode = frozen);
        }
    }

    /** Asks it to end. */
    synchronized void end(Intent why) {
        Intent wanted = why == Intent.SAVE && !canSave() ? Intent.STOP : why;
        if (wanted.overrides(intent)) {
            change(() -> intent = wanted);
            signal();
            if (interruptible != null && intent.overrides(bearable)) {
                interruptible.interrupt();
            }
        }
    }

    /** Ends it with no grace and no thaw: even its cleaning up could harm the attempt that has taken its place. */
    synchronized void discard() {
        if (tree != null) {
            tree.kill();
        }
        end(Intent.STOP);
    }

    synchronized void takeOverStop() {
        if (tree != null) {
            tree.noteStopped();
            if (!frozen) {
                tree.thaw();
            }
        }
    }

    private void signal() {
        if (tree == null || intent == Intent.NONE) {
            return;
        }
        if (snapshotter != null && !intent.overrides(Intent.SAVE)) {
            snapshotter.run();
        } else if (!terminated) {
            terminated = true;
            terminatedAt = activeNanos();
            if (slurm == null || start.task().tty()) {
                tree.terminate();
            } else {
                slurm.terminate(tree);
            }
        }
    }

    synchronized void send(ToAgent.SignalRun order) {
        if (slurm != null && tree != null) {
            slurm.send(tree, order.signal(), order.recipients(), order.step());
        }
    }

    /** Ends a tree whose snapshot could not be taken. */
    synchronized void giveUpSnapshot() {
        snapshotter = null;
        signal();
    }

    /** A periodic save is over, and the period starts again. */
    synchronized void carryOn() {
        attachedAt = activeNanos();
        if (intent == Intent.PERIODIC) {
            change(() -> intent = Intent.NONE);
        }
    }

    /** Begins a step of its own thread that {@link #end} may interrupt. Throws if it has been ended past {@code bearable}. */
    synchronized void beginWaiting(Intent bearable) throws InterruptedException {
        if (intent.overrides(bearable)) {
            throw new InterruptedException();
        }
        interruptible = Thread.currentThread();
        this.bearable = bearable;
    }

    synchronized void endWaiting() {
        interruptible = null;
        Thread.interrupted();
    }

    /** No process starts on a frozen run. */
    synchronized void awaitThaw() throws InterruptedException {
        while (isHeld()) {
            wait();
        }
        if (intent.overrides(Intent.PERIODIC)) {
            throw new InterruptedException();
        }
    }

    /** @param snapshot begins a dump, without blocking; null where SIGTERM is the way to save */
    synchronized void attach(ProcessTree started, RunLog output, @Nullable Runnable snapshot) {
        change(() -> {
            tree = started;
            log = output;
            snapshotter = snapshot;
        });
        attachedAt = pastNanos;
        sampledAt = activeSince;
        terminated = false;
        signal();
    }

    /** Waits for the process to end. Only meanwhile can the run be handed over. */
    void awaitEnd(ProcessTree processes, StartedRun started) {
        stand(started);
        processes.awaitEnd();
        stand(null);
    }

    private synchronized void stand(@Nullable StartedRun started) {
        standing = started;
    }

    /** What keeps it from being handed over just now, as the end of a sentence about it; empty if nothing does. */
    synchronized String obstacleToHandover() {
        if (standing == null || tree == null) {
            return "is moving its files";
        }
        if (tree.isStarting()) {
            return "is starting its container";
        }
        if (intent != Intent.NONE
                || (standing.saves() != null && standing.saves().isBusy())) {
            return "is stopping, or saving its state";
        }
        return lastingObstacle();
    }

    /** As {@link #obstacleToHandover}, but only what lasts as long as its process. */
    synchronized String lastingObstacle() {
        String program = tree == null ? "" : tree.tiedToItsParent();
        return program.isEmpty() ? "" : "runs in a container that would end with the old agent (" + program + ")";
    }

    /** Its times are counted in running time, which no clock of either build has a part in. */
    record HandedRun(
            ToAgent.Start start,
            ToAgent.JobContext job,
            boolean frozenByManager,
            boolean slurmWarned,
            long pastNanos,
            long attachedAt,
            double pastCpuSeconds,
            double cpuSeconds,
            long peakMemory,
            boolean passedMemory,
            boolean cpuNoted) {}

    /** The caller has frozen it, and holds this object's lock until the handover is over. */
    synchronized Notes handOver(Handover handover) throws IOException {
        Notes notes = Notes.empty();
        Objects.requireNonNull(standing).handOver(notes, handover, node);
        Objects.requireNonNull(tree).handOver(notes);
        notes.put(new HandedRun(
                start,
                job,
                frozenByManager,
                slurm != null && slurm.hasWarned(),
                activeNanos(),
                Math.max(attachedAt, periodBegan),
                pastCpuSeconds,
                cpuSeconds,
                peakMemory,
                passedMemory,
                cpuNoted));
        return notes;
    }

    /** It stays frozen until the node has a lease. */
    synchronized void takeOver(HandedRun handed, ProcessTree processes, StartedRun started) throws IOException {
        tree = processes;
        standing = started;
        log = started.log();
        snapshotter = started.saves() == null
                ? null
                : started.saves().snapshotter(processes, started.launch().outputs());
        if (slurm != null && handed.slurmWarned()) {
            slurm.noteWarned();
        }
        frozenByManager = handed.frozenByManager();
        frozenByNode = true;
        frozen = true;
        pastNanos = handed.pastNanos();
        activeSince = System.nanoTime();
        sampledAt = activeSince;
        attachedAt = handed.attachedAt();
        pastCpuSeconds = handed.pastCpuSeconds();
        cpuSeconds = handed.cpuSeconds();
        peakMemory = handed.peakMemory();
        passedMemory = handed.passedMemory();
        cpuNoted = handed.cpuNoted();
        identity = processes.identity();
    }

    /** Waits a moment for it to be asked to end, and returns what it has been asked. */
    synchronized Intent awaitIntent(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (intent == Intent.NONE && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return intent;
    }

    /** Returns what the tree had been asked when it ended. */
    synchronized Intent detach(ProcessTree.Termination exit) {
        change(() -> tree = null);
        memory.clear();
        pastCpuSeconds += exit.cpuSeconds();
        cpuSeconds = 0;
        cpuDebt = 0;
        identity = "";
        peakMemory = Math.max(peakMemory, exit.peakMemory());
        passedMemory |= exit.outOfMemory() && intent != Intent.LIMIT;
        return intent;
    }

    /** Called many times a second. */
    synchronized void watch() {
        if (tree == null) {
            return;
        }
        long active = activeNanos();
        double timeout = start.task().timeout();
        double period = start.task().checkpointEvery();
        if (slurm != null && !terminated) {
            slurm.warnIfDue(tree, totalSeconds());
        }
        if (terminated) {
            Duration grace = intent.overrides(Intent.SAVE) || start.task().migrate() != Migrate.CHECKPOINT
                    ? grace()
                    : SAVE_GRACE;
            if (active - terminatedAt > grace.toNanos()) {
                tree.kill();
            }
        } else if (timeout > 0 && totalSeconds() > timeout) {
            passLimit("it ran past its timeout of " + Durations.format(timeout));
        } else if (period > 0 && tree.isStarting()) {
            // A signal would find only the runtime.
            periodBegan = active;
        } else if (period > 0 && canSave() && !isHeld() && active - Math.max(attachedAt, periodBegan) > period * 1e9) {
            end(Intent.PERIODIC);
        }
        if (identity.isEmpty() && (frozen || active - attachedAt > SETTLE_AFTER_NANOS)) {
            identity = tree.identity();
            tree.settle();
        }
        if (log != null && !identity.isEmpty()) {
            log.trim();
        }
    }

    /** An agent that is leaving cannot wait as long as Slurm does. */
    private Duration grace() {
        return slurm == null || intent == Intent.ABANDON ? node.grace() : SlurmJob.GRACE;
    }

    /** Measures the tree, and keeps the limits that the kernel does not. Called about twice a second. */
    synchronized void sample() {
        ProcessTree current = tree;
        if (current == null) {
            return;
        }
        ProcessTree.Usage usage = current.sample();
        long now = System.nanoTime();
        double elapsed = (now - sampledAt) / 1e9;
        double used = usage.cpuSeconds() - cpuSeconds;
        sampledAt = now;
        cpuSeconds = usage.cpuSeconds();
        peakMemory = Math.max(peakMemory, usage.memory());
        if (identity.isEmpty()) {
            return;
        }
        current.settle();
        memory.note(usage.memory(), current);
        long asked = start.task().memory();
        if (asked > 0 && usage.memory() > asked && !current.kernelLimitsMemory()) {
            passedMemory |= Intent.LIMIT.overrides(intent);
            passLimit("it used " + Sizes.format(usage.memory()) + " of memory and asked for " + Sizes.format(asked));
            current.kill();
        }
        if (node.capped() && !current.kernelLimitsCpu()) {
            change(() -> cpuDebt = Math.max(0, cpuDebt + used - Launch.Limits.CPU_ALLOWANCE * start.cpus() * elapsed));
        }
        if (!cpuNoted && log != null && (usage.throttled() || cpuDebt > CPU_CREDIT_SECONDS)) {
            cpuNoted = true;
            String amount = usage.throttled()
                    ? "tries to use more CPUs than"
                    : "used " + Math.round(10 * used / elapsed) / 10.0 + " CPUs, more than";
            log.note("the task " + amount + " the " + start.cpus()
                    + " it asked for, and is slowed to that; set 'cpus' to give it more");
        }
    }

    private void passLimit(String message) {
        if (Intent.LIMIT.overrides(intent)) {
            complaint = message;
            end(Intent.LIMIT);
        }
    }
}
