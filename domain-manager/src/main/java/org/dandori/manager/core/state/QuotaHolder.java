package org.dandori.manager.core.state;

import java.util.Collection;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.Quota;

/** Someone whose use a quota bounds: a user, or a team with all its members. */
public interface QuotaHolder {
    /** As messages name it, such as "eva" or "team optics". */
    String title();

    Quota limits();

    /** Those whose use counts against it. */
    Collection<UserEntry> users();

    default boolean isLimited() {
        return !limits().equals(Quota.NONE);
    }

    default Amount limit() {
        Quota limits = limits();
        return new Amount(
                Objects.requireNonNullElse(limits.maxCpus(), Integer.MAX_VALUE),
                Objects.requireNonNullElse(limits.maxMemory(), Long.MAX_VALUE),
                Objects.requireNonNullElse(limits.maxGpus(), Integer.MAX_VALUE));
    }

    default Amount used() {
        return users().stream().map(UserEntry::used).reduce(Amount.NONE, Amount::plus);
    }

    default Stream<LiveAttempt> attempts() {
        return users().stream().flatMap(user -> user.jobs.stream()).flatMap(job -> job.live.stream());
    }

    /** The memory that is left once the running tasks have grown as their kinds do. */
    default long memoryLikelyLeft() {
        return left().memory()
                - users().stream().mapToLong(user -> user.likelyGrowth).sum();
    }

    /** Whether a task that asks for no memory should wait for others to end, as it is likely to pass this quota. */
    default boolean isLikelyPassedBy(TaskEntry task) {
        return limits().maxMemory() != null
                && task.like().memory() == 0
                && task.likelyMemory() * task.like().ranks() > memoryLikelyLeft()
                && attempts().anyMatch(attempt -> !attempt.awaiting.get());
    }

    /** What this quota alone leaves. */
    default Amount left() {
        return limit().minus(used());
    }
}
