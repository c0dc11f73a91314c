package org.dandori.manager.core.placement;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Keeps count of what each user has used, by the hour, for the record. */
public final class Shares {

    private static final double HOUR = 3600;
    private static final double SAVE_EVERY = 30;
    /** The end of a shorter attempt is not worth a second row in its commit. */
    private static final double SAVED_AT_ONCE = 1;

    private final World world;
    private final Map<UserEntry, Set<Long>> unsaved = new LinkedHashMap<>();

    private final Runnable saveSoon;

    public Shares(World world, Hooks hooks) {
        this.world = world;
        saveSoon = world.delayed(SAVE_EVERY, this::saveRegularly);
        hooks.attemptEnding.listen(this::attemptEnded);
        hooks.workLost.listen(this::workLost);
        hooks.jobEnded.listen(job -> save());
    }

    void charge(UserEntry user, Amount more, double speed) {
        accrue(user);
        user.inUse = user.inUse.plus(more);
        user.weightedCpus = user.inUse.cpus() == 0 ? 0 : user.weightedCpus + more.cpus() * speed;
        saveSoon.run();
    }

    private void attemptEnded(TaskEvent.AttemptEnded event) {
        if (event.ending().kind() == Ending.Kind.RECALLED) {
            return;
        }
        UserEntry user = event.attempt().job.user;
        double seconds = event.ending().seconds();

        accrue(user);
        record(user, (long) (world.now / HOUR), 0, 1);
        if (seconds >= SAVED_AT_ONCE) {
            save();
        }
    }

    /** The node's owner has had it for so many more seconds. */
    public void yielded(NodeEntry node, double seconds) {
        UserEntry inviter = world.users.get(node.inviter);
        if (inviter != null) {
            takenBack(inviter, new OwnerTime(node.inventory().cpus() * seconds, 0, 0));
        }
        for (LiveRun run : node.runs) {
            if (run.attempt.frozen()) {
                double frozen = Math.min(seconds, world.now - run.attempt.frozenSince());
                takenBack(run.user(), new OwnerTime(0, run.amount.cpus() * frozen, 0));
            }
        }
    }

    private void takenBack(UserEntry user, OwnerTime more) {
        accrue(user);
        Stored.UsageRow old = rowOf(user, (long) (world.now / HOUR));
        put(
                user,
                new Stored.UsageRow(
                        old.user(),
                        old.hour(),
                        old.cpuSeconds(),
                        old.weightedSeconds(),
                        old.gpuSeconds(),
                        old.attempts(),
                        world.now,
                        old.ownerTime().plus(more)));
    }

    /** Counts what the runs that outlived the last manager have used since it last saved, until their lease ran out. */
    public void recover() {
        Map<UserEntry, Double> counted = new HashMap<>();
        for (LiveRun run : world.runs.values()) {
            double written = counted.computeIfAbsent(
                    run.user(),
                    user -> user.usage.isEmpty()
                            ? 0
                            : user.usage.lastEntry().getValue().written());
            double from = Math.max(written, run.attempt.start);
            double seconds = Math.max(0, Math.min(world.now - from, SAVE_EVERY + world.lease.get()));
            add(run.user(), (long) (world.now / HOUR), run.charged, run.charged.cpus() * run.speed, seconds, 0);
        }
    }

    public void accrue(UserEntry user) {
        double seconds = world.now - user.accruedAt;
        if (seconds <= 0) {
            return;
        }
        if (isActive(user)) {
            for (long hour = (long) (user.accruedAt / HOUR); hour * HOUR < world.now; hour++) {
                record(user, hour, Math.min(world.now, (hour + 1) * HOUR) - Math.max(user.accruedAt, hour * HOUR), 0);
            }
        }
        user.accruedAt = world.now;
    }

    public void save() {
        unsaved.forEach((user, hours) -> hours.forEach(
                hour -> world.out.add(new Change.PutUsage(Objects.requireNonNull(user.usage.get(hour))))));
        unsaved.clear();
    }

    /** While anything is in use, so that a crash leaves only a short time unaccounted for. */
    private void saveRegularly() {
        world.users.values().stream().filter(Shares::isActive).forEach(this::accrue);
        save();
        if (world.users.values().stream().anyMatch(Shares::isActive)) {
            saveSoon.run();
        }
    }

    private void workLost(Hooks.WorkLost lost) {
        if (lost.cpuSeconds() > 0
                && lost.attempt().placements.stream()
                        .map(place -> world.nodes.get(place.node()))
                        .anyMatch(node -> node != null && node.up() && node.yielding())) {
            takenBack(lost.attempt().job.user, new OwnerTime(0, 0, lost.cpuSeconds()));
        }
    }

    private static boolean isActive(UserEntry user) {
        return user.inUse.cpus() > 0 || user.inUse.gpus() > 0;
    }

    private void record(UserEntry user, long hour, double seconds, int attempts) {
        add(user, hour, user.inUse, user.weightedCpus, seconds, attempts);
    }

    private void add(UserEntry user, long hour, Amount used, double weightedCpus, double seconds, int attempts) {
        Stored.UsageRow old = rowOf(user, hour);
        put(
                user,
                new Stored.UsageRow(
                        user.name(),
                        hour,
                        old.cpuSeconds() + used.cpus() * seconds,
                        old.weightedSeconds() + weightedCpus * seconds,
                        old.gpuSeconds() + used.gpus() * seconds,
                        old.attempts() + attempts,
                        world.now,
                        old.owners()));
    }

    private static Stored.UsageRow rowOf(UserEntry user, long hour) {
        return user.usage.getOrDefault(hour, new Stored.UsageRow(user.name(), hour, 0, 0, 0, 0, 0, null));
    }

    private void put(UserEntry user, Stored.UsageRow row) {
        user.usage.put(row.hour(), row);
        saveSoon.run();
        unsaved.computeIfAbsent(user, key -> new TreeSet<>()).add(row.hour());
    }
}
