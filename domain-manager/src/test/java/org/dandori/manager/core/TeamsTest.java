package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.many;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.TeamStatus;
import org.junit.jupiter.api.Test;

/** Teams' shares and quotas. */
class TeamsTest {
    private final Rig rig = new Rig();

    @Test
    void teamsGetTheirSharesWhateverTheirSizeAndMembersEqualParts() {
        rig.node("n", 8).team("large", 1, "bo", "cy", "di").team("small", 3, "eva");
        List.of("bo", "cy", "di", "eva").forEach(user -> rig.submit(user, many(user, 400, 5)));
        rig.run(300);

        Map<String, Double> used = rig.ask("ada", new DomainRequest.GetUsage(0, false)).users().stream()
                .collect(Collectors.toMap(DomainRequest.UserUsage::user, user -> user.cpuSeconds() / 2400));
        assertThat(used.get("eva")).isBetween(0.70, 0.77);
        assertThat(List.of(used.get("bo"), used.get("cy"), used.get("di")))
                .allSatisfy(part -> assertThat(part).isBetween(0.07, 0.11));
        assertThat(teams().get(1).due()).isEqualTo(0.75);
        assertThat(teams().get(1).used()).isBetween(0.70, 0.80);
    }

    @Test
    void aTeamsQuotaBindsItsMembersTogetherAndOutlivesTheManager() {
        rig.node("n", 8).team("optics", 1, "bo", "cy");
        String first = rig.submit("bo", many("b", 2, 100));
        String second = rig.run(1).submit("cy", many("c", 4, 100));
        rig.ask("ada", new DomainRequest.SetTeam("optics", false, null, new Quota(3, null, null, null)));
        rig.restartManager();

        assertThat(rig.job(first).counts().running()).isEqualTo(2);
        assertThat(rig.job(second).counts().running()).isEqualTo(1);
        assertThat(rig.why(second, "c0")).contains("team optics's quota is 3 CPUs");
        assertThat(teams().get(0).members()).containsExactly("bo", "cy");

        assertThat(rig.ask("ada", new DomainRequest.RemoveTeam("optics")).notes())
                .containsExactly("now without a team: bo, cy");
        assertThat(rig.job(second).counts().running()).isEqualTo(4);
    }

    @Test
    void aWrongTeamChangesNothing() {
        rig.team("optics", 1);
        assertThatThrownBy(() -> rig.ask(
                        "ada", new DomainRequest.SetUser("bo", true, null, null, null, null, null, null, "optic")))
                .hasMessageContaining("there is no team 'optic'");
        assertThatThrownBy(() -> rig.user("optics", 0)).hasMessageContaining("a team's name");
        assertThatThrownBy(() -> rig.team("ada", 1)).hasMessageContaining("a user's name");
        assertThatThrownBy(() -> rig.team("theory", Double.NaN)).hasMessageContaining("share must be");
        assertThat(rig.ask("ada", new DomainRequest.ListUsers()).users()).hasSize(1);
        assertThat(teams()).hasSize(1);
    }

    private List<TeamStatus> teams() {
        return rig.ask("ada", new DomainRequest.ListTeams()).teams();
    }
}
