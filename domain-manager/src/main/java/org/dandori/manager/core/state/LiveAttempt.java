package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.dandori.internal.packing.Column;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.output.Stored;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** An attempt that has not ended. */
public final class LiveAttempt {
    private static final int PAUSES_KEPT = 20;

    public final JobEntry job;
    public final TaskEntry task;
    public final int number;
    public final boolean copy;
    public final List<Attempt.Placement> placements = new ArrayList<>(1);

    /** Those that have not ended. */
    public final List<LiveRun> runs = new ArrayList<>(1);

    public double start;

    /** Its number among the job's live attempts, from 1; 0 unless its task asks for one. */
    public int slot;

    private List<Attempt.Pause> pauses = List.of();
    private double frozenSeconds;

    /** How much of its running time its last periodic checkpoint holds. */
    public double secondsSaved;

    public boolean resumed;

    /** The saved work that was given up when it started. */
    public double lostSeconds;

    private boolean frozen;

    /** It waits for tasks that it added, and lends its CPUs. */
    public final Row.Column<Boolean> awaiting;

    public boolean occupies;

    private @Nullable StopReason stop;

    /** The ending that will count, once all its ranks have ended. */
    private @Nullable Ending ending;

    /** Why the manager wants it off its CPUs, if it does. */
    public final Row.Column<String> eviction;

    /** Its scheduler has been asked for another node, and the time to answer is running. */
    public boolean asked;

    /** Freezing it would not be enough. */
    public boolean mustVacate;

    /** It may move to any node, with no claim from its scheduler. */
    public boolean movesAnywhere;

    /** It is frozen so that another user gets their share, which must not cost it any work. */
    public final Row.Column<Boolean> frozenForFairness;

    /** That of its slowest node when it started. */
    public double speed = Double.POSITIVE_INFINITY;

    public LiveAttempt(TaskEntry task, int number, boolean copy, double start) {
        this.task = task;
        this.number = number;
        this.copy = copy;
        this.start = start;
        job = task.job;
        awaiting = task.new Column<>(false);
        eviction = task.new Column<>("");
        frozenForFairness = task.new Column<>(false);
    }

    /** Without its runs. */
    public static LiveAttempt restore(TaskEntry task, Stored.LiveRow row) {
        Attempt record = row.attempt();
        LiveAttempt attempt = new LiveAttempt(task, record.number(), record.copy(), record.start());
        attempt.placements.addAll(record.placements());
        attempt.pauses = record.pauses();
        attempt.resumed = record.resumed();
        attempt.lostSeconds = record.lostSeconds();
        attempt.frozenSeconds = record.pauses().stream()
                .mapToDouble(pause -> Math.max(0, pause.end() - pause.start()))
                .sum();
        attempt.frozen = row.frozen();
        if (row.frozen()) {
            task.job.user.frozen.add(attempt);
        }
        attempt.awaiting.set(row.awaiting());
        attempt.eviction.set(row.frozen() || row.stop() != null ? record.eviction() : "");
        attempt.stop = row.stop();
        attempt.slot = row.slot();
        attempt.frozenForFairness.set(row.forFairness());
        attempt.ending = row.ending();
        return attempt;
    }

    public Stored.LiveRow toRow() {
        List<Stored.RunRow> rows = new ArrayList<>(runs.size());
        runs.forEach(run -> rows.add(run.toRow()));
        return new Stored.LiveRow(
                toRecord(0, null), rows, frozen, awaiting.get(), stop, ending, slot, frozenForFairness.get());
    }

    public boolean frozen() {
        return frozen;
    }

    /** What it was told to stop for; null if it was not. */
    public @Nullable StopReason stop() {
        return stop;
    }

    public void setStop(StopReason reason) {
        stop = reason;
        task.mark();
    }

    public boolean cancelled() {
        return stop == StopReason.CANCEL || job.cancelled.get();
    }

