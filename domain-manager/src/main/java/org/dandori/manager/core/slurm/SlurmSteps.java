package org.dandori.manager.core.slurm;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** Says where an element runs, and keeps the record of its steps. Starting them is no business of the core's. */
public record SlurmSteps(World world) {
    /** An element's row is written whole at each step, so it keeps only the latest. */
    private static final int STEPS_KEPT = 100;

    /** From the manager's own service: gives the step the next number, which is the count of the reply. */
    public record NumberStep(SlurmListing.Step step) implements Request<Done> {}

    /** Null unless all its ranks are under way. */
    static @Nullable Allocation allocationOf(LiveAttempt attempt) {
        if (attempt.queued() || attempt.runs.size() < attempt.placements.size()) {
            return null;
        }
        JobEntry job = attempt.job;
        SlurmJob spec = SlurmJobs.specOf(job);
        return new Allocation(
                attempt.placements.get(0).run(),
                SlurmJobs.number(job),
                SlurmJobs.indexOf(attempt.task),
                SlurmJob.numberOf(SlurmJobs.number(job), attempt.task.index, SlurmJobs.size(job)),
                job.spec.name(),
                attempt.runs.stream()
                        .sorted(Comparator.comparingInt(run -> run.rank))
                        .map(run -> new Allocation.Share(run.node.name, run.amount.cpus(), run.gpus.size()))
                        .toList(),
                spec.layout(),
                spec.script() != null);
    }

    Done number(LiveAttempt attempt, SlurmListing.Step step) {
        Stored.ElementRow row = attempt.task.slurm();
        List<SlurmListing.Step> steps = new ArrayList<>(row.steps());
        steps.removeIf(earlier -> earlier.run() != step.run());
        int number = steps.isEmpty() ? 0 : steps.get(steps.size() - 1).number() + 1;
        steps.add(stamped(step, number, world.now, 0, 0));
        attempt.task.setSlurm(new Stored.ElementRow(
                row.held(), List.copyOf(steps.subList(Math.max(0, steps.size() - STEPS_KEPT), steps.size()))));
        return Done.of(number);
    }

    Done end(LiveAttempt attempt, StepRequest.EndStep end) {
        Stored.ElementRow row = attempt.task.slurm();
        attempt.task.setSlurm(new Stored.ElementRow(
                row.held(),
                row.steps().stream()
                        .map(step -> step.number() == end.step() && step.run() == end.run()
                                ? stamped(step, step.number(), step.start(), world.now, end.status())
                                : step)
                        .toList()));
        return new Done();
    }

    private static SlurmListing.Step stamped(SlurmListing.Step step, int number, double start, double end, int status) {
        return new SlurmListing.Step(
                step.run(), number, step.name(), step.nodes(), step.tasks(), step.cpus(), start, end, status);
    }
}
