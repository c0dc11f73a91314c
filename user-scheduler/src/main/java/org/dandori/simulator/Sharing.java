package org.dandori.simulator;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.admin.TeamProfile;
import org.dandori.manager.core.state.World;

/**
 * What an admin has set for sharing a simulated domain. Each user's profile names their team.
 *
 * @param owners a user's or a team's name, by node
 * @param fairAfter how long a task waits before room is taken for it; 0 for never
 */
public record Sharing(List<TeamProfile> teams, Map<String, String> owners, double fairAfter) {
    /** As in a new domain. */
    public static final Sharing USUAL = new Sharing(List.of(), Map.of(), World.USUAL_FAIR_AFTER);
}
