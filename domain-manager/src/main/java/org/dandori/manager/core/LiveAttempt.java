package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** An attempt that has not ended. */
final class LiveAttempt {
    private static final int PAUSES_KEPT = 20;

    final JobEntry job;
    final TaskEntry task;
    final int number;
    final boolean copy;
    final List<Attempt.Placement> placements = new ArrayList<>(1);

    /** Those that have not ended. */
    final List<Run> runs = new ArrayList<>(1);

    double start;
    List<Attempt.Pause> pauses = List.of();
    double frozenSeconds;

    /** How much of its running time its last periodic checkpoint holds. */
    double secondsSaved;

    boolean frozen;

    /** It waits for tasks that it added, and lends its CPUs. */
    boolean joining;

    boolean occupies;

    @Nullable
    StopReason stop;

    /** The ending that will count, once all its ranks have ended. */
    @Nullable
    Ending verdict;

    /** The lowest rank that has reported each output. */
    final Map<String, Integer> outputRanks = new HashMap<>();

    /** Why the manager wants it off its CPUs, if it does. */
    String eviction = "";

    /** Its scheduler has been asked for another node, and the time to answer is running. */
    boolean asked;

    /** Freezing it would not be enough. */
    boolean mustVacate;

    /** It may move to any node, with no claim from its scheduler. */
    boolean movesAnywhere;

    /** What it was granted on, to put back if it is recalled. */
    @Nullable
    StandingClaim claim;

    LiveAttempt(JobEntry job, TaskEntry task, int number, boolean copy, double start) {
        this.job = job;
        this.task = task;
        this.number = number;
        this.copy = copy;
        this.start = start;
    }

    boolean queued() {
        return !runs.isEmpty() && runs.get(0).predecessor != null;
    }

    boolean heldByUser() {
        return task.held || job.held;
    }

    boolean leaving() {
        return stop == null && !eviction.isEmpty() && task.spec.migrate() != Migrate.NEVER && !heldByUser();
    }

    /** Whether stopping it keeps its work. */
    boolean saves() {
        Migrate migrate = task.spec.migrate();
        return placements.size() == 1
                && (migrate == Migrate.CHECKPOINT
                        || (migrate == Migrate.SNAPSHOT
                                && runs.stream().allMatch(run -> run.node.inventory.snapshots())));
    }

    Amount amount() {
        return runs.stream().map(run -> run.amount).reduce(Amount.NONE, Amount::plus);
    }

    double frozenSince() {
        return pauses.isEmpty() ? start : pauses.get(pauses.size() - 1).start();
    }

    double secondsRun(double now) {
        return Math.max(0, (frozen ? frozenSince() : now) - start - frozenSeconds);
    }

    void setFrozen(boolean value, double now) {
        List<Attempt.Pause> spells = new ArrayList<>(pauses);
        if (value) {
            spells.add(new Attempt.Pause(now, 0));
        } else if (!spells.isEmpty()) {
            frozenSeconds += now - frozenSince();
            spells.set(spells.size() - 1, new Attempt.Pause(frozenSince(), now));
        }
        pauses = List.copyOf(spells.subList(Math.max(0, spells.size() - PAUSES_KEPT), spells.size()));
        frozen = value;
    }

    Attempt toRecord(double end, @Nullable Ending ending) {
        return new Attempt(number, List.copyOf(placements), start, end, ending, copy, eviction, pauses);
    }

    String nodeNames() {
        return placements.stream().map(Attempt.Placement::node).distinct().collect(Collectors.joining(", "));
    }
}
