package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.packing.Column;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;

/** One job whose tasks are in memory. */
public final class JobEntry extends Row {
    private static final int RETRIES_KEPT = 50;
    public final String id;
    public final String key;
    public final UserEntry user;
    public final JobGraph graph;
    public final double submitted;
    public final AbilityNeeds abilityNeeds;
    public final JobPeaks peaks = new JobPeaks(this);
    public final UnfitNodes unfit = new UnfitNodes();
    public final TaskChanges log;
    public final Set<LiveAttempt> live = new LinkedHashSet<>();
    public final Set<Reservation> reservations = new LinkedHashSet<>();

    public final Column<String> policy;
    public final Column<String> scheduler;
    public final Column<String> policyUsed = new Column<>("");
    public final Column<String> problem = new Column<>("");
    public final Column<Double> started = new Column<>(0.0);
    public final Column<Double> ended = new Column<>(0.0);
    public final Column<Double> idleSeconds = new Column<>(0.0);
    public final Column<Double> lostSeconds = new Column<>(0.0);
    final Column<List<JobSummary.Retried>> retries = new Column<>(List.of());
    public final Column<Boolean> cancelled = new Column<>(false);
    public final Column<Boolean> suspended = new Column<>(false);
    /** The tasks that have failed since it was submitted or last retried. They are counted only if it has a limit. */
    public final Column<Integer> failures = new Column<>(0);

    /** As in its summary. */
    public final Column<String> command = new Column<>("");
    /** It waits for other jobs. */
    public final Column<Boolean> blocked = new Column<>(false);
    /** It has ended, but other jobs need it in memory. */
    public final Column<Boolean> retained = new Column<>(false);
    /** Its folder may have changed since its submitter read it. */
    public final Column<Boolean> reread = new Column<>(false);

    /** Empty unless it was submitted in Slurm's terms. */
    public final Column<Optional<Stored.SlurmRow>> slurm = new Column<>(Optional.empty());

    /** Only its origin changes. */
    public JobSpec spec;
    /** The attempts that count against {@code -j}. */
    public int occupied;
    /** A scheduler has it. */
    public boolean leased;

    public double unleasedSince;
    public double lastAsked;
    // These change too often to be worth a write, and are stored when something else is.
    public double quotaSeconds;
    public double predictedFinish;

    boolean hasGrown;
    int reused;
    final Map<PerJob<?>, Object> keptByParts = new HashMap<>();

    private final PendingOutcome out;
    private final Map<State, int[]> counts = new EnumMap<>(State.class);
    private double work;
    private double workDone;

    public JobEntry(
            World world, String id, String key, UserEntry user, JobSpec spec, JobGraph graph, double submitted) {
        this.id = id;
        this.key = key;
        this.user = user;
        this.spec = spec;
        this.graph = graph;
        this.submitted = submitted;
        out = world.out;
        abilityNeeds = new AbilityNeeds(spec);
        policy = new Column<>(spec.policy());
        scheduler = new Column<>(spec.scheduler());
        log = new TaskChanges(world.now);
        graph.tasks.forEach(this::add);
    }

    public void restore(Stored.JobRow row) {
        JobSummary summary = row.summary();
        policy.set(summary.policy());
        scheduler.set(row.scheduler());
        policyUsed.set(summary.policyUsed());
        problem.set(summary.problem());
        started.set(summary.started());
        ended.set(summary.ended());
        idleSeconds.set(summary.idleSeconds());
        lostSeconds.set(summary.lostSeconds());
        retries.set(summary.retries());
        command.set(summary.command());
        cancelled.set(row.cancelled());
        suspended.set(row.suspended());
        retained.set(row.retained());
        reread.set(row.reread());
        slurm.set(Optional.ofNullable(row.slurm()));
        failures.set(row.failures());
        quotaSeconds = summary.quotaSeconds();
        storeThrough(out, false);
    }

    public Stored.JobRow toRow() {
        return new Stored.JobRow(
                key,
                summary(),
                scheduler.get(),
                cancelled.get(),
                suspended.get(),
                blocked.get(),
                reread.get(),
                retained.get(),
                failures.get(),
                slurm.get().orElse(null));
    }

