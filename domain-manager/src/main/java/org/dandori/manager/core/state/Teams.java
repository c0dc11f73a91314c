package org.dandori.manager.core.state;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.TeamProfile;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/** The domain's teams, by name, and who is in which. */
public final class Teams {
    private final Row domain;
    private final Map<String, TeamEntry> byName = new TreeMap<>();

    /** @param domain the row that they are stored in */
    Teams(Row domain) {
        this.domain = domain;
    }

    public Collection<TeamEntry> all() {
        return byName.values();
    }

    public boolean has(String name) {
        return byName.containsKey(name);
    }

    public TeamEntry named(String name) {
        TeamEntry team = byName.get(name);
        if (team == null) {
            throw Refusals.notFound("there is no team " + Printable.quote(name) + Nearest.hint(name, byName.keySet()));
        }
        return team;
    }

    /** Adds the team, or changes it. */
    public TeamEntry put(TeamProfile profile) {
        TeamEntry team = byName.computeIfAbsent(profile.name(), name -> new TeamEntry(profile));
        team.profile = profile;
        domain.mark();
        return team;
    }

    /** Its members are left without a team. */
    public void remove(TeamEntry team) {
        List.copyOf(team.members).forEach(user -> assign(user, ""));
        byName.remove(team.name());
        domain.mark();
    }

    /** @param name empty for no team */
    public void assign(UserEntry user, String name) {
        if (user.team != null) {
            user.team.members.remove(user);
        }
        user.team = byName.get(name);
        if (user.team != null) {
            user.team.members.add(user);
        }
        user.profile.set(user.profile.get().withTeam(user.team == null ? "" : name));
    }

    List<TeamProfile> profiles() {
        return all().stream().map(TeamEntry::profile).toList();
    }
}
