package org.dandori.manager.core.slurm;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Describes jobs in Slurm's terms. The row of an ended job keeps its listing, unless it is a large array. */
final class SlurmListings {
    private static final int MOST_ELEMENTS_IN_A_ROW = 16;

    /** What Slurm reports for a script that could not be started. */
    private static final int NOT_STARTED_SIGNAL = 53;

    private static final int OUT_OF_MEMORY_SIGNAL = 125;

    private final World world;
    private final SlurmWaits waits;

    SlurmListings(World world, Hooks hooks, SlurmWaits waits) {
        this.world = world;
        this.waits = waits;
        hooks.jobEnded.listen(job -> {
            if (job.spec.slurm() != null) {
                keep(job);
            }
        });
    }

    private void keep(JobEntry job) {
        List<TaskEntry> elements = SlurmJobs.elements(job);
        BitSet unsuccessful = new BitSet();
        for (TaskEntry element : elements) {
            if (element.state() != State.DONE && !SlurmJobs.indexOf(element).isEmpty()) {
                unsuccessful.set(Integer.parseInt(element.id()));
            }
        }
        List<TaskEntry> kept = elements.size() > MOST_ELEMENTS_IN_A_ROW ? List.of() : elements;
        job.slurm.set(Optional.of(new Stored.SlurmRow(
                SlurmWaits.conditionsOf(job), of(job, kept, 0, true), Indexes.format(unsuccessful))));
    }

    /** @param since elements that ended before then are left out */
    SlurmListing of(JobEntry job, List<TaskEntry> chosen, double since, boolean detailed) {
        SlurmJob spec = SlurmJobs.specOf(job);
        Task task = job.graph.tasks.get(0).spec();
        int size = SlurmJobs.size(job);
        List<SlurmListing.Element> elements = new ArrayList<>(1);
        Map<SlurmListing.Element, BitSet> alike = new LinkedHashMap<>();
        for (TaskEntry each : chosen) {
            if (each.state().ended() && endOf(each) < since) {
                continue;
            }
            SlurmListing.Element element = element(each, size, detailed);
            if (element.last() == null && element.restarts() == 0 && chosen.size() > 1) {
                alike.computeIfAbsent(element.withIndexes("", 0), unused -> new BitSet())
                        .set(Integer.parseInt(element.indexes()));
            } else {
                elements.add(element);
            }
        }
        alike.forEach((element, indexes) ->
                elements.add(element.withIndexes(Indexes.format(indexes), SlurmJobs.number(job))));
        return new SlurmListing(
                SlurmJobs.number(job),
                job.user.name(),
                job.spec.name(),
                spec.labels().partition(),
                job.submitted,
                task.ranks(),
                Math.max(task.ranks(), spec.layout().tasks()) * spec.layout().cpusPerTask(),
                task.timeout(),
                job.spec.maxRunning(),
                elements,
                !detailed
                        ? null
                        : new SlurmListing.Details(
                                spec.withoutText(),
                                size,
                                task.dir().isEmpty() ? job.spec.folder() : task.dir(),
                                job.spec.host(),
                                spec.labels().nodeMemory(),
                                task.gpus(),
                                task.migrate() != Migrate.NEVER,
                                SlurmWaits.conditionsOf(job)));
    }

    private static boolean began(Attempt attempt) {
        Ending ending = attempt.ending();
        return ending == null || !ending.kind().unfit();
    }

    private static @Nullable Attempt decisive(TaskEntry task) {
        Attempt last = task.attempts().isEmpty()
                ? null
                : task.attempts().get(task.attempts().size() - 1);
        return last != null && (began(last) || task.state() == State.FAILED) ? last : null;
    }

    private double endOf(TaskEntry task) {
        Attempt last = decisive(task);
        return last != null ? last.end() : task.job.hasEnded() ? task.job.ended.get() : world.now;
    }

