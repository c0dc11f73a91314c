package org.dandori.manager.core.slurm;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.JobId;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.spawn.AddedTasks;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** Decides whose jobs a request in Slurm's terms reaches, and answers it. */
public final class SlurmRequests {
    private static final String UNKNOWN = "Invalid job id specified";

    public final SlurmWaits waits;
    public final SlurmIntake intake;
    private final World world;
    private final Jobs jobs;
    private final SlurmJobs slurm;
    private final SlurmListings listings;
    private final SlurmControl control;
    private final SlurmSteps steps;

    /** @param run null for a user's own command */
    private record Asker(UserEntry user, @Nullable LiveRun run) {
        boolean reaches(World world, JobSummary job) {
            return run == null ? world.reaches(user, job) : job.user().equals(user.name());
        }
    }

    public SlurmRequests(
            World world,
            Hooks hooks,
            Jobs jobs,
            JobWaits jobWaits,
            Tasks tasks,
            Attempts attempts,
            Schedulers schedulers,
            PerJob<AddedTasks> children) {
        this.world = world;
        this.jobs = jobs;
        slurm = new SlurmJobs(hooks, jobs);
        waits = new SlurmWaits(world, hooks, jobs, jobWaits, tasks, attempts, slurm);
        intake = new SlurmIntake(slurm);
        listings = new SlurmListings(world, hooks, waits);
        control = new SlurmControl(world, jobs, jobWaits, tasks, attempts, schedulers, waits, children);
        steps = new SlurmSteps(world);
    }

    public static boolean takes(Request<?> request) {
        return request instanceof SlurmRequest<?>
                || request instanceof StepRequest<?>
                || request instanceof SlurmSteps.NumberStep;
    }

    public void answer(Event.Asked asked) {
        Object reply = answer(asked.ticket(), asker(asked.caller()), asked.request());
        world.out.add(reply instanceof Effect.Load load ? load : new Effect.Reply(asked.ticket(), reply));
    }

    private Object answer(long ticket, Asker asker, Request<?> request) {
        if (request instanceof SlurmRequest.ListSlurmJobs list) {
            return list(ticket, asker, list);
        } else if (request instanceof SlurmRequest.DescribeCluster describe) {
            intake.resolved(asker.user, describe.dependencies(), false);
            return new SlurmRequest.Cluster(
                    SlurmNodes.of(world, asker.user),
                    asker.user.name(),
                    world.nodes.values().stream()
                            .allMatch(node -> node.inventory().local()),
                    asker.run == null ? "" : asker.run.attempt.job.scheduler.get(),
                    world.now);
        } else if (request instanceof SlurmRequest.CancelSlurmJobs cancel) {
            return cancel(asker, cancel.ids());
        } else if (request instanceof SlurmRequest.SignalSlurmJob signal) {
            SlurmIntake.requireSignal(signal.signal());
            SlurmJobs.Named named = require(asker, signal.id());
            return control.signal(named.elementsIn(unfinished(named)), signal);
        } else if (request instanceof SlurmRequest.RequeueSlurmJob requeue) {
            SlurmJobs.Named named = require(asker, requeue.id());
            JobEntry job = jobs.use(named.job());
            TaskEntry own = asker.run == null ? null : asker.run.attempt.task;
            return job == null
                    ? new Effect.Load(ticket, named.job())
                    : control.requeue(job, named.elementsIn(job), requeue.hold(), own);
        } else if (request instanceof SlurmRequest.UpdateSlurmJob update) {
            SlurmJobs.Named named = require(asker, update.id());
            JobEntry job = unfinished(named);
            List<Dependency> asked = update.dependencies();
            return control.update(
                    job, named, update, asked == null ? null : intake.resolved(job.user, asked, update.anyOf()));
        } else if (request instanceof SlurmSteps.NumberStep number) {
            return steps.number(attemptOf(asker, number.step().run()), number.step());
        } else if (request instanceof StepRequest.EndStep end) {
            return steps.end(attemptOf(asker, end.run()), end);
        }
        throw Refusals.badInput("the core does not know " + request.getClass().getSimpleName());
    }

