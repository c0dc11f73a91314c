package org.dandori.agent.run;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.run.RunControls.Intent;
import org.dandori.agent.saving.Archive;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The runs that the node holds. Each begun run has a thread, which goes straight on to the run queued behind it. This
 * object's lock guards the lists alone, and is never held while a process is acted on.
 */
public final class Runs {
    private static final int LONG_QUEUE = 12;

    /** Where exits go. They are given under this object's lock, so that they keep their order; that must not block. */
    public interface Reports {
        void exited(FromAgent.Exited exit);

        /** As {@link #exited}, but it leaves only at {@link #flush}. */
        void queueExit(FromAgent.Exited exit);

        /** Called with no lock held, and may block. */
        void flush();

        /** Has queued exits leave in a moment, together with those that follow meanwhile. */
        void flushSoon();

        /** Whether the run's exit is still unacknowledged. */
        boolean hasExited(long run);

        /** Asked before each start: after a sleep or a stop, orders are read before anything has been frozen. */
        boolean holdsLease();

        /** Sends a message if the manager is connected. */
        void tell(FromAgent message);
    }

    private final RunResources node;
    private final Reports reports;
    private final Runnable wakeWatcher;
    private final AgentDisk disk;
    private final ExecutorService threads = Threads.pool("agent-run");
    private final Map<String, ToAgent.JobContext> jobs = new HashMap<>();
    private final Map<Long, Entry> entries = new LinkedHashMap<>();
    private final List<Runnable> takenOver = new ArrayList<>();
    private boolean frozen = true;
    private boolean closing;
    private double endedCpuSeconds;

    private static final class Entry {
        final RunControls run;
        final List<Entry> followers = new ArrayList<>(1);

        /** The run it is queued behind; null once it has begun. */
        @Nullable
        Entry ahead;

        /** Set if the extensions were told to expect it. */
        @Nullable
        Assignment expected;

        Entry(RunControls run) {
            this.run = run;
        }
    }

    /** @param wakeWatcher called when an idle node gets a run */
    public Runs(RunResources node, Reports reports, Runnable wakeWatcher) {
        this.node = node;
        this.reports = reports;
        this.wakeWatcher = wakeWatcher;
        disk = new AgentDisk(node.state());
    }

    /** Deletes what the runs of the agent's last life have left. */
    public void clearFolders() {
        try {
            Archive.delete(StateSaver.scratchFolder(node));
            Archive.empty(node.checkpoints());
        } catch (IOException stuck) {
            // It only takes room: run numbers are not used twice.
        }
    }

    public void handle(ToAgent message) {
        if (message instanceof ToAgent.Start start) {
            start(start);
        } else if (message instanceof ToAgent.JobContext job) {
            synchronized (this) {
                jobs.put(job.job(), job);
            }
        } else if (message instanceof ToAgent.ForgetJob job) {
            synchronized (this) {
                jobs.remove(job.job());
            }
        } else if (message instanceof ToAgent.Recall recall) {
            recall(recall.run());
        } else if (message instanceof ToAgent.Stop stop) {
            recall(stop.run());
            Intent intent = stop.save() ? Intent.SAVE : Intent.STOP;
            find(stop.run()).forEach(stop.stale() ? RunControls::discard : run -> run.end(intent));
        } else if (message instanceof ToAgent.SignalRun order) {
            find(order.run()).forEach(run -> run.send(order));
        } else if (message instanceof ToAgent.Freeze freeze) {
            find(freeze.run()).forEach(run -> run.freezeForManager(true));
        } else if (message instanceof ToAgent.MeasureExactly measure) {
            find(measure.run()).forEach(run -> run.memory.measureExactly());
        } else if (message instanceof ToAgent.Thaw thaw) {
            find(thaw.run()).forEach(run -> run.freezeForManager(false));
        }
    }

    private synchronized List<RunControls> find(long number) {
        Entry entry = entries.get(number);
        return entry == null ? List.of() : List.of(entry.run);
    }

