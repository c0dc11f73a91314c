package org.dandori.manager.core.members;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.TeamProfile;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.NodeOwners;
import org.dandori.manager.core.placement.Reservations;
import org.dandori.manager.core.placement.Standings;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TeamEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/** What admins set for sharing: teams, who owns which node, and when room is taken for fairness. */
public record TeamAdmin(
        World world,
        Standings standings,
        NodeOwners owners,
        ClaimQueues queues,
        Reservations reservations,
        Evictions evictions,
        Schedulers schedulers) {
    /** What users type for no team and no owner. */
    private static final String NONE = "none";

    private static final double LEAST_SHARE = 1e-3;
    private static final double MOST_SHARE = 1e6;

    public Done set(DomainRequest.SetTeam set) {
        if (set.create()) {
            checkNew(set.name());
        }
        if (set.share() != null && !(set.share() >= LEAST_SHARE && set.share() <= MOST_SHARE)) {
            throw Refusals.badInput("a team's share must be from 0.001 to 1000000");
        }
        TeamProfile old = set.create()
                ? new TeamProfile(set.name(), 1, Quota.NONE)
                : world.teams.named(set.name()).profile();
        TeamEntry team = world.teams.put(new TeamProfile(
                old.name(),
                Objects.requireNonNullElse(set.share(), old.share()),
                old.quota().changedBy(Objects.requireNonNullElse(set.quota(), Quota.NONE))));
        applyQuota(team);
        return Done.of(1);
    }

    public Done remove(String name) {
        TeamEntry team = world.teams.named(name);
        List<UserEntry> members = List.copyOf(team.users());
        List<String> notes = new ArrayList<>();
        if (!members.isEmpty()) {
            notes.add("now without a team: "
                    + Wording.some(members.stream().map(UserEntry::name).toList()));
        }
        world.teams.remove(team);
        notes.addAll(disown(name));
        members.forEach(this::applyQuota);
        return new Done(1, notes);
    }

    public Done setOwner(DomainRequest.SetOwner set) {
        NodeEntry node = world.node(set.node());
        UserEntry user = world.users.get(set.owner());
        if (!set.owner().isEmpty() && !world.teams.has(set.owner()) && (user == null || user.removed.get())) {
            List<String> names = Stream.concat(
                            world.teams.all().stream().map(TeamEntry::name),
                            world.users.values().stream()
                                    .filter(each -> !each.removed.get())
                                    .map(UserEntry::name))
                    .toList();
            throw Refusals.notFound(
                    "there is no user or team " + Printable.quote(set.owner()) + Nearest.hint(set.owner(), names));
        }
        node.ownedBy.set(set.owner());
        ranksChanged();
        List<String> notes = new ArrayList<>();
        if (world.ownersOf(node).stream().anyMatch(owner -> !node.accepts(owner))) {
            notes.add(node.name + " accepts only " + node.inviter + "'s tasks, whoever owns it");
        }
        long staying = node.attempts().stream()
                .filter(attempt -> node.isBorrowedBy(attempt.job.user) && NodeOwners.staysPut(attempt.task))
                .count();
        if (staying > 0) {
            notes.add("on " + node.name + ", the memory and GPUs of " + Wording.plural(staying, "task")
                    + " with migrate: never cannot be taken back");
        }
        return new Done(1, notes);
    }

    public Done setFairAfter(DomainRequest.SetFairAfter set) {
        if (set.seconds() != 0 && !(set.seconds() >= 1 && Double.isFinite(set.seconds()))) {
            throw Refusals.badInput("--fair-after must be at least a second, or 'never'");
        }
        world.fairAfter.set(set.seconds());
        return Done.of(1);
    }

    /** @param team empty for none */
    void assign(UserEntry user, String team) {
        if (team.equals(user.team == null ? "" : user.team.name())) {
            return;
        }
        Optional<TeamEntry> left = Optional.ofNullable(user.team);
        world.teams.assign(user, team);
        left.ifPresent(this::applyQuota);
        ranksChanged();
    }

    /** The name is going: its nodes are nobody's. Returns what to say of that. */
    List<String> disown(String owner) {
        List<NodeEntry> nodes = world.nodesOwnedBy(owner);
        nodes.forEach(node -> node.ownedBy.set(""));
        ranksChanged();
        return nodes.isEmpty()
                ? List.of()
                : List.of("now owned by nobody: "
                        + Wording.some(nodes.stream().map(node -> node.name).toList()));
    }

    void applyQuota(QuotaHolder holder) {
        holder.users().forEach(user -> user.jobs.forEach(job -> queues.of(job).noteQuota()));
        evictions.enforceQuota(holder);
        queues.wakeAll();
    }

    /** Whose use counts where has changed, and who goes first on which node. */
    private void ranksChanged() {
        standings.recount();
        owners.recount();
        for (NodeEntry node : world.nodes.values()) {
            if (!node.ownedBy.get().isEmpty()) {
                reservations.releaseAll(node.reservations);
            }
        }
        schedulers.resendNodes();
        queues.wakeAll();
    }

    /** Users and teams share their names, so that one names a node's owner. */
    private void checkNew(String name) {
        if (!UserAdmin.NAME.matcher(name).matches() || name.equals(NONE)) {
            throw Refusals.badInput("a team's name is up to 64 letters, digits and . _ @ -, other than 'none'; not "
                    + Printable.quote(name));
        }
        if (world.teams.has(name)) {
            throw Refusals.conflict("the team " + name + " exists already");
        }
        UserEntry user = world.users.get(name);
        if (user != null && !user.removed.get()) {
            throw Refusals.conflict(name + " is a user's name; a team needs another");
        }
    }
}