    private Asker asker(Caller caller) {
        LiveRun run = caller instanceof Caller.OfTask task ? world.runs.get(task.run()) : null;
        if (run != null && run.attempt.task.isSlurmElement()) {
            return new Asker(run.attempt.job.user, run);
        }
        if (caller instanceof Caller.OfUser user) {
            return new Asker(world.user(user.name()), null);
        }
        throw Refusals.forbidden("Slurm's commands are for users, and for the jobs that they submitted with them");
    }

    /** A user may also name an ordinary job, to cancel it. */
    private SlurmJobs.@Nullable Named find(Asker asker, JobId id) {
        SlurmJobs.Named named = slurm.find(id);
        if (named == null || !asker.reaches(world, named.summary())) {
            return null;
        }
        boolean isSlurms = slurm.specOf(named.job()) != null;
        return isSlurms || asker.run == null ? named : null;
    }

    private SlurmJobs.Named require(Asker asker, JobId id) {
        SlurmJobs.Named named = find(asker, id);
        if (named == null || slurm.specOf(named.job()) == null) {
            throw Refusals.notFound(UNKNOWN);
        }
        return ownIfLast(asker, named);
    }

    /** The last element has the array's own number, and by that it means itself. */
    private static SlurmJobs.Named ownIfLast(Asker asker, SlurmJobs.Named named) {
        TaskEntry own = asker.run == null ? null : asker.run.attempt.task;
        return own != null
                        && own.job.id.equals(named.job())
                        && named.indexes().isEmpty()
                        && own.index == SlurmJobs.size(own.job) - 1
                ? new SlurmJobs.Named(named.summary(), SlurmJobs.indexOf(own))
                : named;
    }

    private JobEntry unfinished(SlurmJobs.Named named) {
        return jobs.active(named.job()).orElseThrow(() -> Refusals.conflict("Job has already finished"));
    }

    private Done cancel(Asker asker, List<JobId> ids) {
        int count = 0;
        for (JobId id : ids) {
            SlurmJobs.Named named = find(asker, id);
            JobEntry job = named == null ? null : jobs.active(named.job()).orElse(null);
            count += named == null || job == null ? 0 : control.cancel(job, named);
        }
        return Done.of(count);
    }

    private Object list(long ticket, Asker asker, SlurmRequest.ListSlurmJobs request) {
        double since = request.endedWithin() > 0 ? world.now - request.endedWithin() : Double.POSITIVE_INFINITY;
        List<JobId> unknown = new ArrayList<>();
        List<SlurmJobs.Named> chosen = request.ids().isEmpty() ? all(since) : named(asker, request.ids(), unknown);
        List<String> users = request.users().stream()
                .map(name -> name.isEmpty() ? asker.user.name() : name)
                .toList();
        chosen.removeIf(named -> !asker.reaches(world, named.summary())
                || (named.summary().ended() > 0 && named.summary().ended() < since)
                || !(request.names().isEmpty()
                        || request.names().contains(named.summary().name()))
                || !(users.isEmpty() || users.contains(named.summary().user())));
        for (SlurmJobs.Named named : chosen) {
            if (kept(named) == null && jobs.use(named.job()) == null) {
                return new Effect.Load(ticket, named.job());
            }
        }
        List<SlurmListing> found = new ArrayList<>(chosen.size());
        for (SlurmJobs.Named named : chosen) {
            SlurmListing kept = kept(named);
            JobEntry job = kept == null ? jobs.use(named.job()) : null;
            if (kept != null) {
                found.add(kept.with(
                        kept.elements().stream()
                                .filter(element -> element.end() >= since)
                                .toList(),
                        request.details()));
            } else if (job != null) {
                found.add(listings.of(job, named.elementsIn(job), since, request.details()));
            }
        }
        return new SlurmRequest.SlurmJobs(found, asker.user.name(), unknown, world.now);
    }

    /** The listing in an ended job's row, if that is all that is needed. */
    private @Nullable SlurmListing kept(SlurmJobs.Named named) {
        Stored.SlurmRow row = named.summary().ended() > 0 ? slurm.endedRow(named.job()) : null;
        SlurmListing listing = row == null ? null : row.listing();
        return listing == null
                        || listing.elements().isEmpty()
                        || !named.indexes().isEmpty()
                ? null
                : listing;
    }

