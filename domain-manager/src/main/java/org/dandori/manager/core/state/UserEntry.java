package org.dandori.manager.core.state;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;

/** One user: their limits, what they use now and what they have used. */
public final class UserEntry extends Row {
    public final Column<UserProfile> profile;
    public final Column<Boolean> removed = new Column<>(false);

    /** By kind, the latest last. */
    public final Column<Map<String, Stored.Peak>> peaks = new Column<>(Map.of());

    /** Their unfinished jobs; the first has the next turn. */
    public final ArrayDeque<JobEntry> jobs = new ArrayDeque<>();

    public final Set<LiveAttempt> frozen = new LinkedHashSet<>();

    /** Attempts that have lent their CPUs, and want them back. */
    public final Set<LiveAttempt> reclaiming = new LinkedHashSet<>();

    public Amount inUse = Amount.NONE;

    /** What is being cleared for them by preemption. */
    public Amount reserved = Amount.NONE;

    /** The CPUs that they use, each times its node's speed. */
    public double weightedCpus;

    /** Weighted seconds of use, fading with time. */
    public double recent;

    public double accruedAt;

    /** Their place in the present round of grants; smaller goes first. */
    public double turn;

    public final NavigableMap<Long, Stored.UsageRow> usage = new TreeMap<>();

    public UserEntry(UserProfile profile, double now) {
        this.profile = new Column<>(profile);
        accruedAt = now;
    }

    @Override
    Change toChange() {
        return new Change.PutUser(new Stored.UserRow(
                profile.get(), removed.get(), List.copyOf(peaks.get().values())));
    }

    public String name() {
        return profile.get().name();
    }

    public int priority() {
        return profile.get().priority();
    }

    /** Whether work of theirs that is already on a node waits for its CPUs. */
    public boolean hasInterrupted() {
        return !frozen.isEmpty() || !reclaiming.isEmpty();
    }

    public Amount quota() {
        return new Amount(
                Objects.requireNonNullElse(profile.get().maxCpus(), Integer.MAX_VALUE),
                Objects.requireNonNullElse(profile.get().maxMemory(), Long.MAX_VALUE),
                Objects.requireNonNullElse(profile.get().maxGpus(), Integer.MAX_VALUE));
    }

    public boolean hasQuota() {
        return profile.get().maxCpus() != null
                || profile.get().maxMemory() != null
                || profile.get().maxGpus() != null;
    }

    public Amount quotaLeft() {
        return quota().minus(inUse);
    }
}
