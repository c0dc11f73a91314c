package org.dandori.manager.core;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Task;

/** What must hold after every event, judged from the store and the agents wherever they can tell. */
final class Invariants {
    final Set<String> accepted = new TreeSet<>();

    /** A cancelled task is given up at once, so a retry may overlap its last process on a cut-off node. */
    final Set<String> cancelled = new HashSet<>();

    private final FaultSimulation simulation;
    final AuditInvariants audit = new AuditInvariants();
    private final Map<String, Long> results = new HashMap<>();
    private final Set<String> everDone = new HashSet<>();
    private final Map<Long, ToAgent.Start> starts = new HashMap<>();
    private long newestRun;
    private boolean held;

    /** As of the last commit. A task may start earlier in the one that disables its user. */
    private List<String> disabledBefore = List.of();

    Invariants(FaultSimulation simulation) {
        this.simulation = simulation;
    }

    static void require(boolean holds, String rule) {
        if (!holds) {
            throw new AssertionError(rule);
        }
    }

    void began(ToAgent.Start start) {
        require(simulation.store.jobs.containsKey(start.job()), "a task started before its job was stored");
        ToAgent.Start earlier = starts.put(start.run(), start);
        require(earlier == null, "a run was started twice");
        for (String id : start.task().afterAny()) {
            require(
                    everDone.contains(start.job() + "/" + id)
                            || start.task()
                                    .env()
                                    .getOrDefault(TaskVariables.UNSUCCESSFUL, "")
                                    .lines()
                                    .anyMatch(id::equals),
                    "a task started before its dependency had ended, or was not told that it had failed");
        }
        require(
                start.task().memoryMax() == 0
                        || start.task().memory() <= Math.max(4, start.task().memoryMax()),
                "a task got more than its memoryMax");
        for (String id : start.task().afterSuccess()) {
            require(everDone.contains(start.job() + "/" + id), "a task started before its dependency was done");
        }
    }

    void committed(List<Change> changes) {
        audit.committed(changes);
        for (Change change : changes) {
            if (change instanceof Change.PutTask put) {
                Stored.TaskRow row = put.task();
                String key = put.job() + "/" + row.index();
                Task task = simulation.store.table(put.job()).get(row.index());
                if (row.state() == State.DONE) {
                    everDone.add(put.job() + "/" + task.id());
                } else if (!task.outputs().isEmpty() || follows(put.job(), task)) {
                    // It runs again if its outputs are lost, or a failure that it went ahead on is retried.
                    results.remove(key);
                }
                if (row.state() == State.DONE
                        && !(row.reused() && row.attempts().isEmpty())) {
                    Attempt counted = row.attempts().get(row.attempts().size() - 1);
                    require(counted.ending().kind().succeeded(), "a task is done without a success");
                    long run = counted.placements().get(0).run();
                    require(results.computeIfAbsent(key, any -> run) == run, "a task has two results");
                } else {
                    require(!results.containsKey(key), "a task's result was lost");
                }
                require(row.failures() <= task.retries() + 1, "too many retries");
            }
        }
    }

    private boolean follows(String job, Task task) {
        return !task.afterAny().isEmpty()
                || (simulation.failureRules
                        && task.after().stream()
                                .anyMatch(id ->
                                        follows(job, simulation.store.table(job).get(Integer.parseInt(id)))));
    }

    void restarted(Domain domain) {
        accepted.forEach(job -> require(domain.ownerOf(job).isPresent(), "an accepted job was lost"));
    }

    void checkAgents() {
        Map<String, Integer> attempts = new HashMap<>();
        for (ModelAgent agent : simulation.agents) {
            Amount used = Amount.NONE;
            Map<Integer, Double> shares = new HashMap<>();
            for (ModelAgent.Tree process : agent.processes.values()) {
                ToAgent.Start start = process.start;
                if (!agent.computes(process)) {
                    continue;
                }
                used = used.plus(Amount.of(start.task()).withCpus(start.cpus()));
                require(start.gpus().size() == start.task().gpus(), "a run lacks its GPUs");
                for (int gpu : start.gpus()) {
                    require(
                            shares.merge(gpu, start.task().gpuNeeds().countedShare(), Double::sum) <= 1,
                            "a GPU is overfilled");
                }
                if (!start.task().repeatable() && !cancelled.contains(start.job())) {
                    Integer other =
                            attempts.put(start.job() + "/" + start.task().id(), start.attempt());
                    require(other == null || other == start.attempt(), "two attempts of a task run at once");
                }
            }
            Inventory has = agent.inventory;
            require(
                    used.cpus() <= has.cpus() && used.memory() <= has.memory() && used.gpus() <= has.gpus(),
                    "a node is overfilled");
        }
    }

