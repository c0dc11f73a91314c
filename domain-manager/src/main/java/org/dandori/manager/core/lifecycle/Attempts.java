package org.dandori.manager.core.lifecycle;

import java.util.Comparator;
import java.util.List;
import org.dandori.internal.json.Additions;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** Starts, freezes and stops attempts, and gives their agents the orders. */
public final class Attempts {
    private final World world;
    private final Hooks hooks;
    private final Tasks tasks;
    RunFiles runFiles = RunFiles.NONE;

    public Attempts(World world, Hooks hooks, Tasks tasks) {
        this.world = world;
        this.hooks = hooks;
        this.tasks = tasks;
    }

    /**
     * @param nodes one for each rank
     * @param predecessor the run whose room it will take over; null if it has room of its own
     */
    public LiveAttempt start(TaskEntry task, List<NodeEntry> nodes, @Nullable LiveRun predecessor) {
        LiveAttempt attempt =
                new LiveAttempt(task, task.nextAttemptNumber(), !task.live().isEmpty(), world.now);
        SavedState saved = task.saved();
        if (saved != null && !saved.canResumeOn(nodes.get(0).inventory())) {
            attempt.lostSeconds = saved.seconds();
            giveUpState(attempt, nodes.get(0).name + " cannot restore its snapshot");
        }
        attempt.resumed = task.saved() != null;
        task.restoreDeadline = 0;
        // The claim goes as the attempt starts.
        String gpuModel = task.gpuModel;
        attempt.slot = Slots.next(task);
        hooks.attemptStarting.send(attempt);
        for (NodeEntry node : inOrderOfRanks(task, nodes)) {
            Amount demand = node.demand(task.spec());
            LiveRun run = new LiveRun(
                    world.newRunNumber(),
                    attempt,
                    node,
                    attempt.runs.size(),
                    demand.cpus(),
                    node.gpus.choose(task, gpuModel));
            attempt.placements.add(new Attempt.Placement(node.name, run.number, run.gpus));
            enter(run, predecessor);
        }
        task.job.live.add(attempt);
        account(attempt);
        if (task.job.started.get() == 0) {
            task.job.started.set(world.now);
        }
        tasks.apply(task, new TaskEvent.Start(attempt));
        attempt.runs.forEach(this::send);
        world.starts += nodes.size();
        if (predecessor == null) {
            hooks.runBegan.send(attempt.runs.get(0));
        }
        return attempt;
    }

    /** Slurm's scripts take the first name of a sorted list for the node that they run on. */
    private static List<NodeEntry> inOrderOfRanks(TaskEntry task, List<NodeEntry> nodes) {
        return nodes.size() == 1 || !task.isSlurmElement()
                ? nodes
                : nodes.stream()
                        .sorted(Comparator.comparing(node -> node.name, HostLists.order()))
                        .toList();
    }

    /** The task starts from nothing, and so without the outputs that it had begun. */
    void giveUpState(LiveAttempt attempt, String why) {
        TaskEntry task = attempt.task;
        SavedState saved = task.saved();
        if (saved != null) {
            double cpuSeconds = saved.seconds() * task.like().cpus();
            task.setSaved(null);
            task.job.lostSeconds.set(task.job.lostSeconds.get() + cpuSeconds);
            hooks.workLost.send(new Hooks.WorkLost(attempt, cpuSeconds));
            hooks.stateLost.send(new Hooks.StateLost(
                    task, "it started afresh and lost " + Durations.format(saved.seconds()) + " of work, as " + why));
        }
    }

    public void use(RunFiles files) {
        runFiles = files;
    }

    /** Counts a new or restored run. */
    public void enter(LiveRun run, @Nullable LiveRun predecessor) {
        run.queueBehind(predecessor);
        run.attempt.runs.add(run);
        run.attempt.speed = Math.min(run.attempt.speed, run.speed);
        run.node.runs.add(run);
        world.runs.put(run.number, run);
        hooks.runChanged.send(run);
    }

    /** Counts a restored attempt, after its runs. */
    public void restore(LiveAttempt attempt) {
        attempt.job.live.add(attempt);
        account(attempt);
        hooks.attemptRestored.send(attempt);
    }

    /** Brings the counts up to date with whether the attempt is queued, frozen or lending its CPUs. */
    public void account(LiveAttempt attempt) {
        attempt.runs.forEach(hooks.runChanged::send);
        boolean occupies = !attempt.runs.isEmpty() && !attempt.queued() && !attempt.awaiting.get();
        attempt.job.occupied += Boolean.compare(occupies, attempt.occupies);
        attempt.occupies = occupies;
        world.requestGrants();
    }

