package org.dandori.manager.core.state;

import java.util.Collection;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.TeamProfile;

/** One team. It is stored in the domain's row, and each member's row names it. */
public final class TeamEntry implements QuotaHolder {
    public final RecentUse use = new RecentUse();
    final Set<UserEntry> members = new TreeSet<>(Comparator.comparing(UserEntry::name));
    TeamProfile profile;

    TeamEntry(TeamProfile profile) {
        this.profile = profile;
    }

    public TeamProfile profile() {
        return profile;
    }

    public String name() {
        return profile.name();
    }

    /** What its quota leaves, less what is being cleared for its members. */
    public Amount unreserved() {
        return members.stream().map(user -> user.reserved).reduce(left(), Amount::minus);
    }

    @Override
    public String title() {
        return "team " + name();
    }

    @Override
    public Quota limits() {
        return profile.quota();
    }

    @Override
    public Collection<UserEntry> users() {
        return members;
    }
}
