package org.dandori.manager.core.members;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.Reservations;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;

/** What admins do to users. */
public record UserAdmin(
        World world,
        Attempts attempts,
        Reservations reservations,
        TeamAdmin teams,
        Schedulers schedulers,
        FormerUsers former) {

    static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}._@-]{0,63}");

    public Done set(DomainRequest.SetUser set) {
        if (set.create()) {
            checkNew(set.name());
        }
        UserProfile old = set.create()
                ? UserProfile.plain(set.name(), false)
                : world.user(set.name()).profile.get();
        if (set.account() != null && !NAME.matcher(set.account()).matches()) {
            throw Refusals.badInput(Printable.quote(set.account()) + " cannot be the name of a Unix account");
        }
        if (Boolean.FALSE.equals(set.admin())) {
            requireAnotherAdmin(old);
        }
        if (set.team() != null && !set.team().isEmpty()) {
            var unused = world.teams.named(set.team());
        }
        Quota quota = old.quota().changedBy(set.quota());
        UserProfile profile = new UserProfile(
                old.name(),
                Objects.requireNonNullElse(set.account(), old.account()),
                Objects.requireNonNullElse(set.admin(), old.admin()),
                Objects.requireNonNullElse(set.priority(), old.priority()),
                quota.maxCpus(),
                quota.maxMemory(),
                quota.maxGpus(),
                old.team(),
                quota.maxDisk());
        UserEntry earlier = set.create() ? world.users.get(set.name()) : null;
        List<String> notes = earlier == null ? List.of() : former.giveUpName(earlier);
        UserEntry user = Optional.ofNullable(world.users.get(old.name()))
                .orElseGet(() -> world.add(new UserEntry(profile), true));
        user.profile.set(profile);

        teams.assign(user, Objects.requireNonNullElse(set.team(), old.team()));
        if (profile.priority() != old.priority()) {
            user.jobs.forEach(job -> reservations.releaseAll(job.reservations.stream()
                    .filter(reservation -> reservation.kind != Reservation.Kind.MOVE)
                    .toList()));
            schedulers.resendNodes();
        }
        if (!profile.account().equals(old.account())) {
            for (JobEntry job : List.copyOf(user.jobs)) {
                world.nodes.values().forEach(node -> node.contexts.remove(job));
                job.unfit.clear();
                schedulers.offerAgain(job);
            }
        }
        user.quotaHolders().forEach(teams::applyQuota);
        return new Done(1, notes);
    }

    public Done disable(String name) {
        UserEntry user = world.user(name);
        if (user.disabled.get()) {
            return Done.of(0, name + " is disabled already");
        }
        requireAnotherAdmin(user.profile.get());
        user.disabled.set(true);
        user.jobs.forEach(job -> reservations.releaseAll(List.copyOf(job.reservations)));
        schedulers.dismiss(user);
        world.out.add(new Effect.UserDisabled(name));
        user.quotaHolders().forEach(teams::applyQuota);
        return user.jobs.isEmpty()
                ? Done.of(1)
                : Done.of(
                        1,
                        name + " has " + Wording.plural(user.jobs.size(), "unfinished job")
                                + "; tasks that run go on, and no other starts");
    }

    public Done enable(String name) {
        UserEntry user = world.user(name);
        if (!user.disabled.get()) {
            return Done.of(0, name + " is not disabled");
        }
        user.disabled.set(false);
        user.quotaHolders().forEach(teams::applyQuota);
        world.requestGrants();
        return Done.of(1);
    }

    public Done remove(String name) {
        UserEntry user = world.user(name);
        requireAnotherAdmin(user.profile.get());
        List<JobEntry> open = List.copyOf(user.jobs);
        open.forEach(job -> attempts.cancel(job, job.graph.tasks, true));
        user.removed.set(true);
        schedulers.dismiss(user);
        world.out.add(new Effect.UserRemoved(name));
        teams.assign(user, "");
        List<String> notes = new ArrayList<>(teams.disown(name));
        if (!open.isEmpty()) {
            notes.add(0, "cancelled " + Wording.plural(open.size(), "job"));
        }
        return new Done(1, notes);
    }

    private void checkNew(String name) {
        if (!NAME.matcher(name).matches()) {
            throw Refusals.badInput(
                    "a user's name is up to 64 letters, digits and . _ @ -, not " + Printable.quote(name));
        }
        if (world.teams.has(name)) {
            throw Refusals.conflict(name + " is a team's name; a user needs another");
        }
        UserEntry known = world.users.get(name);
        if (known != null && !known.removed.get()) {
            throw Refusals.conflict("the user " + name + " exists already");
        }
        if (known != null && !known.jobs.isEmpty()) {
            throw Refusals.conflict("the jobs of the removed user " + name + " are still being stopped; try again when"
                    + " 'dandori jobs --everyone' no longer lists them");
        }
    }

    private void requireAnotherAdmin(UserProfile leaving) {
        if (leaving.admin()
                && world.users.values().stream()
                        .filter(user -> user.profile.get().admin() && !user.removed.get() && !user.disabled.get())
                        .allMatch(user -> user.name().equals(leaving.name()))) {
            throw Refusals.conflict(leaving.name() + " is the only admin; make another first");
        }
    }
}