    private List<SlurmJobs.Named> all(double since) {
        List<SlurmJobs.Named> all = new ArrayList<>();
        if (Double.isFinite(since)) {
            for (Stored.JobRow row : jobs.ended.values()) {
                if (row.slurm() != null && row.summary().ended() >= since) {
                    all.add(new SlurmJobs.Named(row.summary(), ""));
                }
            }
        }
        slurm.active.values().forEach(job -> all.add(new SlurmJobs.Named(job.summary(), "")));
        all.sort(Comparator.comparingLong(named -> Long.parseLong(named.job())));
        return all;
    }

    /** Each job once, with all the indexes that were asked for. */
    private List<SlurmJobs.Named> named(Asker asker, List<JobId> ids, List<JobId> unknown) {
        Map<Long, SlurmJobs.Named> byJob = new TreeMap<>();
        Map<Long, BitSet> indexes = new HashMap<>();
        for (JobId id : ids) {
            SlurmJobs.Named named = find(asker, id);
            if (named == null || slurm.specOf(named.job()) == null) {
                unknown.add(id);
                continue;
            }
            long job = Long.parseLong(named.job());
            byJob.merge(job, named, (one, other) -> one.indexes().isEmpty() ? one : other);
            if (!named.indexes().isEmpty()) {
                indexes.computeIfAbsent(job, unused -> new BitSet()).or(Indexes.parse(named.indexes()));
            }
        }
        byJob.replaceAll((job, named) -> named.indexes().isEmpty()
                ? named
                : new SlurmJobs.Named(named.summary(), Indexes.format(Objects.requireNonNull(indexes.get(job)))));
        return new ArrayList<>(byJob.values());
    }

    /** A step runs code under its user's account, so not even an admin reaches another's allocation. */
    private LiveAttempt attemptOf(Asker asker, long firstRun) {
        LiveRun run = world.runs.get(firstRun);
        if (run == null
                || run.rank != 0
                || !run.attempt.task.isSlurmElement()
                || !run.attempt.job.user.equals(asker.user)) {
            throw Refusals.notFound("Job/step already completing or completed");
        }
        return run.attempt;
    }

    /** The allocation whose first rank has this run; empty if it is over, or is not the caller's. */
    public Optional<Allocation> allocation(Caller caller, long firstRun) {
        try {
            return Optional.ofNullable(SlurmSteps.allocationOf(attemptOf(asker(caller), firstRun)));
        } catch (RefusedException over) {
            return Optional.empty();
        }
    }

    /** Whether the run is the first rank of one of the caller's elements, and has not ended. */
    public boolean lasts(Caller caller, long firstRun) {
        LiveRun run = world.runs.get(firstRun);
        return run != null && run.attempt.job.user.equals(asker(caller).user);
    }

    /** @param id null for the caller's own element */
    public StepRequest.Granted locate(Caller caller, @Nullable JobId id) {
        Asker asker = asker(caller);
        TaskEntry element = id == null && asker.run != null ? asker.run.attempt.task : elementOf(asker, id);
        if (element == null || element.state().ended()) {
            return new StepRequest.Granted(null, -1, true);
        }
        LiveAttempt attempt = element.live().isEmpty() ? null : element.live().get(0);
        boolean own = asker.run != null && asker.run.attempt.equals(attempt);
        return new StepRequest.Granted(
                attempt == null ? null : SlurmSteps.allocationOf(attempt),
                own && asker.run != null ? asker.run.rank : -1,
                own && attempt != null && attempt.runs.size() < attempt.placements.size());
    }

    private @Nullable TaskEntry elementOf(Asker asker, @Nullable JobId id) {
        SlurmJobs.Named named = id == null ? null : require(asker, id);
        if (named == null || !named.summary().user().equals(asker.user.name())) {
            throw Refusals.notFound(UNKNOWN);
        }
        List<TaskEntry> elements =
                jobs.active(named.job()).map(named::elementsIn).orElse(List.of());
        return elements.isEmpty() ? null : elements.get(elements.size() - 1);
    }
}