    @Override
    Change toChange() {
        return new Change.PutJob(toRow());
    }

    /** Takes in a task that is new in its graph. */
    public void add(TaskEntry task) {
        task.job = this;
        task.storeThrough(out, false);
        tally(State.WAITING, 1);
        work += task.like().work();
    }

    void recount(TaskEntry task, State before, State now) {
        if (before != now) {
            tally(before, -1);
            tally(now, 1);
            workDone +=
                    Boolean.compare(now.ended(), before.ended()) * task.like().work();
        }
    }

    private void tally(State state, int more) {
        counts.computeIfAbsent(state, unused -> new int[1])[0] += more;
    }

    public int count(State state) {
        int[] count = counts.get(state);
        return count == null ? 0 : count[0];
    }

    public int unfinished() {
        return count(State.WAITING) + count(State.RUNNING) + count(State.SUSPENDED);
    }

    public boolean hasEnded() {
        return ended.get() > 0;
    }

    public boolean mayStart() {
        return !suspended.get() && !blocked.get() && !cancelled.get() && !user.disabled.get();
    }

    /** Whether it has had as many failures as it may. */
    public boolean isHalted() {
        return failures.get() > 0 && failures.get() >= spec.failureRules().maxFailures();
    }

    public String whyHalted() {
        return "its job stopped at its limit of "
                + Wording.plural(spec.failureRules().maxFailures(), "failed task");
    }

    public boolean atLimit() {
        return spec.maxRunning() > 0 && occupied >= spec.maxRunning();
    }

    public ToAgent.JobContext context() {
        return new ToAgent.JobContext(id, user.name(), user.profile.get().account(), spec);
    }

    public State state() {
        if (unfinished() == 0) {
            if (cancelled.get()) {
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
        return suspended.get() || count(State.SUSPENDED) > 0 ? State.SUSPENDED : State.WAITING;
    }

    public JobSummary summary() {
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
                policy.get(),
                policyUsed.get(),
                problem.get(),
                submitted,
                started.get(),
                ended.get(),
                idleSeconds.get(),
                totals,
                work,
                workDone,
                lostSeconds.get(),
                quotaSeconds,
                isPredictable() ? predictedFinish : 0,
                leased,
                retries.get(),
                command.get());
    }

    /** Nobody knows when a job that stands still will go on, or how many more tasks its tasks will add. */
    private boolean isPredictable() {
        return count(State.RUNNING) > 0 && count(State.SUSPENDED) == 0 && !suspended.get() && !hasGrown;
    }

    public void noteRetry(double now) {
        List<JobSummary.Retried> all = new ArrayList<>(retries.get());
        all.add(new JobSummary.Retried(hasEnded() ? ended.get() : now, now));
        retries.set(List.copyOf(all.subList(Math.max(0, all.size() - RETRIES_KEPT), all.size())));
        if (cancelled.get()) {
            // Until now the job's flag stood for the rows of its cancelled tasks.
            graph.tasks.stream().filter(task -> task.state() == State.CANCELLED).forEach(TaskEntry::mark);
            cancelled.set(false);
        }
    }

    /** The task of that id, or else those that match it as a glob; all for empty text. */
    public List<TaskEntry> select(String pattern) {
        if (pattern.isEmpty()) {
            return graph.tasks;
        }
        TaskEntry exact = graph.byId.get(pattern);
        if (exact != null) {
            return List.of(exact);
        }
        List<TaskEntry> found = Globs.isGlob(pattern)
                ? graph.tasks.stream()
                        .filter(task -> Globs.matches(pattern, task.id()))
                        .toList()
                : List.of();
        if (found.isEmpty()) {
            // The search for a near name is bounded, as everyone waits for it.
            List<String> some =
                    graph.tasks.stream().limit(2000).map(task -> task.id()).toList();
            throw Refusals.notFound(
                    "job " + id + " has no task " + Printable.quote(pattern) + Nearest.hint(pattern, some));
        }
        return found;
    }
}
