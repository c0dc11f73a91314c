package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One task. There may be millions, so its lists are shared and empty until needed, and it has no row until it runs. */
public final class TaskEntry extends Row {
    private static final int ATTEMPTS_KEPT = 20;

    public final int index;
    /** Set when its job takes it in, as a graph is made before its job. */
    @SuppressWarnings("NullAway.Init")
    public JobEntry job;
    /** Only its limits and the files that it reads ever change, and never while it is on a node. */
    private @Nullable Task spec;

    /** Has its row as it was submitted, if that is packed. The row is then made only when it is needed. */
    private @Nullable AlikeTasks page;

    public List<TaskEntry> dependents = List.of();
    /** The dependencies that need only have ended. */
    Set<TaskEntry> tolerated = Set.of();

    /** Dependencies that still keep it waiting. */
    public int unmet;

    public @Nullable Reservation reservation;

    /** The model of GPU that its claim asks for; empty for any. */
    public String gpuModel = "";

    /** Its scheduler's forecast. It changes too often to be worth a write, and is stored when something else is. */
    public FromScheduler.@Nullable Planned planned;

    /** The run whose outputs stand if it is reused. It is stored when the task is. */
    public @Nullable Making made;

    public int logPosition = -1;

    private Phase phase = Phase.Waiting.NEW;
    /** As its job counts it. */
    private State state = State.WAITING;

    private List<Attempt> attempts = List.of();
    private int attemptCount;
    private int failures;
    private int losses;
    private @Nullable SavedState saved;

    /** Until when it waits for a node that can restore its snapshot; 0 if it does not. Not stored. */
    public double restoreDeadline;

    /** When room was last taken for it for fairness. Not stored. */
    public double turnGivenAt = Double.NEGATIVE_INFINITY;

    /** The most that one of its processes has been measured to take, if it asks for no memory. */
    public long seenMemory;

    /** Seconds at speed 1, as its scheduler expects; 0 if that has not said. */
    public double length;

    /** The nodes that it is kept off for now, as they would close before it ends. */
    public Set<String> closingNodes = Set.of();

    private Source source = Source.TABLE;
    private boolean revised;
    private boolean limited;
    private Stored.@Nullable ElementRow slurm;
    private boolean hasRow;

    /** The task that added it, if any. The first of those that were added together has their batch. */
    private record Source(String parent, Stored.@Nullable Batch batch) {
        static final Source TABLE = new Source("", null);
    }

    TaskEntry(int index, Task spec) {
        this.index = index;
        this.spec = spec;
    }

    TaskEntry(int index, AlikeTasks page) {
        this.index = index;
        this.page = page;
    }

    /** A packed row is kept from now until the task ends, so a walk over a whole job uses one of the next three. */
    public Task spec() {
        Task row = specOnce();
        if (!state.ended()) {
            spec = row;
        }
        return row;
    }

    public Task specOnce() {
        return spec != null ? spec : Objects.requireNonNull(page).get(index % AlikeTasks.SIZE);
    }

    /** Its row, or one that differs from that only in the id, the command, and the values of variables and sweeps. */
    public Task like() {
        return spec != null ? spec : Objects.requireNonNull(page).first();
    }

    public String id() {
        return spec != null ? spec.id() : Objects.requireNonNull(page).id(index % AlikeTasks.SIZE);
    }

    @Nullable
    AlikeTasks page() {
        return page;
    }

    private void change(Task next) {
        spec = next;
        page = null;
    }

    public void restore(Stored.TaskRow row, List<LiveAttempt> live) {
        hasRow = true;
        attempts = row.attempts();
        attemptCount = row.attemptCount();
        failures = row.failures();
        losses = row.losses();
        saved = row.saved();

        planned = row.planned();
        made = row.made();
        slurm = row.slurm();
        if (!row.parent().isEmpty()) {
            source = new Source(row.parent(), row.batch());
            job.hasGrown = true;
        }
        if (row.limits() != null) {
            change(row.limits().applyTo(specOnce()));
            limited = true;
        }
        if (row.revision() != null) {
            change(revisedBy(row.revision()));
            revised = true;
        }
        setPhase(
                switch (row.state()) {
                    case DONE -> Phase.Done.of(row.reused(), live);
                    case FAILED -> new Phase.Failed(row.reason());
                    case CANCELLED -> new Phase.Cancelled();
                    case WAITING, RUNNING, SUSPENDED, SKIPPED ->
                        !live.isEmpty()
                                ? new Phase.Placed(live, row.suspended(), row.reason())
                                : row.parked()
                                        ? new Phase.Parked(row.suspended(), row.reason())
                                        : new Phase.Waiting(row.suspended(), row.reason());
                });
        if (state.ended()) {
            dependents.forEach(dependent -> dependent.unmet -= dependent.waitsFor(this, state) ? 0 : 1);
        }
    }

