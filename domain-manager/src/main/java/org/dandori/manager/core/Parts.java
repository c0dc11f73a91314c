package org.dandori.manager.core;

import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.failures.FailureLimit;
import org.dandori.manager.core.failures.PeakLearning;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.RunEndings;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.limits.MemoryQuota;
import org.dandori.manager.core.limits.TimeLimit;
import org.dandori.manager.core.members.AgentSessions;
import org.dandori.manager.core.members.FormerUsers;
import org.dandori.manager.core.members.NodeAdmin;
import org.dandori.manager.core.members.Succession;
import org.dandori.manager.core.members.TeamAdmin;
import org.dandori.manager.core.members.Upgrades;
import org.dandori.manager.core.members.UserAdmin;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Continuations;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.FairTurns;
import org.dandori.manager.core.placement.Granter;
import org.dandori.manager.core.placement.NodeOwners;
import org.dandori.manager.core.placement.Reservations;
import org.dandori.manager.core.placement.ResourceTurns;
import org.dandori.manager.core.placement.RunTimes;
import org.dandori.manager.core.placement.Shares;
import org.dandori.manager.core.placement.ShortTasks;
import org.dandori.manager.core.placement.Standings;
import org.dandori.manager.core.placement.StartEstimates;
import org.dandori.manager.core.placement.Takeovers;
import org.dandori.manager.core.query.DomainQueries;
import org.dandori.manager.core.query.Explanations;
import org.dandori.manager.core.query.JobQueries;
import org.dandori.manager.core.query.TeamQueries;
import org.dandori.manager.core.query.Watches;
import org.dandori.manager.core.requests.JobControl;
import org.dandori.manager.core.requests.JobIntake;
import org.dandori.manager.core.requests.RequestRouter;
import org.dandori.manager.core.ring.RingSupervisor;
import org.dandori.manager.core.slurm.SlurmRequests;
import org.dandori.manager.core.spawn.AddedTasks;
import org.dandori.manager.core.spawn.ChildWaits;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.World;

/** Makes the core's parts, from the lowest up. Each gets only parts that were made before it. */
final class Parts {
    final World world;
    final Jobs jobs;
    final JobWaits waits;
    final Tasks tasks;
    final Attempts attempts;
    final Shares shares;
    final Capacity capacity;
    final ClaimQueues queues;
    final Evictions evictions;
    final NodeOwners owners;
    final FairTurns fairTurns;
    final StartEstimates estimates;
    final Granter granter;
    final Schedulers schedulers;
    final FileTracker files;
    final AgentSessions agents;
    final Succession succession;
    final NodeAdmin nodes;
    final Upgrades upgrades;
    final RingSupervisor rings;
    final SlurmRequests slurm;
    final DomainQueries queries;
    final RequestRouter requests;

    Parts(World world) {
        this.world = world;
        Hooks hooks = new Hooks();
        jobs = new Jobs(world, hooks);
        tasks = new Tasks(world, hooks, jobs);
        waits = new JobWaits(world, hooks, jobs, tasks);
        attempts = new Attempts(world, hooks, tasks);
        RunEndings endings = new RunEndings(world, hooks, jobs, tasks, attempts);

        new FailureLimit(hooks, tasks, attempts);
        hooks.attemptEnding.listen(ended -> PeakLearning.learn(ended.attempt().task, ended.ending()));
        shares = new Shares(world, hooks);
        Standings standings = new Standings(world, hooks);
        capacity = new Capacity(world, hooks, shares, standings);
        queues = new ClaimQueues(world, hooks, capacity);
        Reservations reservations = new Reservations(world, hooks, attempts, capacity, queues);
        evictions = new Evictions(world, hooks, tasks, attempts, capacity, queues, reservations);
        ShortTasks shortTasks = new ShortTasks(world, hooks, attempts, queues);
        ResourceTurns resources = new ResourceTurns(world, hooks, queues);
        Continuations continuations = new Continuations(world, hooks, attempts, capacity, queues);
        Takeovers takeovers = new Takeovers(world, capacity, queues, reservations, evictions, continuations);
        owners = new NodeOwners(world, hooks, attempts, standings, takeovers);
        fairTurns = new FairTurns(world, takeovers);
        estimates = new StartEstimates(world, queues, fairTurns, new RunTimes(hooks));
        granter = new Granter(world, tasks, attempts, standings, takeovers, owners, shortTasks, resources);

        schedulers = new Schedulers(world, hooks, capacity, queues, evictions, granter);
        files = new FileTracker(world, hooks, jobs, waits, tasks, queues, schedulers);
        attempts.use(files);
        agents = new AgentSessions(
                world, hooks, attempts, endings, shares, capacity, queues, reservations, evictions, files);
        MemoryQuota memoryQuota = new MemoryQuota(world, hooks, attempts, queues, evictions);
        agents.memoryMeasured.listen(measures -> memoryQuota.measured(measures.node(), measures.runs()));
        succession = new Succession(world, agents, capacity);
        nodes = new NodeAdmin(world, jobs, capacity, evictions, agents);
        upgrades = new Upgrades(world, hooks, evictions, agents);
        PerJob<AddedTasks> children =
                new PerJob<>(job -> new AddedTasks(world, tasks, attempts, schedulers, files, job));
        ChildWaits childWaits = new ChildWaits(world, hooks, tasks, attempts, continuations, schedulers, children);
        rings = new RingSupervisor(world, tasks, attempts, standings, capacity, queues, evictions, granter, agents);

        slurm = new SlurmRequests(world, hooks, jobs, waits, tasks, attempts, schedulers, children);
        queries = new DomainQueries(world, shares, standings, queues);
        TeamAdmin teams = new TeamAdmin(world, standings, owners, queues, reservations, evictions, schedulers);
        requests = new RequestRouter(
                world,
                jobs,
                new JobIntake(world, jobs, waits, tasks, files, slurm.intake),
                new JobControl(
                        world,
                        jobs,
                        waits,
                        tasks,
                        attempts,
                        capacity,
                        queues,
                        reservations,
                        evictions,
                        schedulers,
                        files,
                        children),
                nodes,
                upgrades,
                new UserAdmin(
                        world,
                        attempts,
                        reservations,
                        teams,
                        schedulers,
                        new FormerUsers(world, jobs, shares, files, agents)),
                teams,
                new TeamQueries(world, standings),
                resources,
                new TimeLimit(world, hooks, attempts),
                files,
                children,
                childWaits,
                slurm,
                new JobQueries(world, jobs),
                queries,
                new Watches(world, hooks),
                this::explanations);
    }

    Explanations explanations(JobEntry job, boolean brief) {
        return new Explanations(world, capacity, estimates, files, rings, slurm.waits, job, queues.of(job), brief);
    }
}