    private SlurmListing.Element element(TaskEntry task, int size, boolean detailed) {
        LiveAttempt live = task.live().isEmpty() || task.live().get(0).queued()
                ? null
                : task.live().get(0);
        Attempt last = task.state().ended() ? decisive(task) : null;
        SlurmState state = live != null ? stateOf(live) : stateOf(task, last);
        int runs = task.attemptCount() - task.live().size();
        for (Attempt attempt : task.attempts()) {
            runs -= began(attempt) ? 0 : 1;
        }
        return new SlurmListing.Element(
                SlurmJobs.indexOf(task),
                SlurmJob.numberOf(SlurmJobs.number(task.job), task.index, size),
                state,
                reason(task, state, live),
                state.ended() ? endOf(task) : 0,
                Math.max(0, last == null ? runs : runs - 1),
                live != null ? run(live, detailed) : last == null ? null : run(task, last, detailed));
    }

    /** One that is frozen for a node's owner counts as running, since clients take SUSPENDED for an end. */
    private static SlurmState stateOf(LiveAttempt live) {
        if (live.stop() != null) {
            return SlurmState.COMPLETING;
        }
        return live.frozen() && live.suspendedByUser() ? SlurmState.SUSPENDED : SlurmState.RUNNING;
    }

    private static SlurmState stateOf(TaskEntry task, @Nullable Attempt last) {
        Ending ending = last == null ? null : last.ending();
        return switch (task.state()) {
            case WAITING, RUNNING, SUSPENDED -> SlurmState.PENDING;
            case DONE -> SlurmState.COMPLETED;
            case CANCELLED, SKIPPED -> SlurmState.CANCELLED;
            case FAILED -> {
                SlurmState state = ending == null ? SlurmState.FAILED : SlurmState.of(ending, task.spec());
                yield state == SlurmState.COMPLETED || state == SlurmState.CANCELLED ? SlurmState.FAILED : state;
            }
        };
    }

    private String reason(TaskEntry task, SlurmState state, @Nullable LiveAttempt live) {
        return switch (state) {
            case PENDING -> {
                String condition = waits.reasonOf(task);
                if (!condition.isEmpty()) {
                    yield condition;
                }
                if (task.phase().suspended() || task.job.suspended.get()) {
                    yield "JobHeldUser";
                }
                yield task.job.atLimit() ? "JobArrayTaskLimit" : "Resources";
            }
            case RUNNING -> live != null && live.frozen() ? "Frozen" : "";
            case FAILED -> "NonZeroExitCode";
            case TIMEOUT -> "TimeLimit";
            case OUT_OF_MEMORY -> "OutOfMemory";
            case NODE_FAIL -> "NodeDown";
            case SUSPENDED, COMPLETING, COMPLETED, CANCELLED -> "";
        };
    }

    private SlurmListing.Run run(LiveAttempt live, boolean detailed) {
        return new SlurmListing.Run(
                live.start,
                live.secondsRun(world.now),
                live.placements.stream().map(Attempt.Placement::node).toList(),
                live.amount().cpus(),
                0,
                0,
                0,
                0,
                "",
                detailed ? stepsOf(live.task, live.placements) : List.of());
    }

    private SlurmListing.Run run(TaskEntry task, Attempt attempt, boolean detailed) {
        Ending ending = Objects.requireNonNull(attempt.ending());
        boolean notStarted = task.state() == State.FAILED
                && ending.exit() == null
                && ending.signal() == null
                && SlurmState.of(ending, task.spec()) == SlurmState.FAILED;
        boolean outOfMemory = SlurmState.of(ending, task.spec()) == SlurmState.OUT_OF_MEMORY;
        return new SlurmListing.Run(
                attempt.start(),
                ending.seconds(),
                attempt.nodes(),
                attempt.nodes().stream()
                        .map(world.nodes::get)
                        .mapToInt(node -> node == null
                                ? task.like().cpus()
                                : node.demand(task.spec()).cpus())
                        .sum(),
                outOfMemory ? 0 : Objects.requireNonNullElse(ending.exit(), 0),
                outOfMemory
                        ? OUT_OF_MEMORY_SIGNAL
                        : Objects.requireNonNullElse(ending.signal(), notStarted ? NOT_STARTED_SIGNAL : 0),
                ending.cpuSeconds(),
                ending.peakMemory(),
                detailed && !ending.message().isEmpty() ? task.phase().reason() : "",
                detailed ? stepsOf(task, attempt.placements()) : List.of());
    }

    private static List<SlurmListing.Step> stepsOf(TaskEntry task, List<Attempt.Placement> placements) {
        return task.slurm().steps().stream()
                .filter(step -> step.run() == placements.get(0).run())
                .toList();
    }
}