    @Override
    Change toChange() {
        List<Stored.LiveRow> live = new ArrayList<>(live().size());
        live().forEach(attempt -> live.add(attempt.toRow()));
        // Being skipped follows from other rows, and would be wrong here after a retry of those.
        return new Change.PutTask(
                job.id,
                new Stored.TaskRow(
                        index,
                        state == State.SKIPPED ? State.WAITING : state,
                        attemptCount,
                        attempts,
                        live,
                        failures,
                        losses,
                        reused(),
                        phase.reason(),
                        phase.suspended(),
                        phase instanceof Phase.Parked,
                        saved,
                        parent(),
                        batch(),
                        planned,
                        revised ? new JobRequest.Revision(id(), like().inputs(), like().found()) : null,
                        limits(),
                        reused() ? made : null,
                        slurm));
    }

    @Override
    public void mark() {
        hasRow = true;
        super.mark();
    }

    /** For the lifecycle alone. What a restart would work out from other rows is not written. */
    public void enter(Phase next) {
        if (state.ended() && !next.state().ended()) {
            failures = 0;
            losses = 0;
        }
        setPhase(next);
        saved = state == State.DONE ? null : saved;
        boolean implied = state == State.SKIPPED
                || (state == State.CANCELLED && job.cancelled.get())
                || (!hasRow && next.equals(Phase.Waiting.NEW));
        if (!implied) {
            mark();
        }
    }

    private void setPhase(Phase next) {
        job.reused -= reused() ? 1 : 0;
        phase = next;
        spec = page != null && next.state().ended() ? null : spec;
        job.reused += reused() ? 1 : 0;
        recount();
    }

    public void recount() {
        State now = phase.state();
        job.recount(this, state, now);
        state = now;
    }

    public int nextAttemptNumber() {
        mark();
        return ++attemptCount;
    }

    /** Keeps an attempt that has ended. One that was recalled never happened. */
    public void record(LiveAttempt attempt, Ending ending, double now) {
        mark();
        if (ending.kind() == Ending.Kind.RECALLED) {
            attemptCount--;
            return;
        }
        List<Attempt> all = with(attempts, attempt.toRecord(now, ending));
        attempts = List.copyOf(all.subList(Math.max(0, all.size() - ATTEMPTS_KEPT), all.size()));
    }

    /** The attempt that counted stays last, whenever the copy that it beat ends. */
    private List<Attempt> with(List<Attempt> earlier, Attempt attempt) {
        List<Attempt> all = new ArrayList<>(earlier);
        all.add(state == State.DONE ? Math.max(0, all.size() - 1) : all.size(), attempt);
        return all;
    }

    /** It uses up a retry, and the next attempt starts afresh. */
    public void countFailure() {
        failures++;
        setSaved(null);
    }

    /** Another attempt would fail in the same way. */
    public void useUpRetries() {
        failures = Math.max(failures, like().retries());
        countFailure();
    }

    public void countLoss() {
        losses++;
        mark();
    }

    public void setSaved(@Nullable SavedState next) {
        saved = next;
        mark();
    }

    public void setParent(String id, Stored.@Nullable Batch batch) {
        source = new Source(id, batch);
        job.hasGrown = true;
        mark();
    }

    public void revise(JobRequest.Revision revision) {
        change(revisedBy(revision));
        revised = true;
        mark();
    }

    public void setLimits(TaskLimits limits) {
        change(limits.applyTo(specOnce()));
        limited = true;
        mark();
    }

    /** Null while they are its table's. */
    public @Nullable TaskLimits limits() {
        return limited ? new TaskLimits(like().memory(), like().timeout()) : null;
    }

