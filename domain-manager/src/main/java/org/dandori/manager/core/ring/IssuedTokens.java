package org.dandori.manager.core.ring;

import java.util.HashMap;
import java.util.Map;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.ClaimSet;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;

/** The tokens that are going round. Each stands for one claim, which its job's queue has delegated meanwhile. */
final class IssuedTokens {
    private final World world;
    private final ClaimQueues queues;
    final Map<Long, Token> byNumber = new HashMap<>();
    final Map<TaskEntry, Token> byTask = new HashMap<>();
    private final Map<JobEntry, Integer> starts = new HashMap<>();
    private final Map<UserEntry, Integer> cpus = new HashMap<>();

    /** The manager's side of a token. */
    record Token(long number, TaskEntry task, ClaimSet.Shape shape, RingEntry ring) {}

    IssuedTokens(World world, ClaimQueues queues) {
        this.world = world;
        this.queues = queues;
    }

    void give(RingEntry ring, TaskEntry task, ClaimSet.Shape shape) {
        // Run numbers are never used twice, even across restarts, so neither are these.
        Token token = new Token(world.newRunNumber(), task, shape, ring);
        byNumber.put(token.number(), token);
        byTask.put(task, token);
        ring.tokens.add(token);
        ring.issued.add(token);
        count(token, 1);
        queues.of(task.job).delegate(task, shape);
        queues.update(task);
    }

    void revoke(Token token) {
        byNumber.remove(token.number());
        byTask.remove(token.task());
        token.ring().tokens.remove(token);
        if (!token.ring().issued.remove(token)) {
            token.ring().revoked.add(token.number());
        }
        count(token, -1);
        queues.of(token.task().job).delegate(token.task(), null);
    }

    /** What the user's tokens for starts ask for. */
    int cpusOf(UserEntry user) {
        return cpus.getOrDefault(user, 0);
    }

    /** Whether a further start would be within the job's {@code -j} and its user's quota, counting the tokens out. */
    boolean mayIssue(JobEntry job, int wanted) {
        int limit = job.spec.maxRunning();
        return job.mayStart()
                && (limit == 0 || job.occupied + starts.getOrDefault(job, 0) < limit)
                && job.user.quotaLeft().cpus() - cpusOf(job.user) >= wanted;
    }

    private void count(Token token, int sign) {
        token.ring().tokenCpus += sign * token.shape().cpus();
        if (token.shape().purpose() == Claim.Purpose.START) {
            starts.merge(token.task().job, sign, (before, more) -> before + more == 0 ? null : before + more);
            cpus.merge(token.task().job.user, sign * token.shape().cpus(), Integer::sum);
        }
    }
}