    /** Tells the run's agent to start it, for the first time or again. */
    public void send(LiveRun run) {
        LiveAttempt attempt = run.attempt;
        world.introduce(attempt.job, run.node);
        List<ToAgent.Peer> peers = attempt.placements.size() == 1
                ? List.of()
                : attempt.placements.stream().map(this::peer).toList();
        hooks.runSent.send(run);
        RunFiles.Files files = runFiles.filesOf(attempt.task);
        world.out.tell(
                run.node,
                new ToAgent.Start(
                        run.number,
                        attempt.job.id,
                        Additions.forAgent(
                                Slots.numbered(files.task(), attempt),
                                run.node.inventory().abilities()),
                        numberForTask(attempt),
                        run.amount.cpus(),
                        run.gpus,
                        run.predecessor == null ? 0 : run.predecessor.number,
                        run.rank,
                        peers,
                        attempt.task.saved(),
                        files.inputs(),
                        files.plan()));
    }

    /** To the task, an attempt that a node turned down before it began never happened. */
    private static int numberForTask(LiveAttempt attempt) {
        int number = attempt.number;
        for (Attempt earlier : attempt.task.attempts()) {
            Ending ending = earlier.ending();
            if (earlier.number() < attempt.number
                    && (earlier.placements().size() == 1 || attempt.task.isSlurmElement())
                    && ending != null
                    && ending.kind().unfit()
                    && ending.exit() == null
                    && ending.seconds() == 0) {
                number--;
            }
        }
        return number;
    }

    /** Repeats what the run's agent may have missed about freezing and stopping it. */
    public void repeatOrders(LiveRun run) {
        LiveAttempt attempt = run.attempt;
        if (attempt.stop() != null) {
            world.out.tell(run.node, stopOrder(run));
            return;
        }
        if (run.recalled) {
            world.out.tell(run.node, new ToAgent.Recall(run.number));
        }
        world.out.tell(run.node, attempt.frozen() ? new ToAgent.Freeze(run.number) : new ToAgent.Thaw(run.number));
    }

    public void freeze(LiveAttempt attempt, String reason) {
        attempt.setFrozen(true, world.now);
        attempt.runs.forEach(run -> world.out.tell(run.node, new ToAgent.Freeze(run.number)));
        account(attempt);
        tasks.apply(attempt.task, new TaskEvent.FreezeOrThaw(reason));
    }

    public void thaw(LiveAttempt attempt) {
        attempt.setFrozen(false, world.now);
        attempt.eviction.set("");
        attempt.asked = false;
        attempt.movesAnywhere = false;
        attempt.runs.forEach(run -> world.out.tell(run.node, new ToAgent.Thaw(run.number)));
        account(attempt);
        tasks.apply(attempt.task, new TaskEvent.FreezeOrThaw(""));
    }

    /** While it awaits other tasks, it lends its CPUs. */
    public void setAwaiting(LiveAttempt attempt, boolean awaiting) {
        attempt.awaiting.set(awaiting);
        account(attempt);
        tasks.refresh(attempt.task);
    }

    /** Tells how many of the tasks had not ended. With {@code whole}, they are all of the job's. */
    public int cancel(JobEntry job, List<TaskEntry> chosen, boolean whole) {
        List<TaskEntry> unfinished =
                chosen.stream().filter(task -> !task.state().ended()).toList();
        if (whole && !unfinished.isEmpty()) {
            job.cancelled.set(true);
        }
        for (TaskEntry task : unfinished) {
            task.live().forEach(attempt -> stop(attempt, StopReason.CANCEL));
            tasks.apply(task, new TaskEvent.Cancel());
        }
        return unfinished.size();
    }

    /** Stops it for good, with a sentence that names the limit which it has passed. */
    public void fail(LiveAttempt attempt, String why) {
        attempt.eviction.set(why);
        attempt.mustVacate = false;
        stop(attempt, StopReason.LIMIT);
    }

    public void stop(LiveAttempt attempt, StopReason reason) {
        if (attempt.stop() == StopReason.CANCEL || (attempt.stop() != null && reason == StopReason.EVICT)) {
            return;
        }
        attempt.setStop(reason);
        attempt.asked = false;
        for (LiveRun run : attempt.runs) {
            recall(run);
            world.out.tell(run.node, stopOrder(run));
        }
        tasks.refresh(attempt.task);
        hooks.attemptStopping.send(attempt);
    }

    private ToAgent.Peer peer(Attempt.Placement placement) {
        NodeEntry node = world.nodes.get(placement.node());
        return new ToAgent.Peer(
                placement.node(),
                placement.run(),
                node == null ? List.of() : node.inventory().addresses());
    }

    private static ToAgent stopOrder(LiveRun run) {
        return new ToAgent.Stop(run.number, run.attempt.stop() == StopReason.EVICT && run.attempt.saves());
    }

    /** Takes back what is queued behind the run, and the run itself if it is queued. */
    public void recall(LiveRun run) {
        LiveRun first = run.predecessor != null ? run : run.successor;
        if (first != null && !first.recalled) {
            world.out.tell(first.node, new ToAgent.Recall(first.number));
            for (LiveRun queued = first; queued != null; queued = queued.successor) {
                queued.recalled = true;
            }
        }
    }
}