    /** As {@link #expectedMemory}, unless it has itself been seen to take more. */
    public long likelyMemory() {
        return like().memory() > 0 ? 0 : Math.max(seenMemory, expectedMemory());
    }

    /** What its kind has been seen to take, if it gives no {@code memory}; else 0. */
    public long expectedMemory() {
        return job.peaks.expected(like()).bytes();
    }

    private Task revisedBy(JobRequest.Revision revision) {
        return specOnce().toBuilder()
                .inputs(revision.inputs())
                .found(revision.found())
                .build();
    }

    /** Whether it may start however that dependency ends. */
    public boolean tolerates(TaskEntry dependency) {
        return tolerated.contains(dependency);
    }

    /** Whether that dependency, in that state, keeps it from starting. */
    public boolean waitsFor(TaskEntry dependency, State itsState) {
        return itsState != State.DONE && !(itsState.ended() && tolerates(dependency));
    }

    /** The dependencies that have ended without success, and that it starts in spite of. */
    public List<TaskEntry> unsuccessfulDependencies() {
        return tolerated.isEmpty()
                ? List.of()
                : tolerated.stream().filter(other -> other.state.endedBadly()).toList();
    }

    public boolean isSlurmElement() {
        return job.spec.slurm() != null && job.spec.slurmOf(spec()) != null;
    }

    /** Each rank of a Slurm job's element is a node of its own. */
    public int mostRanksOnANode() {
        return isSlurmElement() ? 1 : like().ranks();
    }

    public Stored.ElementRow slurm() {
        return slurm == null ? Stored.ElementRow.PLAIN : slurm;
    }

    public void setSlurm(Stored.ElementRow next) {
        slurm = next;
        mark();
    }

    public boolean hasRow() {
        return hasRow;
    }

    public Phase phase() {
        return phase;
    }

    public State state() {
        return state;
    }

    public List<LiveAttempt> live() {
        return phase.attempts();
    }

    /** Those that have ended. */
    public List<Attempt> attempts() {
        return attempts;
    }

    public int attemptCount() {
        return attemptCount;
    }

    public int failures() {
        return failures;
    }

    public int losses() {
        return losses;
    }

    public @Nullable SavedState saved() {
        return saved;
    }

    public String parent() {
        return source.parent();
    }

    public Stored.@Nullable Batch batch() {
        return source.batch();
    }

    public boolean reused() {
        return phase instanceof Phase.Done done && done.reused();
    }

    /** Whether it is yet to start, and its user lets it. */
    public boolean pending() {
        return phase instanceof Phase.Unplaced && !phase.suspended();
    }

    public boolean ready() {
        return unmet == 0 && pending();
    }

    /** Its one attempt, if that is under way and could be moved or raced. */
    public @Nullable LiveAttempt soleAttempt() {
        List<LiveAttempt> live = live();
        return live.size() == 1 && live.get(0).stop() == null && !live.get(0).queued() ? live.get(0) : null;
    }

    /** @param withQueued show a task that is queued ahead as running, as its scheduler need not place it */
    public TaskStatus status(boolean withQueued) {
        List<Attempt> all = attempts;
        State shown = state;
        int count = attemptCount;
        boolean leaving = false;
        boolean awaiting = false;
        String note = phase.reason();
        for (LiveAttempt attempt : live()) {
            if (attempt.queued() && !withQueued) {
                count--;
                continue;
            }
            all = with(all, attempt.toRecord(0, null));
            shown = shown == State.WAITING ? State.RUNNING : shown;
            leaving |= attempt.leaving();
            awaiting |= attempt.awaiting.get();
            note = note.isEmpty() && !withQueued ? NodeGpus.idleNote(attempt) : note;
        }
        FromScheduler.Planned plan = withQueued ? null : planned;
        return new TaskStatus(
                index,
                id(),
                shown,
                ready(),
                count,
                all,
                reused(),
                note,
                leaving,
                awaiting,
                parent(),
                plan == null ? "" : plan.node(),
                plan == null ? 0 : plan.start(),
                plan == null ? 0 : plan.finish(),
                limits(),
                reused() && !withQueued ? made : null);
    }

    public String quoted() {
        return Printable.quote(id());
    }
}