    private synchronized void start(ToAgent.Start start) {
        if (entries.containsKey(start.run()) || reports.hasExited(start.run())) {
            return;
        }
        ToAgent.JobContext job = jobs.get(start.job());
        if (job == null || closing) {
            Ending.Kind kind = closing ? Ending.Kind.ABANDONED : Ending.Kind.LOST;
            reports.exited(FromAgent.Exited.of(
                    start.run(), Ending.of(kind, closing ? "" : "the agent was not told of its job", 0)));
            return;
        }
        Entry entry = new Entry(new RunControls(start, job, node));
        entries.put(start.run(), entry);
        Entry ahead = entries.get(start.after());
        if (ahead == null || ahead == entry) {
            entry.run.freezeForNode(frozen || !reports.holdsLease());
            threads.execute(() -> work(entry, execution(entry)));
            if (entries.size() == 1) {
                wakeWatcher.run();
            }
        } else {
            entry.ahead = ahead;
            ahead.followers.add(entry);
            announce(entry);
        }
    }

    private void announce(Entry entry) {
        ToAgent.JobContext job = entry.run.job;
        if (node.acceptRule().knows(job.account())) {
            try {
                Assignment assignment =
                        new Assignment(entry.run.start, job, node.acceptRule().admit(job.user(), job.account()));
                entry.expected = assignment;
                node.extensions().forEach(extension -> extension.expect(assignment));
            } catch (RunException refused) {
                // It is refused again, and reported, in its turn.
            }
        }
    }

    private synchronized void recall(long number) {
        Entry first = entries.get(number);
        if (first == null || first.ahead == null) {
            return;
        }
        first.ahead.followers.remove(first);
        Deque<Entry> waiting = new ArrayDeque<>(List.of(first));
        while (!waiting.isEmpty()) {
            Entry entry = waiting.remove();
            entries.remove(entry.run.start.run());
            waiting.addAll(entry.followers);
            Assignment expected = entry.expected;
            if (expected != null) {
                node.extensions().forEach(extension -> extension.forget(expected));
            }
            reports.exited(FromAgent.Exited.of(entry.run.start.run(), Ending.of(Ending.Kind.RECALLED, "", 0)));
        }
    }

    private Execution execution(Entry entry) {
        return new Execution(entry.run, node, disk, threads, reports::tell);
    }

    private void work(Entry first, Execution ofFirst) {
        Entry entry = finish(first, ofFirst.perform());
        while (entry != null) {
            // Each message costs the manager a commit, and with a long queue no CPU is waiting for its answer.
            if (hasLongQueue(entry)) {
                reports.flushSoon();
            } else {
                reports.flush();
            }
            entry = finish(entry, execution(entry).perform());
        }
        reports.flush();
    }

    private synchronized boolean hasLongQueue(Entry head) {
        int length = 0;
        for (Entry last = head; length < LONG_QUEUE && !last.followers.isEmpty(); last = last.followers.get(0)) {
            length++;
        }
        return length == LONG_QUEUE;
    }

    /** Reports an exit, and returns the run that this thread takes next. */
    private synchronized @Nullable Entry finish(Entry entry, FromAgent.Exited exit) {
        endedCpuSeconds += exit.ending().cpuSeconds();
        if (!entries.remove(exit.run(), entry)) {
            return null;
        }
        reports.queueExit(exit);
        notifyAll();
        Entry next = null;
        for (Entry follower : entry.followers) {
            follower.ahead = null;
            follower.run.freezeForNode(frozen || !reports.holdsLease());
            if (next == null) {
                next = follower;
            } else {
                threads.execute(() -> work(follower, execution(follower)));
            }
        }
        return next;
    }

    private synchronized List<RunControls> begun() {
        List<RunControls> runs = new ArrayList<>();
        for (Entry entry : entries.values()) {
            if (entry.ahead == null) {
                runs.add(entry.run);
            }
        }
        return runs;
    }

    /** Shows which runs it holds, at a moment when none is being reported. */
    public synchronized void whileStill(Consumer<List<Long>> action) {
        action.accept(List.copyOf(entries.keySet()));
    }

    public synchronized boolean isIdle() {
        return entries.isEmpty();
    }

    /** Freezes every run, or lifts that. One caller at a time. */
    public void freezeAll(boolean freeze) {
        synchronized (this) {
            if (frozen == freeze) {
                return;
            }
            frozen = freeze;
        }
        begun().forEach(run -> run.freezeForNode(freeze));
    }

