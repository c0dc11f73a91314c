package org.dandori.manager.core.spawn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.placement.Continuations;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/** Tasks that wait for the tasks they added. They lend their CPUs meanwhile, and get them back before going on. */
public final class ChildWaits {
    private static final double LONGEST_POLL = 60;

    /** A task that does not ask again within this time has stopped waiting, and is computing. */
    private static final double GRACE = 15;

    private static final double CHECK_EVERY = 1;
    private static final int FAILURES_NAMED = 20;

    private final World world;
    private final Tasks lifecycle;
    private final Attempts attempts;
    private final Schedulers schedulers;
    private final PerJob<AddedTasks> children;
    private final Map<LiveAttempt, List<Wait>> waits = new LinkedHashMap<>();
    private final Map<TaskEntry, List<Wait>> awaited = new HashMap<>();
    private final Runnable checkSoon;

    private static final class Wait {
        final long ticket;
        final LiveAttempt attempt;
        final List<TaskEntry> tasks;
        int unfinished;

        Wait(long ticket, LiveAttempt attempt, List<TaskEntry> tasks) {
            this.ticket = ticket;
            this.attempt = attempt;
            this.tasks = tasks;
        }
    }

    public ChildWaits(
            World world,
            Hooks hooks,
            Tasks lifecycle,
            Attempts attempts,
            Continuations continuations,
            Schedulers schedulers,
            PerJob<AddedTasks> children) {
        this.world = world;
        this.lifecycle = lifecycle;
        this.attempts = attempts;
        this.schedulers = schedulers;
        this.children = children;
        checkSoon = world.delayed(CHECK_EVERY, this::failWhatCannotFit);
        hooks.taskEnded.listen(this::taskEnded);
        hooks.attemptEnding.listen(ended -> attemptEnded(ended.attempt()));
        hooks.attemptRestored.listen(attempt -> {
            if (attempt.awaiting.get()) {
                expectRequest(attempt);
            }
        });
        continuations.cpusReturned.listen(this::goOn);
    }

    public void begin(long ticket, LiveAttempt attempt, JobRequest.Await request) {
        JobEntry job = attempt.job;
        List<TaskEntry> tasks = request.tasks().isEmpty()
                ? List.copyOf(children.of(job).childrenOf(attempt.task))
                : request.tasks().stream()
                        .distinct()
                        .map(id -> children.of(job).child(attempt.task, id))
                        .toList();
        requireNotCircular(attempt, tasks);
        Wait wait = new Wait(ticket, attempt, tasks);
        for (TaskEntry task : tasks) {
            if (!task.state().ended()) {
                wait.unfinished++;
                awaited.computeIfAbsent(task, key -> new ArrayList<>(1)).add(wait);
            }
        }
        if (wait.unfinished == 0 && !attempt.awaiting.get()) {
            answer(wait, true);
            return;
        }
        waits.computeIfAbsent(attempt, key -> new ArrayList<>(1)).add(wait);
        if (!attempt.awaiting.get()) {
            attempt.runs.forEach(attempts::recall);
            setAwaiting(attempt, true);
        }
        review(attempt);
        world.after(Math.min(LONGEST_POLL, Math.max(0, request.seconds())), () -> expire(wait));
        checkSoon.run();
    }

    private void taskEnded(TaskEntry task) {
        List<Wait> concerned = awaited.isEmpty() ? null : awaited.remove(task);
        if (concerned != null) {
            concerned.stream().filter(wait -> --wait.unfinished == 0).toList().forEach(wait -> review(wait.attempt));
        }
    }

    private void attemptEnded(LiveAttempt attempt) {
        if (attempt.awaiting.get()) {
            attempt.job.user.reclaiming.remove(attempt);
            List.copyOf(waits.getOrDefault(attempt, List.of())).forEach(wait -> answer(wait, false));
        }
    }

    /** Its CPUs are free again. */
    private void goOn(LiveAttempt attempt) {
        attempt.job.user.reclaiming.remove(attempt);
        setAwaiting(attempt, false);
        // Any other wait of the same task asks again, and lends the CPUs anew.
        List.copyOf(waits.getOrDefault(attempt, List.of())).forEach(wait -> answer(wait, wait.unfinished == 0));
    }

    /** Takes the attempt's CPUs back unless it asks again in time. */
    private void expectRequest(LiveAttempt attempt) {
        world.after(GRACE, () -> {
            if (attempt.awaiting.get() && !attempt.runs.isEmpty() && !waits.containsKey(attempt)) {
                attempt.job.user.reclaiming.add(attempt);
                world.requestGrants();
            }
        });
    }

    private void review(LiveAttempt attempt) {
        if (waits.getOrDefault(attempt, List.of()).stream().anyMatch(wait -> wait.unfinished == 0)) {
            attempt.job.user.reclaiming.add(attempt);
        } else {
            attempt.job.user.reclaiming.remove(attempt);
        }
        world.requestGrants();
    }

    private void setAwaiting(LiveAttempt attempt, boolean awaiting) {
        attempts.setAwaiting(attempt, awaiting);
        schedulers.hurry(attempt.job);
    }

    private void expire(Wait wait) {
        if (waits.getOrDefault(wait.attempt, List.of()).contains(wait)) {
            answer(wait, false);
            expectRequest(wait.attempt);
        }
    }

