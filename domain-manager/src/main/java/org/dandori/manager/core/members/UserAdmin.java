package org.dandori.manager.core.members;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.Reservations;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/** What admins do to users. */
public record UserAdmin(
        World world,
        Attempts attempts,
        ClaimQueues queues,
        Reservations reservations,
        Evictions evictions,
        Schedulers schedulers,
        Jobs jobs) {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}._@-]{0,63}");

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
        UserProfile profile = new UserProfile(
                old.name(),
                Objects.requireNonNullElse(set.account(), old.account()),
                Objects.requireNonNullElse(set.admin(), old.admin()),
                Objects.requireNonNullElse(set.priority(), old.priority()),
                limit(set.maxCpus(), old.maxCpus()),
                limit(set.maxMemory(), old.maxMemory()),
                limit(set.maxGpus(), old.maxGpus()));
        UserEntry user = Optional.ofNullable(world.users.get(old.name()))
                .orElseGet(() -> world.add(new UserEntry(profile, world.now), true));
        user.profile.set(profile);
        user.removed.set(false);
        user.jobs.forEach(job -> queues.of(job).noteQuota());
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
        evictions.enforceQuota(user);
        queues.wakeAll();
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
        return new Done(1, open.isEmpty() ? List.of() : List.of("cancelled " + Wording.plural(open.size(), "job")));
    }

    private void checkNew(String name) {
        if (!NAME.matcher(name).matches()) {
            throw Refusals.badInput(
                    "a user's name is up to 64 letters, digits and . _ @ -, not " + Printable.quote(name));
        }
        UserEntry known = world.users.get(name);
        if (known != null && !known.removed.get()) {
            throw Refusals.conflict("the user " + name + " exists already");
        }
        if (known != null
                && (!known.jobs.isEmpty()
                        || jobs.ended.values().stream()
                                .anyMatch(job -> job.summary().user().equals(name))
                        || world.nodes.values().stream().anyMatch(node -> node.inviter.equals(name)))) {
            throw Refusals.conflict(
                    "the name " + name + " still owns the jobs or nodes of a removed user; choose another");
        }
    }

    private void requireAnotherAdmin(UserProfile leaving) {
        if (leaving.admin()
                && world.users.values().stream()
                                .filter(user -> user.profile.get().admin() && !user.removed.get())
                                .count()
                        < 2) {
            throw Refusals.conflict(leaving.name() + " is the only admin; make another first");
        }
    }

    private static <T extends Number> @Nullable T limit(@Nullable T asked, @Nullable T old) {
        if (asked == null) {
            return old;
        }
        return asked.longValue() < 0 ? null : asked;
    }
}