    /** The guard has sent every tree SIGSTOP. Each goes on as soon as nothing else holds it. */
    public void takeOverStop() {
        begun().forEach(RunControls::takeOverStop);
    }

    /** Keeps timeouts, grace periods and log limits. Returns the identities of the trees that have lasted a while. */
    public List<String> watch() {
        List<String> identities = new ArrayList<>();
        for (RunControls run : begun()) {
            run.watch();
            String identity = run.identity();
            if (!identity.isEmpty()) {
                identities.add(identity);
            }
        }
        return identities;
    }

    /** Measures every tree, and returns the CPU time of all runs so far. */
    public double sample() {
        disk.fault();
        List<RunControls> runs;
        double total;
        synchronized (this) {
            runs = begun();
            total = endedCpuSeconds;
        }
        for (RunControls run : runs) {
            run.sample();
            total += run.cpuSeconds();
        }
        return total;
    }

    /** What the runs that asked for no memory took when they were last measured. */
    public List<FromAgent.RunMemory> unstatedMemory() {
        return begun().stream()
                .filter(run -> run.start.task().memory() == 0)
                .map(run -> run.memory.report(run.start.run()))
                .toList();
    }

    /** Ends every run and takes no more. With {@code save}, those that can save do. */
    public void close(boolean save) {
        synchronized (this) {
            closing = true;
        }
        endAll(save);
    }

    public void endAll(boolean save) {
        whileStill(numbers -> numbers.forEach(this::recall));
        begun().forEach(run -> run.end(save && run.canSave() ? Intent.SAVE : Intent.ABANDON));
    }

    /** Says whether all runs ended in time. */
    public synchronized boolean awaitIdle(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!entries.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return entries.isEmpty();
    }

    /** Replaces the agent's program, and returns only by throwing. */
    public interface Replacement {
        void run(List<Notes> runs) throws IOException;
    }

    /** Says what keeps the runs from being handed over for as long as one of them lasts; empty if nothing does. */
    public String lastingObstacle() {
        return begun().stream()
                .filter(run -> !run.lastingObstacle().isEmpty())
                .map(run -> "a task of " + run.job.user() + " " + run.lastingObstacle())
                .findFirst()
                .orElse("");
    }

    /**
     * If every run is only waiting for its process, freezes them all and has the program replaced while no thread can
     * touch any. Otherwise it says what is in the way. One caller at a time, as for {@link #freezeAll}.
     */
    public synchronized String handOver(Handover handover, Replacement replacement) throws IOException {
        return closing || begun().size() < entries.size()
                ? "tasks are queued there"
                : lockFrom(0, begun(), handover, replacement);
    }

    private String lockFrom(int index, List<RunControls> runs, Handover handover, Replacement replacement)
            throws IOException {
        if (index < runs.size()) {
            RunControls run = runs.get(index);
            synchronized (run) {
                String obstacle = run.obstacleToHandover();
                return obstacle.isEmpty()
                        ? lockFrom(index + 1, runs, handover, replacement)
                        : "a task of " + run.job.user() + " " + obstacle;
            }
        }
        freezeAll(true);
        List<Notes> notes = new ArrayList<>();
        for (RunControls run : runs) {
            notes.add(run.handOver(handover));
        }
        replacement.run(notes);
        throw new IllegalStateException("the program was not replaced");
    }

    /** Enters a run of the last build. Its exit status is left with the kernel until {@link #proceed}. */
    public synchronized void takeOver(Notes notes) throws IOException, RunException {
        RunControls.HandedRun handed = notes.get(RunControls.HandedRun.class);
        Entry entry = new Entry(new RunControls(handed.start(), handed.job(), node));
        Execution execution = execution(entry);
        execution.takeOver(handed, notes);
        entries.put(handed.start().run(), entry);
        takenOver.add(() -> work(entry, execution));
    }

    /** There is no going back to the last build from here on. */
    public synchronized void proceed() {
        takenOver.forEach(threads::execute);
        takenOver.clear();
    }

    /** Stops waiting for runs that will not die, such as one stuck on a dead file server. They get no exit. */
    public synchronized void forgetAll() {
        entries.clear();
        jobs.clear();
    }
}