    /** Whatever status it failed with, that is not its task's fault if its node was being taken from it. */
    public boolean wasEvicted(Ending how) {
        return how.kind() == Ending.Kind.STOPPED
                || how.kind() == Ending.Kind.SAVED
                || (how.kind() == Ending.Kind.FAILED && (stop == StopReason.EVICT || mustVacate));
    }

    public boolean hasEndedRank() {
        return ending != null;
    }

    /** Returns the ending that counts so far: the first that is no success. */
    public Ending rankEnded(Ending how) {
        Ending before = ending;
        Ending counting =
                before == null || (before.kind().succeeded() && !how.kind().succeeded()) ? how : before;
        // Only the first rank reports metrics, and it need not be the one that decides.
        Ending reporting = before == null || !(how.metrics() + how.metricsFault()).isEmpty() ? how : before;
        ending = before == null ? counting : counting.withMetrics(reporting.metrics(), reporting.metricsFault());
        task.mark();
        return ending;
    }

    public boolean queued() {
        return !runs.isEmpty() && runs.get(0).predecessor != null;
    }

    public boolean suspendedByUser() {
        return task.phase().suspended() || job.suspended.get();
    }

    boolean leaving() {
        return stop == null
                && !eviction.get().isEmpty()
                && task.like().migrate() != Migrate.NEVER
                && !suspendedByUser();
    }

    /** Whether stopping it keeps its work. */
    public boolean saves() {
        Migrate migrate = task.like().migrate();
        return placements.size() == 1
                && (migrate == Migrate.CHECKPOINT
                        || (migrate == Migrate.SNAPSHOT
                                && runs.stream()
                                        .allMatch(run -> run.node.inventory().snapshots())));
    }

    public Amount amount() {
        return runs.size() == 1
                ? runs.get(0).amount
                : runs.stream().map(run -> run.amount).reduce(Amount.NONE, Amount::plus);
    }

    public double frozenSince() {
        return pauses.isEmpty() ? start : pauses.get(pauses.size() - 1).start();
    }

    /** When it last got room after giving it up, or by having it taken from others; long ago if it never has. */
    public double turnBegan() {
        if (!pauses.isEmpty()) {
            return pauses.get(pauses.size() - 1).end();
        }
        return resumed || task.turnGivenAt > Double.NEGATIVE_INFINITY ? start : Double.NEGATIVE_INFINITY;
    }

    public double secondsRun(double now) {
        return Math.max(0, (frozen ? frozenSince() : now) - start - frozenSeconds);
    }

    /** With the time of the earlier attempts whose saved state it resumed. */
    public double secondsInAll(double now) {
        SavedState saved = task.saved();
        return secondsRun(now) + (saved == null ? 0 : Math.max(0, saved.seconds() - secondsSaved));
    }

    /** What it has been measured to take, if it asked for no memory. */
    public long measuredMemory() {
        return runs.stream().mapToLong(LiveRun::measuredMemory).sum();
    }

    public void setFrozen(boolean value, double now) {
        if (value == frozen) {
            return;
        }
        List<Attempt.Pause> spells = new ArrayList<>(pauses);
        if (value) {
            job.user.frozen.add(this);
            spells.add(new Attempt.Pause(now, 0));
        } else {
            job.user.frozen.remove(this);
            frozenForFairness.set(false);
            frozenSeconds += now - frozenSince();
            spells.set(spells.size() - 1, new Attempt.Pause(frozenSince(), now));
        }
        pauses = List.copyOf(spells.subList(Math.max(0, spells.size() - PAUSES_KEPT), spells.size()));
        frozen = value;
        task.mark();
    }

    Attempt toRecord(double end, @Nullable Ending how) {
        return new Attempt(
                number, List.copyOf(placements), start, end, how, copy, eviction.get(), pauses, resumed, lostSeconds);
    }

    public String nodeNames() {
        return placements.stream().map(Attempt.Placement::node).distinct().collect(Collectors.joining(", "));
    }
}