    void checkBooks(World world, List<Effect> effects) {
        for (NodeEntry node : world.nodes.values()) {
            Amount sum = Amount.NONE;
            for (LiveRun run : node.runs) {
                sum = sum.plus(run.due());
            }
            Amount free = node.free();
            require(node.capacity().minus(sum).equals(free), "a node's books are wrong");
            require(free.cpus() >= 0 && free.memory() >= 0 && free.gpus() >= 0, "a node is promised more than it has");
        }
        for (JobEntry job : world.active) {
            require(job.spec.maxRunning() == 0 || job.occupied <= job.spec.maxRunning(), "a job runs more than its -j");
        }
        if (simulation.failureRules) {
            checkFailureRules(world);
        }
        for (Effect effect : effects) {
            require(
                    !(effect instanceof Effect.TellAgent told && told.message() instanceof ToAgent.Registered)
                            || !held
                            || world.succession.held.isEmpty(),
                    "a manager that may have been replaced gave a lease");
            if (effect instanceof Effect.TellAgent tell
                    && tell.message() instanceof ToAgent.Start start
                    && start.run() > newestRun) {
                newestRun = start.run();
                LiveRun run = world.runs.get(start.run());
                require(
                        run == null
                                || !disabledBefore.contains(run.user().name())
                                || !run.user().disabled.get(),
                        "a disabled user's task started");
                if (run != null && start.after() == 0) {
                    Amount left = run.user().quotaLeft();
                    require(
                            left.cpus() >= 0 && (start.task().memory() == 0 || left.memory() >= 0),
                            "a quota is exceeded");
                }
            }
        }
        held = !world.succession.held.isEmpty();
        disabledBefore = world.users.values().stream()
                .filter(user -> user.disabled.get())
                .map(UserEntry::name)
                .toList();
    }

    /** Whatever the crashes, what is stored by job and node adds up to what is stored by user. */
    private void checkUse() {
        Use byUser = simulation.store.read().usage().stream()
                .map(Stored.UsageRow::use)
                .reduce(Use.NONE, Use::plus);
        Use byJob = simulation.store.useChanges.stream()
                .map(change -> change instanceof Change.AddUse add ? add.use() : Use.NONE)
                .reduce(Use.NONE, Use::plus);
        require(
                byUser.beyond(byJob).equals(Use.NONE) && byJob.beyond(byUser).equals(Use.NONE),
                "use by job and use by user differ");
    }

    private void checkFailureRules(World world) {
        int licences = 0;
        for (JobEntry job : world.active) {
            licences += job.live.stream()
                    .mapToInt(attempt -> attempt.task.spec().uses().getOrDefault(Mischief.LICENCE, 0))
                    .sum();
            int limit = job.spec.failureRules().maxFailures();
            boolean halted = limit > 0 && job.summary().retries().isEmpty() && job.count(State.FAILED) >= limit;
            for (TaskEntry task : job.graph.tasks) {
                require(
                        !(halted && task.phase() instanceof Phase.Unplaced),
                        "a task waits in a job that has reached its limit");
                long unmet = job.graph.dependencies(task).stream()
                        .filter(other ->
                                task.spec().afterAny().contains(other.spec().id())
                                        ? !other.state().ended()
                                        : other.state() != State.DONE)
                        .count();
                require(task.unmet == unmet, "a task's dependencies are miscounted");
                require(
                        unmet == 0 || (task.state() != State.DONE && task.state() != State.RUNNING),
                        "a result stands although a task before it is yet to end");
            }
        }
        require(licences <= Mischief.LICENCES, "more of a resource is in use than the domain has");
        require(licences == world.resources.taken(Mischief.LICENCE), "a resource's books are wrong");
    }

    void checkRest(Parts parts) {
        World world = parts.world;
        require(
                world.active.isEmpty(),
                "a job never ended: "
                        + world.active.stream()
                                .map(job -> parts.explanations(job, false).explain(""))
                                .toList());
        require(world.runs.isEmpty(), "a run outlived its job");
        checkUse();
        world.nodes
                .values()
                .forEach(node -> require(
                        node.reservations.isEmpty() && !parts.queues.waitsOn(node), "a node is still reserved"));
        world.users
                .values()
                .forEach(user -> require(
                        user.inUse.equals(Amount.NONE) && user.frozen.isEmpty(), "a user still holds something"));
        simulation.agents.forEach(agent -> require(agent.processes.isEmpty(), "a process was left behind"));
        for (String job : accepted) {
            JobSummary stored = simulation.store.jobs.get(job).summary();
            require(stored.state().ended(), "the store does not show a job's end");
            JobSummary reread =
                    new Recovery(world, parts).job(simulation.store.whole(job)).summary();
            require(
                    reread.counts().done() == stored.counts().done()
                            && reread.counts().failed() == stored.counts().failed()
                            && reread.state() == stored.state(),
                    "an ended job reads back differently");
        }
    }
}
