package org.dandori.manager.core.lifecycle;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/** Takes tasks through the {@link Transitions}, and draws the consequences for their dependents and their job. */
public record Tasks(World world, Hooks hooks, Jobs jobs) {
    public void apply(TaskEntry task, TaskEvent event) {
        Phase next = Transitions.next(task.phase(), event);
        if (next == null) {
            return;
        }
        State before = task.state();
        task.enter(next);
        boolean ends = task.state().ended() && !before.ended();
        if (ends) {
            hooks.taskEnded.send(task);
        }
        refresh(task);
        if (before.ended() || ends) {
            recountDependents(task, before);
        }
        // Whoever skips a task goes on to the rest, so that a long chain does not become as deep a stack.
        if (ends && task.state() != State.SKIPPED) {
            skipDependents(task);
            if (task.state() == State.FAILED) {
                hooks.taskFailed.send(task);
            }
            jobs.endIfFinished(task.job);
        }
        skipIfHalted(task);
    }

    private void recountDependents(TaskEntry task, State before) {
        for (TaskEntry dependent : task.dependents) {
            int more = Boolean.compare(dependent.waitsFor(task, task.state()), dependent.waitsFor(task, before));
            dependent.unmet += more;
            if (more > 0 || (more < 0 && dependent.unmet == 0)) {
                refresh(dependent);
            }
        }
    }

    /** Nothing waits in a job that has had as many failures as it may. */
    public void skipIfHalted(TaskEntry task) {
        if (task.job.isHalted() && task.phase() instanceof Phase.Unplaced) {
            apply(task, new TaskEvent.Skip(task.job.whyHalted()));
        }
    }

    /** Its attempts or its dependencies have changed, which may change what it shows and whether it is ready. */
    public void refresh(TaskEntry task) {
        task.recount();
        task.job.log.add(task);
        hooks.taskChanged.send(task);
    }

    /** Skips all that comes after the task, if it has ended badly and not just with its whole job. */
    public void skipDependents(TaskEntry cause) {
        if (cause.dependents.isEmpty()
                || !cause.state().endedBadly()
                || (cause.state() == State.CANCELLED && cause.job.cancelled.get())) {
            return;
        }
        TaskEvent skip = new TaskEvent.Skip("needs " + cause.quoted() + ", which " + Wording.happened(cause.state()));
        ArrayDeque<TaskEntry> pending = new ArrayDeque<>(needing(cause));
        while (!pending.isEmpty()) {
            TaskEntry task = pending.remove();
            if (task.phase() instanceof Phase.Unplaced) {
                apply(task, skip);
                pending.addAll(needing(task));
            }
        }
    }

    private static List<TaskEntry> needing(TaskEntry task) {
        return task.dependents.stream()
                .filter(dependent -> !dependent.tolerates(task))
                .toList();
    }

    public void skipAllThatCannotRun(JobEntry job) {
        job.graph.tasks.stream()
                .filter(task -> task.state() == State.FAILED || task.state() == State.CANCELLED)
                .forEach(this::skipDependents);
        if (job.isHalted()) {
            job.graph.tasks.forEach(this::skipIfHalted);
        }
    }

    /** Fails a task that every node which might have run it has turned down. An old agent is waited for. */
    public boolean failIfUnfitEverywhere(TaskEntry task) {
        Map<String, String> reasons = task.job.unfit.reasons(task);
        Predicate<NodeEntry> left =
                node -> node.mayReturn(world.now) && !reasons.containsKey(node.name) && node.suitsOnceUpgraded(task);
        if (reasons.isEmpty() || Fit.ranks(task, world.nodes.values().stream().filter(left))) {
            return false;
        }
        String some = reasons.entrySet().stream()
                .limit(3)
                .map(unfit -> "on " + unfit.getKey() + ", " + unfit.getValue())
                .collect(Collectors.joining("; "));
        apply(task, new TaskEvent.GiveUp("no node can run it: " + some + (reasons.size() > 3 ? "; and so on" : "")));
        return true;
    }
}
