package org.dandori.manager.core.placement;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/**
 * Keeps count of what is used, by the hour, for the record. Each amount goes into its user's row and into the one for
 * its job and node, and both are saved together, so that every report adds up to the same.
 */
public final class Shares {
    private static final double HOUR = 3600;
    private static final double SAVE_EVERY = 30;

    /** The end of a shorter attempt is not worth more rows in its commit. */
    private static final double SAVED_AT_ONCE = 1;

    private static final Use ONE_ATTEMPT = new Use(0, 0, 0, 1, OwnerTime.NONE);

    private final World world;
    private final Map<UserEntry, Set<Long>> unsavedHours = new LinkedHashMap<>();
    private final Map<Stored.UseKey, Use> unsavedUse = new LinkedHashMap<>();
    private boolean saveDue;

    /** When the use of every run was last counted. */
    private double allCounted;

    public Shares(World world, Hooks hooks) {
        this.world = world;
        allCounted = world.now;
        hooks.attemptEnding.listen(this::attemptEnded);
        hooks.workLost.listen(this::workLost);
        hooks.jobEnded.listen(job -> save());
    }

    /** Comes before the run is charged with so much more. */
    void charge(LiveRun run, Amount more) {
        count(run);
        run.user().inUse = run.user().inUse.plus(more);
        saveSoon();
    }

    private void attemptEnded(TaskEvent.AttemptEnded event) {
        if (event.ending().kind() == Ending.Kind.RECALLED) {
            return;
        }
        LiveAttempt attempt = event.attempt();
        attempt.runs.forEach(this::count);
        addNow(attempt.job.user, attempt.job, attempt.placements.get(0).node(), ONE_ATTEMPT);
        if (event.ending().seconds() >= SAVED_AT_ONCE) {
            save();
        }
    }

    /** The node's owner has had it for so many more seconds. */
    public void yielded(NodeEntry node, double seconds) {
        UserEntry inviter = world.users.get(node.inviter);
        if (inviter != null) {
            addNow(
                    inviter,
                    null,
                    node.name,
                    Use.takenBack(new OwnerTime(node.inventory().cpus() * seconds, 0, 0)));
        }
        for (LiveRun run : node.runs) {
            if (run.attempt.frozen()) {
                double frozen = run.amount.cpus() * Math.min(seconds, world.now - run.attempt.frozenSince());
                addNow(run.user(), run.attempt.job, node.name, Use.takenBack(new OwnerTime(0, frozen, 0)));
            }
        }
    }

    private void workLost(Hooks.WorkLost lost) {
        JobEntry job = lost.attempt().job;
        for (Attempt.Placement place : lost.attempt().placements) {
            NodeEntry node = world.nodes.get(place.node());
            if (lost.cpuSeconds() > 0 && node != null && node.up() && node.yielding()) {
                addNow(job.user, job, node.name, Use.takenBack(new OwnerTime(0, 0, lost.cpuSeconds())));
                return;
            }
        }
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
            count(run, from, Math.min(world.now, from + SAVE_EVERY + world.lease.get()));
        }
    }

    /** Brings the count up to now. */
    public void countAll() {
        allCounted = world.now;
        world.runs.values().forEach(this::count);
    }

    private void count(LiveRun run) {
        count(run, run.countedAt, world.now);
        run.countedAt = world.now;
    }

    private void count(LiveRun run, double from, double to) {
        Amount held = run.charged;
        if (from >= to || (held.cpus() == 0 && held.gpus() == 0)) {
            return;
        }
        for (long hour = (long) (from / HOUR); hour * HOUR < to; hour++) {
            double seconds = Math.min(to, (hour + 1) * HOUR) - Math.max(from, hour * HOUR);
            double cpu = held.cpus() * seconds;
            add(
                    hour,
                    run.user(),
                    run.attempt.job,
                    run.node.name,
                    new Use(cpu, cpu * run.speed, held.gpus() * seconds, 0, OwnerTime.NONE));
        }
    }

    private void addNow(UserEntry user, @Nullable JobEntry job, String node, Use more) {
        add((long) (world.now / HOUR), user, job, node, more);
    }

    private void add(long hour, UserEntry user, @Nullable JobEntry job, String node, Use more) {
        Stored.UsageRow old = user.usage.get(hour);
        user.usage.put(
                hour,
                Stored.UsageRow.of(
                        user.name(), hour, old == null ? more : old.use().plus(more), allCounted));
        unsavedHours.computeIfAbsent(user, key -> new TreeSet<>()).add(hour);
        unsavedUse.merge(
                new Stored.UseKey(
                        hour,
                        user.name(),
                        user.profile.get().team(),
                        node,
                        job == null ? "" : job.id,
                        job == null ? "" : job.spec.name()),
                more,
                Use::plus);
        saveSoon();
    }

    /** Puts what has been counted into the next commit. */
    public void save() {
        unsavedHours.forEach((user, hours) -> hours.forEach(
                hour -> world.out.add(new Change.PutUsage(Objects.requireNonNull(user.usage.get(hour))))));
        unsavedUse.forEach((key, use) -> world.out.add(new Change.AddUse(key, use)));
        unsavedHours.clear();
        unsavedUse.clear();
    }

    /** While anything is in use, so that a crash leaves only a short time unaccounted for. */
    private void saveSoon() {
        if (!saveDue) {
            saveDue = true;
            // A simulation that can trust its connections has no crashes either, and these would be much of its work.
            world.after(world.trustsConnections ? HOUR : SAVE_EVERY, () -> {
                saveDue = false;
                countAll();
                save();
            });
        }
    }
}
