package org.dandori.manager.core;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Keeps count of what each user has used, recently for fairness and by the hour for the record. */
final class Shares {
    /** A GPU counts as this many CPUs of speed 1. */
    private static final double GPU_WEIGHT = 4;

    private static final double HOUR = 3600;
    private static final double SAVE_EVERY = 30;

    private final World world;
    private final Map<UserEntry, Set<Long>> unsaved = new LinkedHashMap<>();

    /**
     * How long a grant typically lasts. A user's turn counts what they hold for that long ahead, and use fades over
     * ten times as long: so shares even out within a few tasks, whether those take a second or an hour.
     */
    private double horizon = 1;

    Shares(World world) {
        this.world = world;
    }

    void charge(UserEntry user, Amount more, double speed) {
        accrue(user);
        user.held = user.held.plus(more);
        user.weightedCpus = user.held.cpus() == 0 ? 0 : user.weightedCpus + more.cpus() * speed;
    }

    void attemptEnded(UserEntry user, double seconds) {
        horizon += (Math.min(600, Math.max(1, seconds)) - horizon) / 20;
        record(user, (long) (world.now / HOUR), 0, 1);
    }

    /** Smaller is served first. */
    double standing(UserEntry user) {
        return standingWith(user, 0);
    }

    /** As if the user held so many more CPUs. */
    double standingWith(UserEntry user, int cpus) {
        accrue(user);
        return user.recent + (rate(user) + cpus) * horizon;
    }

    void accrue(UserEntry user) {
        double seconds = world.now - user.accruedAt;
        if (seconds <= 0) {
            return;
        }
        double memory = Math.max(20, 14 * horizon);
        double kept = Math.exp(-seconds / memory);
        user.recent = user.recent * kept + rate(user) * memory * (1 - kept);
        if (user.held.cpus() > 0 || user.held.gpus() > 0) {
            for (long hour = (long) (user.accruedAt / HOUR); hour * HOUR < world.now; hour++) {
                record(user, hour, Math.min(world.now, (hour + 1) * HOUR) - Math.max(user.accruedAt, hour * HOUR), 0);
            }
        }
        user.accruedAt = world.now;
    }

    void save() {
        unsaved.forEach((user, hours) -> hours.forEach(
                hour -> world.outbox.add(new Change.PutUsage(Objects.requireNonNull(user.usage.get(hour))))));
        unsaved.clear();
    }

    private static double rate(UserEntry user) {
        return user.weightedCpus + GPU_WEIGHT * user.held.gpus();
    }

    private void record(UserEntry user, long hour, double seconds, int attempts) {
        Stored.UsageRow old = user.usage.getOrDefault(hour, new Stored.UsageRow(user.name(), hour, 0, 0, 0, 0));
        user.usage.put(
                hour,
                new Stored.UsageRow(
                        user.name(),
                        hour,
                        old.cpuSeconds() + user.held.cpus() * seconds,
                        old.weightedSeconds() + user.weightedCpus * seconds,
                        old.gpuSeconds() + user.held.gpus() * seconds,
                        old.attempts() + attempts));
        if (unsaved.isEmpty()) {
            world.after(SAVE_EVERY, this::save);
        }
        unsaved.computeIfAbsent(user, key -> new TreeSet<>()).add(hour);
    }
}
