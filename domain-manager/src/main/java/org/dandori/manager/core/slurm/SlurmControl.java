package org.dandori.manager.core.slurm;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.Conditions;
import org.dandori.internal.slurm.Dependency;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.spawn.AddedTasks;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** What {@code scancel} and {@code scontrol} do to elements. */
record SlurmControl(
        World world,
        Jobs jobs,
        JobWaits jobWaits,
        Tasks tasks,
        Attempts attempts,
        Schedulers schedulers,
        SlurmWaits waits,
        PerJob<AddedTasks> children) {
    /** A script that requeues itself often has one more thing to ask, such as when it is to start again. */
    private static final double TIME_AFTER_OWN_REQUEUE = 2;

    int cancel(JobEntry job, SlurmJobs.Named named) {
        return named.indexes().isEmpty()
                ? attempts.cancel(job, job.graph.tasks, true)
                : attempts.cancel(job, children.of(job).withDescendants(named.elementsIn(job)), false);
    }

    Done signal(List<TaskEntry> elements, SlurmRequest.SignalSlurmJob request) {
        int running = 0;
        for (TaskEntry element : elements) {
            for (LiveAttempt attempt : element.live()) {
                running += attempt.queued() ? 0 : 1;
                for (LiveRun run : attempt.runs) {
                    if (!run.node.up()) {
                        throw Refusals.conflict(run.node.name + " cannot be reached now");
                    }
                    world.out.tell(
                            run.node,
                            new ToAgent.SignalRun(
                                    run.number,
                                    request.signal(),
                                    request.recipients(),
                                    request.id().step()));
                }
            }
        }
        return Done.of(running);
    }

    /** @param asker the element that asks, if one does */
    Done requeue(JobEntry job, List<TaskEntry> chosen, boolean hold, @Nullable TaskEntry asker) {
        if (job.graph.tasks.get(0).spec().migrate() == Migrate.NEVER) {
            throw Refusals.conflict("Requested operation is presently disabled");
        }
        List<TaskEntry> elements = chosen.stream()
                .filter(element -> !(element.phase() instanceof Phase.Unplaced))
                .toList();
        if (elements.isEmpty()) {
            throw Refusals.conflict("Job is pending execution");
        }
        if (elements.stream().flatMap(element -> element.live().stream()).anyMatch(LiveAttempt::cancelled)) {
            throw Refusals.conflict("Job is being cancelled");
        }
        List<TaskEntry> ended =
                elements.stream().filter(element -> element.state().ended()).toList();
        if (!ended.isEmpty()) {
            ended.forEach(element -> tasks.apply(element, new TaskEvent.Reopen("")));
            job.noteRetry(world.now);
            job.unfit.clear();
            schedulers.withdraw(job);
            jobs.open(job);
        }
        for (TaskEntry element : elements) {
            element.live().forEach(attempt -> stopToRequeue(attempt, element.equals(asker)));
            if (hold) {
                element.setSlurm(element.slurm().withHeld(true));
                tasks.apply(element, new TaskEvent.Suspend());
            }
        }
        jobWaits.check(job);
        return Done.of(elements.size());
    }

    private void stopToRequeue(LiveAttempt attempt, boolean byItself) {
        attempt.eviction.set("requeued by its user");
        attempt.setStop(StopReason.REQUEUE);
        world.after(byItself ? TIME_AFTER_OWN_REQUEUE : 0, () -> {
            if (!attempt.runs.isEmpty()) {
                attempts.stop(attempt, StopReason.REQUEUE);
            }
        });
    }

    /** @param dependencies those of the request, once checked */
    Done update(
            JobEntry job,
            SlurmJobs.Named named,
            SlurmRequest.UpdateSlurmJob request,
            @Nullable List<Dependency> dependencies) {
        Conditions next = SlurmWaits.conditionsOf(job);
        if (request.begin() != null || dependencies != null) {
            if (!named.indexes().isEmpty()) {
                throw Refusals.badInput("the start time and the dependency can be changed only for a whole array");
            }
            if (job.live.size() == job.unfinished()
                    && job.live.stream().noneMatch(attempt -> attempt.stop() == StopReason.REQUEUE)) {
                throw Refusals.conflict("Job is no longer pending execution");
            }
            next = request.begin() == null ? next : next.withBegin(request.begin());
            next = dependencies == null ? next : next.withDependencies(dependencies, request.anyOf(), false);
        }
        Boolean held = request.held();
        if (held != null) {
            next = next.withHeld(hold(job, named, held));
        }
        waits.change(job, next);
        return Done.of(1);
    }

    /** Returns whether the job as a whole is held afterwards. */
    private boolean hold(JobEntry job, SlurmJobs.Named named, boolean held) {
        boolean whole = SlurmWaits.conditionsOf(job).held();
        if (named.indexes().isEmpty()) {
            setHeld(SlurmJobs.elements(job), false);
            return held;
        }
        if (whole) {
            setHeld(SlurmJobs.elements(job), true);
        }
        setHeld(named.elementsIn(job), held);
        return false;
    }

    private void setHeld(List<TaskEntry> elements, boolean held) {
        for (TaskEntry element : elements) {
            boolean stopping = element.live().stream().anyMatch(attempt -> attempt.stop() == StopReason.REQUEUE);
            if (element.slurm().held() != held && (stopping || element.phase() instanceof Phase.Unplaced)) {
                element.setSlurm(element.slurm().withHeld(held));
                tasks.apply(element, held ? new TaskEvent.Suspend() : new TaskEvent.Resume());
            }
        }
    }
}
