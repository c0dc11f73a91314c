package org.dandori.manager.core;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** One job whose tasks are in memory. */
final class JobEntry {
    private static final int RETRIES_KEPT = 50;

    final String id;
    final String key;
    final UserEntry user;
    /** Only its origin changes. */
    JobSpec spec;

    final JobGraph graph;
    final ClaimQueue queue;
    final Catalog catalog;
    final JobPins pins;
    final Offspring offspring;
    final AbilityNeeds abilityNeeds;
    final JobPaths paths = new JobPaths(this);
    final Bars bars = new Bars();
    final ChangeLog log;
    final double submitted;

    String policy;
    String policyUsed = "";
    String problem = "";
    String scheduler;
    double started;
    double ended;
    double idleSeconds;
    List<JobSummary.Retried> retries = List.of();
    boolean cancelled;
    boolean held;

    /** It waits for the jobs that it comes after, or that use its files. */
    boolean gated;

    /** It has ended, but other jobs may need to know of its files. */
    boolean retained;

    /** Its folder may have changed since its submitter read it. */
    boolean reread;

    boolean usesFiles;

    private final Map<State, int[]> counts = new EnumMap<>(State.class);
    int reused;
    double work;
    double workDone;
    double lostSeconds;
    double quotaSeconds;

    /** When its user's quota was last seen to hold it back; 0 if it does not now. */
    double heldBackAt;

    double predictedFinish;
    double lastAsked;

    final Set<LiveAttempt> live = new LinkedHashSet<>();
    final Set<Hold> holds = new LinkedHashSet<>();

    /** The attempts that count against {@code -j}. */
    int occupied;

    /** Tasks without a claim go to any node. */
    boolean rest;

    int ready;
    long readyCpus;
    int unclaimed;

    /** Its tasks whose tokens are out to be started. */
    int tickets;

    /** The scheduler's hold on it, if one has it. */
    @Nullable
    Lease lease;

    double unleasedSince;

    int finishedRuns;
    double typicalSeconds;
    double typicalWork;

    JobEntry(World world, String id, String key, UserEntry user, JobSpec spec, JobGraph graph, double submitted) {
        this.id = id;
        this.key = key;
        this.user = user;
        this.spec = spec;
        this.graph = graph;
        this.submitted = submitted;
        abilityNeeds = new AbilityNeeds(spec);
        policy = spec.policy();
        scheduler = spec.scheduler();
        log = new ChangeLog(world.now);
        queue = new ClaimQueue(world, this);
        catalog = new Catalog(world, this);
        pins = new JobPins(world, this);
        offspring = new Offspring(world, this);
        graph.tasks.forEach(this::count);
    }

    /** Takes a new task into the totals. */
    void count(TaskEntry task) {
        tally(task.state, 1);
        work += task.spec.work();
        usesFiles |= !task.spec.inputs().isEmpty() || !task.spec.outputs().isEmpty();
        workDone += task.state.ended() ? task.spec.work() : 0;
        reused += task.reused ? 1 : 0;
    }

    int count(State state) {
        int[] count = counts.get(state);
        return count == null ? 0 : count[0];
    }

    void tally(State state, int more) {
        counts.computeIfAbsent(state, key -> new int[1])[0] += more;
    }

    int unfinished() {
        return count(State.WAITING) + count(State.RUNNING) + count(State.SUSPENDED);
    }

    boolean mayStart() {
        return !held && !gated && !cancelled;
    }

    /** Adds up the time during which its user's quota keeps ready tasks from starting. */
    void noteQuota(double now) {
        quotaSeconds += heldBackAt > 0 ? now - heldBackAt : 0;
        Amount left = user.quotaLeft();
        boolean heldBack = ready > 0
                && mayStart()
                && !atLimit()
                && (left.cpus() <= 0
                        || queue.buckets().stream()
                                .limit(8)
                                .map(bucket -> bucket.head().spec)
                                .anyMatch(task -> left.count(new Amount(task.cpus(), task.memory(), task.gpus()))
                                        < task.ranks()));
        heldBackAt = heldBack ? now : 0;
    }

    boolean atLimit() {
        return spec.maxRunning() > 0 && occupied >= spec.maxRunning();
    }

    State state() {
        if (unfinished() == 0) {
            if (cancelled) {
                return State.CANCELLED;
            }
            return Stream.of(State.FAILED, State.CANCELLED, State.SKIPPED)
                    .filter(state -> count(state) > 0)
                    .findFirst()
                    .orElse(State.DONE);
        }
        if (count(State.RUNNING) > 0) {
            return State.RUNNING;
        }
        return held || count(State.SUSPENDED) > 0 ? State.SUSPENDED : State.WAITING;
    }

    JobSummary summary() {
        JobSummary.Counts totals = new JobSummary.Counts(
                count(State.WAITING),
                count(State.RUNNING),
                count(State.SUSPENDED),
                count(State.DONE),
                count(State.FAILED),
                count(State.SKIPPED),
                count(State.CANCELLED),
                reused);
        return new JobSummary(
                id,
                user.name(),
                spec.name(),
                state(),
                spec.folder(),
                policy,
                policyUsed,
                problem,
                submitted,
                started,
                ended,
                idleSeconds,
                totals,
                work,
                workDone,
                lostSeconds,
                quotaSeconds,
                isPredictable() ? predictedFinish : 0,
                lease != null,
                retries);
    }

    /** Nobody knows when a job that stands still will go on, or how many more tasks its tasks will add. */
    private boolean isPredictable() {
        return count(State.RUNNING) > 0 && count(State.SUSPENDED) == 0 && !held && offspring.isEmpty();
    }

    void noteRetry(double now) {
        retries = Stream.concat(
                        retries.stream().skip(Math.max(0, retries.size() + 1 - RETRIES_KEPT)),
                        Stream.of(new JobSummary.Retried(ended > 0 ? ended : now, now)))
                .toList();
    }

    /** The task of that id, or else those that match it as a glob; all for empty text. */
    List<TaskEntry> select(String pattern) {
        if (pattern.isEmpty()) {
            return graph.tasks;
        }
        TaskEntry exact = graph.byId.get(pattern);
        if (exact != null) {
            return List.of(exact);
        }
        List<TaskEntry> found = Globs.isGlob(pattern)
                ? graph.tasks.stream()
                        .filter(task -> Globs.matches(pattern, task.spec.id()))
                        .toList()
                : List.of();
        if (found.isEmpty()) {
            // The search for a near name is bounded, as everyone waits for it.
            List<String> some =
                    graph.tasks.stream().limit(2000).map(task -> task.spec.id()).toList();
            throw Refusals.notFound(
                    "job " + id + " has no task " + Printable.quote(pattern) + Nearest.hint(pattern, some));
        }
        return found;
    }
}
