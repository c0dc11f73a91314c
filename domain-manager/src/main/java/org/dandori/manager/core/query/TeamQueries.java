package org.dandori.manager.core.query;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.TeamStatus;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.placement.Standings;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TeamEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Answers questions about teams. */
public record TeamQueries(World world, Standings standings) {
    public DomainRequest.TeamList teams() {
        double used = 0;
        double shares = 0;
        for (TeamEntry team : world.teams.all()) {
            used += standings.recent(team.use);
            shares += jobs(team).isEmpty() ? 0 : team.profile().share();
        }
        for (UserEntry user : world.users.values()) {
            if (user.team == null) {
                used += standings.recent(user.use);
                shares += user.jobs.isEmpty() ? 0 : 1;
            }
        }
        List<TeamStatus> teams = new ArrayList<>();
        for (TeamEntry team : world.teams.all()) {
            teams.add(status(team, used, shares));
        }
        return new DomainRequest.TeamList(teams, world.fairAfter.get());
    }

    private TeamStatus status(TeamEntry team, double allUse, double allShares) {
        Amount used = team.used();
        List<JobEntry> jobs = jobs(team);
        return new TeamStatus(
                team.profile(),
                team.users().stream().map(UserEntry::name).toList(),
                world.nodesOwnedBy(team.name()).stream()
                        .map(node -> node.name)
                        .sorted()
                        .toList(),
                used.cpus(),
                used.memory(),
                (int) Math.ceil(used.gpus()),
                DomainQueries.count(jobs, State.RUNNING),
                DomainQueries.count(jobs, State.WAITING),
                DomainQueries.count(jobs, State.SUSPENDED),
                allUse > 1e-3 ? standings.recent(team.use) / allUse : 0,
                jobs.isEmpty() ? 0 : team.profile().share() / allShares);
    }

    private static List<JobEntry> jobs(TeamEntry team) {
        return team.users().stream().flatMap(user -> user.jobs.stream()).toList();
    }
}
