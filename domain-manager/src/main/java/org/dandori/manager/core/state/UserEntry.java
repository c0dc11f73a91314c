package org.dandori.manager.core.state;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.jspecify.annotations.Nullable;

/** One user: their limits, what they use now and what they have used. */
public final class UserEntry extends Row implements QuotaHolder {
    public final Column<UserProfile> profile;
    public final Column<Boolean> removed = new Column<>(false);

    /** They may not connect, and none of their tasks starts. */
    public final Column<Boolean> disabled = new Column<>(false);

    /** By kind, the latest last. */
    public final Column<Map<String, Stored.Peak>> peaks = new Column<>(Map.of());

    /** Their unfinished jobs; the first has the next turn. */
    public final ArrayDeque<JobEntry> jobs = new ArrayDeque<>();

    public final Set<LiveAttempt> frozen = new LinkedHashSet<>();

    /** Attempts that have lent their CPUs, and want them back. */
    public final Set<LiveAttempt> reclaiming = new LinkedHashSet<>();

    public Amount inUse = Amount.NONE;

    /** What their tasks that asked for no memory take, and how much more they are likely to take. */
    public long measuredMemory;

    public long likelyGrowth;

    /** What is being cleared for them by preemption. */
    public Amount reserved = Amount.NONE;

    public final RecentUse use = new RecentUse();

    /** The one that their profile names, kept by {@link Teams}. */
    public @Nullable TeamEntry team;

    public final NavigableMap<Long, Stored.UsageRow> usage = new TreeMap<>();

    public UserEntry(UserProfile profile) {
        this.profile = new Column<>(profile);
    }

    @Override
    Change toChange() {
        return new Change.PutUser(new Stored.UserRow(
                profile.get(), removed.get(), List.copyOf(peaks.get().values()), disabled.get()));
    }

    public String name() {
        return profile.get().name();
    }

    /** What a removed user is called once their name has gone to another. No user can be called so. */
    public static String alias(String name, int number) {
        return name + "~" + number;
    }

    public static boolean isAlias(String name) {
        return name.contains("~");
    }

    public int priority() {
        return profile.get().priority();
    }

    /** Whether work of theirs that is already on a node waits for its CPUs. */
    public boolean hasInterrupted() {
        return !frozen.isEmpty() || !reclaiming.isEmpty();
    }

    @Override
    public String title() {
        return name();
    }

    @Override
    public Quota limits() {
        return profile.get().quota();
    }

    @Override
    public Collection<UserEntry> users() {
        return List.of(this);
    }

    @Override
    public Amount used() {
        return measuredMemory == 0 ? inUse : inUse.plus(new Amount(0, measuredMemory, 0));
    }

    /** Those whose quotas their tasks count against: they themselves, and then any team. */
    public List<QuotaHolder> quotaHolders() {
        return team == null ? List.of(this) : List.of(this, team);
    }

    /** The lesser of their own and their team's. */
    public Amount quota() {
        return team == null ? limit() : limit().atMost(team.limit());
    }

    public boolean hasQuota() {
        return isLimited() || (team != null && team.isLimited());
    }

    public Amount quotaLeft() {
        return team == null || !team.isLimited() ? left() : left().atMost(team.left());
    }

    /** As {@link #quotaLeft}, less what is being cleared for them and their team. */
    public Amount quotaUnreserved() {
        Amount own = left().minus(reserved);
        return team == null || !team.isLimited() ? own : own.atMost(team.unreserved());
    }
}
