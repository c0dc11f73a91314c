package org.dandori.manager.core;

import static org.dandori.manager.core.Invariants.require;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Closure;

/** What must hold of the limits on run time and on measured memory, and of nodes that are about to close. */
final class LimitChecks {
    static final double MAX_TIME = 9;
    static final Closure CLOSURE = new Closure(4, 400);

    private final Map<LiveAttempt, Double> overSince = new HashMap<>();
    private long newestRun;

    void afterAdvance(World world) {
        for (UserEntry user : world.users.values()) {
            require(
                    user.measuredMemory
                                    == user.attempts()
                                            .mapToLong(LiveAttempt::measuredMemory)
                                            .sum()
                            && (user.likelyGrowth == 0
                                    || user.attempts().findAny().isPresent()),
                    "the books of measured memory are wrong");
            user.attempts()
                    .filter(attempt ->
                            attempt.stop() == null && !attempt.queued() && attempt.secondsInAll(world.now) > MAX_TIME)
                    .forEach(attempt -> require(
                            world.now - overSince.computeIfAbsent(attempt, any -> world.now) <= 1,
                            "a task runs on past the domain's limit"));
        }
        long newest = newestRun;
        for (LiveRun run : world.runs.values()) {
            require(
                    run.number <= newest || !run.attempt.task.closingNodes.contains(run.node.name),
                    "a task started on a node that closes first");
            newestRun = Math.max(newestRun, run.number);
        }
    }

    void afterEvent(World world, Event event) {
        if (!(event instanceof Event.AgentSaid said && said.message() instanceof FromAgent.Heartbeat beat)) {
            return;
        }
        for (FromAgent.RunMemory measure : beat.memory()) {
            LiveRun run = world.runs.get(measure.run());
            if (run == null || run.node.session != said.session()) {
                continue;
            }
            for (QuotaHolder holder : run.user().quotaHolders()) {
                List<LiveAttempt> staying = holder.attempts()
                        .filter(attempt -> attempt.stop() == null && !attempt.queued())
                        .toList();
                long measured =
                        staying.stream().mapToLong(LiveAttempt::measuredMemory).sum();
                long declared = staying.stream()
                        .mapToLong(attempt -> attempt.amount().memory())
                        .sum();
                require(
                        measured == 0 || measured + declared <= holder.limit().memory(),
                        "measured memory passes a quota");
            }
        }
    }
}
