package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** What admins do to users, and what users learn of each other. */
final class UserAdmin {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}._@-]{0,63}");

    private final World world;

    UserAdmin(World world) {
        this.world = world;
    }

    Done set(DomainRequest.SetUser set) {
        if (set.create()) {
            checkNew(set.name());
        }
        UserProfile old = set.create() ? UserProfile.plain(set.name(), false) : world.user(set.name()).profile;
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
        UserEntry user = world.users.computeIfAbsent(old.name(), name -> new UserEntry(profile, world.now));
        user.profile = profile;
        user.removed = false;
        user.jobs.forEach(job -> job.noteQuota(world.now));
        world.outbox.save(user);
        if (profile.priority() != old.priority()) {
            user.jobs.forEach(job -> world.holds.releaseAll(job.holds.stream()
                    .filter(hold -> hold.kind != Hold.Kind.MOVE)
                    .toList()));
            world.schedulers.resendNodes();
        }
        if (!profile.account().equals(old.account())) {
            for (JobEntry job : List.copyOf(user.jobs)) {
                world.nodes.values().forEach(node -> node.contexts.remove(job));
                job.bars.clear();
                world.schedulers.withdraw(job);
                world.schedulers.offer(job);
            }
        }
        world.evictions.enforceQuota(user);
        world.room.wakeAll();
        return Done.of(1);
    }

    Done remove(String name, JobControl control) {
        UserEntry user = world.user(name);
        requireAnotherAdmin(user.profile);
        List<JobEntry> jobs = List.copyOf(user.jobs);
        jobs.forEach(job -> control.cancel(job, ""));
        user.removed = true;
        world.outbox.save(user);
        world.schedulers.dismiss(user);
        world.outbox.add(new Effect.UserRemoved(name));
        return new Done(1, jobs.isEmpty() ? List.of() : List.of("cancelled " + Amount.plural(jobs.size(), "job")));
    }

    DomainRequest.Users list() {
        List<UserEntry> users =
                world.users.values().stream().filter(user -> !user.removed).toList();
        users.forEach(world.shares::accrue);
        double total = users.stream().mapToDouble(user -> user.recent).sum();
        return new DomainRequest.Users(users.stream()
                .map(user -> new DomainRequest.UserStatus(
                        user.profile,
                        user.held.cpus(),
                        user.held.memory(),
                        user.held.gpus(),
                        user.jobs.stream()
                                .mapToInt(job -> job.count(State.RUNNING))
                                .sum(),
                        user.jobs.stream()
                                .mapToInt(job -> job.count(State.WAITING))
                                .sum(),
                        user.jobs.stream()
                                .mapToInt(job -> job.count(State.SUSPENDED))
                                .sum(),
                        total > 1e-3 ? user.recent / total : 0))
                .toList());
    }

    DomainRequest.Usage usage(UserEntry asker, DomainRequest.GetUsage request) {
        double seconds = request.seconds();
        Map<Long, DomainRequest.HourUsage> byHour = new TreeMap<>();
        long firstHour = seconds > 0 ? (long) ((world.now - seconds) / 3600) : Long.MIN_VALUE;
        List<DomainRequest.UserUsage> all = new ArrayList<>();
        for (UserEntry user : asker.profile.admin() ? world.users.values() : List.of(asker)) {
            world.shares.accrue(user);
            Collection<Stored.UsageRow> hours = user.usage.tailMap(firstHour).values();
            if (!user.removed || !hours.isEmpty()) {
                all.add(new DomainRequest.UserUsage(
                        user.name(),
                        hours.stream().mapToDouble(Stored.UsageRow::cpuSeconds).sum(),
                        hours.stream()
                                .mapToDouble(Stored.UsageRow::weightedSeconds)
                                .sum(),
                        hours.stream().mapToDouble(Stored.UsageRow::gpuSeconds).sum(),
                        hours.stream().mapToLong(Stored.UsageRow::attempts).sum(),
                        hours.stream().map(Stored.UsageRow::ownerTime).reduce(OwnerTime.NONE, OwnerTime::plus)));
            }
            if (request.hourly()) {
                hours.forEach(row -> byHour.merge(
                        row.hour(),
                        new DomainRequest.HourUsage(
                                row.hour() * 3600.0,
                                row.cpuSeconds(),
                                row.gpuSeconds(),
                                row.ownerTime().yielded()),
                        DomainRequest.HourUsage::plus));
            }
        }
        return new DomainRequest.Usage(all, List.copyOf(byHour.values()), world.now);
    }

    private void checkNew(String name) {
        if (!NAME.matcher(name).matches()) {
            throw Refusals.badInput(
                    "a user's name is up to 64 letters, digits and . _ @ -, not " + Printable.quote(name));
        }
        UserEntry known = world.users.get(name);
        if (known != null && !known.removed) {
            throw Refusals.conflict("the user " + name + " exists already");
        }
        if (known != null
                && (!known.jobs.isEmpty()
                        || world.jobs.ended.values().stream()
                                .anyMatch(job -> job.summary().user().equals(name))
                        || world.nodes.values().stream().anyMatch(node -> node.inviter.equals(name)))) {
            throw Refusals.conflict(
                    "the name " + name + " still owns the jobs or nodes of a removed user; choose another");
        }
    }

    private void requireAnotherAdmin(UserProfile leaving) {
        if (leaving.admin()
                && world.users.values().stream()
                                .filter(user -> user.profile.admin() && !user.removed)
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