    private void answer(Wait wait, boolean finished) {
        waits.computeIfPresent(wait.attempt, (attempt, list) -> list.remove(wait) && list.isEmpty() ? null : list);
        if (wait.unfinished > 0) {
            wait.tasks.forEach(task ->
                    awaited.computeIfPresent(task, (key, list) -> list.remove(wait) && list.isEmpty() ? null : list));
        }
        List<TaskEntry> bad = wait.tasks.stream()
                .filter(task -> finished && task.state().endedBadly())
                .toList();
        List<TaskStatus> named = bad.stream()
                .sorted(Comparator.comparing(task -> task.state() != State.FAILED))
                .limit(FAILURES_NAMED)
                .map(task -> task.status(false))
                .toList();
        world.out.reply(wait.ticket, new JobRequest.Awaited(finished, bad.size(), named));
    }

    private static void requireNotCircular(LiveAttempt attempt, List<TaskEntry> tasks) {
        Set<TaskEntry> waiters = new HashSet<>(waitingLine(attempt));
        Set<TaskEntry> seen = new HashSet<>(tasks);
        ArrayDeque<TaskEntry> pending = new ArrayDeque<>(tasks);
        while (!pending.isEmpty()) {
            TaskEntry task = pending.remove();
            if (waiters.contains(task)) {
                throw Refusals.badInput(
                        "it would wait for ever: an added task comes after " + task.quoted() + ", which waits for it");
            }
            if (task.unmet > 0 && !task.state().ended()) {
                attempt.job.graph.dependencies(task).stream().filter(seen::add).forEach(pending::add);
            }
        }
    }

    /** The attempt's task, and each parent above it for as long as those wait too. */
    private static List<TaskEntry> waitingLine(LiveAttempt attempt) {
        List<TaskEntry> line = new ArrayList<>(List.of(attempt.task));
        TaskEntry parent = attempt.job.graph.byId.get(attempt.task.parent());
        while (parent != null && parent.live().stream().anyMatch(live -> live.awaiting.get())) {
            line.add(parent);
            parent = attempt.job.graph.byId.get(parent.parent());
        }
        return line;
    }

    /** Waiting parents keep their memory and GPUs, so a child that needs those too would wait for ever. */
    private void failWhatCannotFit() {
        if (waits.isEmpty()) {
            return;
        }
        checkSoon.run();
        List<LiveRun> allWaiting = waits.keySet().stream()
                .flatMap(attempt -> attempt.runs.stream())
                .toList();
        Runnable breakDeadlock = null;
        boolean progress = false;
        for (Wait wait : waits.values().stream().flatMap(List::stream).toList()) {
            List<LiveRun> line = waitingLine(wait.attempt).stream()
                    .flatMap(task -> task.live().stream())
                    .flatMap(live -> live.runs.stream())
                    .toList();
            progress |= wait.unfinished == 0;
            for (TaskEntry child : wait.tasks) {
                progress |= child.live().stream().anyMatch(live -> !live.awaiting.get());
                if (!child.ready()) {
                    continue;
                }
                String ownLine = misfit(child, line);
                if (!ownLine.isEmpty()) {
                    lifecycle.apply(child, new TaskEvent.GiveUp(ownLine));
                    progress = true;
                } else if (!progress) {
                    String anyone = misfit(child, allWaiting);
                    progress = anyone.isEmpty();
                    breakDeadlock = () -> lifecycle.apply(child, new TaskEvent.GiveUp(anyone));
                }
            }
        }
        if (!progress && breakDeadlock != null) {
            breakDeadlock.run();
        }
    }

    /** Empty if the task fits beside the runs, or would not fit without them either. */
    private String misfit(TaskEntry task, List<LiveRun> waiting) {
        JobEntry job = task.job;
        Amount wanted = Amount.of(task.spec()).withCpus(0);
        if (wanted.equals(Amount.NONE)) {
            return "";
        }
        Map<NodeEntry, Amount> kept = new HashMap<>();
        waiting.forEach(run -> kept.merge(run.node, run.amount, Amount::plus));
        int ranks = task.like().ranks();
        String start = "it cannot fit beside its waiting parents: it ";
        for (QuotaHolder holder : job.user.quotaHolders()) {
            Amount quota = waiting.stream()
                    .filter(run -> holder.users().contains(run.user()))
                    .map(run -> run.amount)
                    .reduce(holder.limit(), Amount::minus);
            if (quota.count(wanted) < ranks && job.user.quota().count(wanted) >= ranks) {
                return start + quota.shortfall(wanted.times(ranks), "and of the quota they leave");
            }
        }
        long fit = 0;
        String nearest = "";
        for (NodeEntry node : world.nodes.values()) {
            if (node.suits(task) && node.mayReturn(world.now)) {
                Amount left = node.gpus
                        .mostBeside(waiting::contains)
                        .limit(node.capacity().minus(kept.getOrDefault(node, Amount.NONE)), task);
                fit += left.count(wanted);
                if (fit >= ranks) {
                    return "";
                }
                if (kept.containsKey(node)) {
                    nearest = start + left.shortfall(wanted.times(ranks), "and on " + node.name + " they leave");
                }
            }
        }
        return nearest;
    }
}
