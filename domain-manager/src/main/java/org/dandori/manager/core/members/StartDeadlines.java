package org.dandori.manager.core.members;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/**
 * Sees to it that a start which its agent never took up does not hang its task. Agents confirm no start, as that would
 * cost short tasks a message each. So a run that is still going at its deadline is asked after, once, and only an agent
 * that does not have it answers. However long a run stages or computes, its agent has it.
 */
public final class StartDeadlines {
    public static final double DEADLINE = 10;

    private static final int MISSES_BEFORE_UNFIT = 2;

    private final World world;

    /** The nodes with a check to come. One timer serves all of a node's runs. */
    private final Set<NodeEntry> watched = new HashSet<>();

    private final PerJob<Map<TaskEntry, Integer>> misses = new PerJob<>(job -> new HashMap<>());

    StartDeadlines(World world, Hooks hooks) {
        this.world = world;
        hooks.runSent.listen(this::sent);
    }

    private void sent(LiveRun run) {
        run.startDeadline = world.now + DEADLINE;
        run.probed = false;
        if (!world.trustsConnections) {
            watch(run.node, run.startDeadline);
        }
    }

    private void watch(NodeEntry node, double time) {
        if (watched.add(node)) {
            world.timers.at(time, () -> check(node));
        }
    }

    /** A node that is away needs no probe: the comparing of lists sends its missing starts again. */
    private void check(NodeEntry node) {
        watched.remove(node);
        double next = Double.POSITIVE_INFINITY;
        for (LiveRun run : node.runs) {
            if (run.startDeadline <= world.now) {
                run.startDeadline = Double.POSITIVE_INFINITY;
                run.probed = true;
                world.out.tell(node, ToAgent.Start.probe(run.number));
            }
            next = Math.min(next, run.startDeadline);
        }
        if (next < Double.POSITIVE_INFINITY) {
            watch(node, next);
        }
    }

    /**
     * The exit as it counts. A run that was never taken up costs its task nothing, but one that is missed again is
     * kept off that node, so that the task goes elsewhere or fails with the reason.
     */
    FromAgent.Exited review(LiveRun run, FromAgent.Exited exit) {
        if (!run.probed
                || exit.ending().kind() != Ending.Kind.LOST
                || exit.ending().seconds() > 0) {
            return exit;
        }
        String message = "its agent did not take up the start within " + Durations.format(DEADLINE);
        Ending ending = misses.of(run.attempt.job).merge(run.attempt.task, 1, Integer::sum) < MISSES_BEFORE_UNFIT
                ? Ending.of(Ending.Kind.ABANDONED, message, 0)
                : Ending.of(Ending.Kind.UNFIT, message + "; see the agent's log, and upgrade the node if it is old", 0);
        return FromAgent.Exited.of(run.number, ending);
    }
}
