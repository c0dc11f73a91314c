package org.dandori.simulator;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.engine.PolicyFailure;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.output.Effect;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** One run: the parts of a domain, wired together, and the loop that moves them through time. */
final class Simulation implements AutoCloseable {
    /** With nothing running for so long, in days or in turns of the loop, nothing ever will. */
    private static final double IDLE_DAYS = 30;

    private static final int IDLE_TURNS = 300_000;
    /** The same where nothing is ahead but the manager's asking for claims again and again. */
    private static final int HOPELESS_TURNS = 1000;

    final RunConditions world;
    final Clock clock = new Clock();
    final SimulatedManager manager = new SimulatedManager(clock, this::notice);
    final SimulatedTransfers transfers;
    private final Trial trial;
    private final Map<String, Integer> places = new HashMap<>();
    private final List<SimulatedAgent> agents = new ArrayList<>();
    private final Map<String, SimulatedScheduler> schedulers = new LinkedHashMap<>();
    private final Map<String, SimulatedJob> jobs = new LinkedHashMap<>();
    private final List<Span> spans = new ArrayList<>();
    private int unfinished;
    private int toArrive;
    private int runs;
    private double lastProgress = Clock.ZERO;
    private int idleTurns;

    Simulation(RunConditions world, Trial trial) {
        this.world = world;
        this.trial = trial;
        transfers = new SimulatedTransfers(clock, world.stated());
    }

    Result run() {
        populate();
        while (unfinished > 0) {
            double outside = clock.next();
            for (SimulatedScheduler scheduler : schedulers.values()) {
                outside = Math.min(outside, scheduler.wakeAt());
            }
            double next = Math.min(outside, manager.wakeAt());
            int patience = outside == Double.POSITIVE_INFINITY ? HOPELESS_TURNS : IDLE_TURNS;
            if (next == Double.POSITIVE_INFINITY
                    || (runs == 0
                            && toArrive == 0
                            && (next - lastProgress > IDLE_DAYS * 86_400 || idleTurns++ > patience))) {
                throw stalled();
            }
            clock.runUntil(next);
            if (manager.wakeAt() <= clock.now()) {
                manager.advance();
            }
            for (SimulatedScheduler scheduler : schedulers.values()) {
                scheduler.work();
            }
        }
        return new Result(
                jobs.values().stream().map(SimulatedJob::result).toList(),
                spans,
                schedulers.values().stream()
                        .mapToDouble(SimulatedScheduler::planningSeconds)
                        .sum(),
                manager.messages(),
                transfers.bytesMoved());
    }

    private void populate() {
        manager.ask(new DomainRequest.SetDomain(world.lease(), null));
        manager.ask(new DomainRequest.SetFairAfter(world.sharing().fairAfter()));
        world.sharing()
                .teams()
                .forEach(team -> manager.ask(new DomainRequest.SetTeam(team.name(), true, team.share(), team.quota())));
        Map<String, UserProfile> users = new LinkedHashMap<>();
        world.users().forEach(user -> users.put(user.name(), user));
        world.jobs().forEach(job -> users.putIfAbsent(job.user(), UserProfile.plain(job.user(), false)));
        for (UserProfile user : users.values()) {
            manager.ask(new DomainRequest.SetUser(
                    user.name(),
                    !user.name().equals(SimulatedManager.ADMIN),
                    null,
                    null,
                    user.priority(),
                    user.maxCpus(),
                    user.maxMemory(),
                    user.maxGpus(),
                    user.team()));
        }
        manager.ask(new DomainRequest.SetResources(world.resources()));
        manager.ask(new DomainRequest.SetGroup("", world.rules()));
        for (RunConditions.Machine machine : world.machines()) {
            places.put(machine.node().name(), agents.size());
            SimulatedAgent agent = new SimulatedAgent(machine, this);
            agents.add(agent);
            clock.after(machine.joins(), () -> join(agent, machine.node().name()));
        }
        boolean nodesComeAndGo = world.machines().stream()
                .anyMatch(machine -> machine.joins() > 0 || !machine.incidents().isEmpty());
        Map<String, Integer> namesakes = new HashMap<>();
        for (RunConditions.Job job : world.jobs()) {
            int count = namesakes.merge(job.table().name(), 1, Integer::sum);
            String name = job.table().name() + (count > 1 ? " #" + count : "");
            clock.after(job.arrives(), () -> arrive(job, name, nodesComeAndGo));
        }
        unfinished = world.jobs().size();
        toArrive = unfinished;
    }

    private void join(SimulatedAgent agent, String node) {
        agent.join();
        Optional.ofNullable(world.sharing().owners().get(node))
                .ifPresent(owner -> manager.ask(new DomainRequest.SetOwner(node, owner)));
    }

    private void arrive(RunConditions.Job job, String name, boolean waitForNodes) {
        requireResources(job.table());
        toArrive--;
        progress(0);
        schedulers.computeIfAbsent(job.user(), user -> new SimulatedScheduler(user, trial, this));
        JobSpec spec = new JobSpec(
                name,
                "/",
                "",
                Map.of(),
                job.policy().isEmpty() ? trial.policy() : job.policy(),
                SimulatedScheduler.NAME,
                job.maxRunning(),
                List.of(),
                waitForNodes,
                job.toldFiles(),
                "");
        manager.submit(
                job.user(),
                spec,
                job.table().tasks(),
                id -> jobs.put(id, new SimulatedJob(job, name, trial.seed() + jobs.size(), transfers)));
    }

    private void requireResources(TaskTable table) {
        for (Task task : table.tasks()) {
            task.uses().forEach((name, count) -> {
                int has = world.resources().getOrDefault(name, 0);
                if (has < count) {
                    throw new InputException(
                            "task " + Printable.quote(task.id()) + " uses " + count + " of " + Printable.quote(name)
                                    + ", but the domain has " + has
                                    + "; a domain file gives the counts as resources: {NAME: N}, and an admin with 'dandori domain set --resource NAME=N'");
                }
            });
        }
    }

    private void notice(Effect effect) {
        if (effect instanceof Effect.JobEnded ended) {
            job(ended.job()).end(clock.elapsed());
            unfinished--;
        }
    }

    private PolicyFailure stalled() {
        List<String> reasons = new ArrayList<>();
        jobs.entrySet().stream()
                .filter(job -> !job.getValue().hasEnded())
                .limit(1)
                .forEach(job -> manager.ask(new JobRequest.Why(job.getKey(), ""), reply -> {
                    JobRequest.Explanation why = (JobRequest.Explanation) reply;
                    reasons.add("job " + job.getValue().name + " never ends: " + why.summary());
                    why.tasks().forEach(task -> reasons.add("  " + task.task() + ": " + task.reason()));
                }));
        manager.advance();
        return new PolicyFailure(String.join("\n", reasons));
    }

    SimulatedJob job(String id) {
        return requireNonNull(jobs.get(id));
    }

    /** A node's place in the domain as it was described. */
    int place(String node) {
        return requireNonNull(places.get(node));
    }

    SimulatedAgent agent(String node) {
        return agents.get(place(node));
    }

    /** @param change in the number of runs that are on nodes */
    void progress(int change) {
        runs += change;
        lastProgress = clock.now();
        idleTurns = 0;
    }

    boolean isIdle() {
        return runs == 0;
    }

    void record(Span span) {
        spans.add(span);
    }

    @Override
    public void close() {
        schedulers.values().forEach(SimulatedScheduler::close);
    }
}
