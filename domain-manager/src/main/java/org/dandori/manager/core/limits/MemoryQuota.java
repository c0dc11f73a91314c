package org.dandori.manager.core.limits;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Migrate;

/** Counts what tasks without a {@code memory} really take against their user's and team's quotas, and keeps to those. */
public final class MemoryQuota {
    private final World world;
    private final Attempts attempts;
    private final ClaimQueues queues;
    private final Evictions evictions;

    public MemoryQuota(World world, Hooks hooks, Attempts attempts, ClaimQueues queues, Evictions evictions) {
        this.world = world;
        this.attempts = attempts;
        this.queues = queues;
        this.evictions = evictions;
        hooks.runBegan.listen(
                first -> first.attempt.runs.forEach(run -> run.countMemory(0, run.attempt.task.likelyMemory())));
        hooks.runEnded.listen(ended -> ended.run().countMemory(0, 0));
    }

    /** Takes in what a node's agent has measured. */
    public void measured(NodeEntry node, List<FromAgent.RunMemory> measures) {
        Set<QuotaHolder> holders = new LinkedHashSet<>();
        for (FromAgent.RunMemory measure : measures) {
            LiveRun run = world.runs.get(measure.run());
            if (run == null || !run.node.equals(node) || run.amount.memory() > 0 || measure.bytes() < 0) {
                continue;
            }
            TaskEntry task = run.attempt.task;
            boolean limited = run.user().quota().memory() < Long.MAX_VALUE;
            if (measure.exact()) {
                task.seenMemory = Math.max(task.seenMemory, measure.bytes());
                run.countMemory(measure.bytes(), task.likelyMemory());
                holders.addAll(limited ? run.user().quotaHolders() : List.of());
            } else if (limited) {
                world.out.tell(node, new ToAgent.MeasureExactly(run.number));
            }
        }
        for (QuotaHolder holder : holders) {
            enforce(holder);
            holder.users()
                    .forEach(user -> user.jobs.forEach(job -> queues.of(job).wakeAll()));
        }
    }

    private void enforce(QuotaHolder holder) {
        if (holder.left().memory() >= 0) {
            return;
        }
        long limit = holder.limit().memory();
        String quota = holder.title() + "'s quota is " + Sizes.format(limit) + " of memory";
        List<LiveAttempt> staying = new ArrayList<>();
        for (LiveAttempt attempt :
                holder.attempts().filter(each -> each.stop() == null).toList()) {
            if (attempt.measuredMemory() > limit) {
                attempts.fail(attempt, quota + ", and it used " + Sizes.format(attempt.measuredMemory()));
            } else if (memory(attempt) > 0) {
                staying.add(attempt);
            }
        }
        long total = staying.stream().mapToLong(MemoryQuota::memory).sum();
        while (total > limit) {
            Optional<LiveAttempt> next = choose(staying, total - limit);
            if (next.isEmpty()) {
                return;
            }
            LiveAttempt attempt = next.get();
            staying.remove(attempt);
            String reason =
                    quota + ", and it used " + Sizes.format(memory(attempt)) + " of " + Sizes.format(total) + " in all";
            total -= memory(attempt);
            // Parents that wait for it will never make room.
            if (mayRestart(attempt) && staying.stream().anyMatch(other -> !other.awaiting.get())) {
                evictions.suspend(attempt, reason, true);
            } else {
                attempts.fail(attempt, reason);
            }
        }
    }

    /** The newest whose leaving is enough, or else the largest. Tasks that keep within what they asked for stay. */
    private static Optional<LiveAttempt> choose(List<LiveAttempt> staying, long excess) {
        return staying.stream()
                .filter(attempt -> attempt.measuredMemory() > 0)
                .max(Comparator.comparing((LiveAttempt attempt) -> !attempt.awaiting.get())
                        .thenComparing(MemoryQuota::mayRestart)
                        .thenComparingLong(attempt -> Math.min(excess, attempt.measuredMemory()))
                        .thenComparingDouble(attempt -> attempt.start));
    }

    private static boolean mayRestart(LiveAttempt attempt) {
        return attempt.task.like().migrate() != Migrate.NEVER;
    }

    private static long memory(LiveAttempt attempt) {
        return attempt.queued() ? 0 : attempt.amount().memory() + attempt.measuredMemory();
    }
}
