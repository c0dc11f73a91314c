package org.dandori.agent.owner;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDateTime;
import java.util.Objects;
import org.dandori.agent.machine.LoadMeter;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Hours;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Closure;
import org.jspecify.annotations.Nullable;

/** Turns looks at the machine into a verdict: run, or yield and why. It has no clock or I/O of its own. */
public final class OwnerWatch {
    /** Someone who typed this recently is shown as being at the machine. */
    private static final double PRESENT_SECONDS = 60;

    /** The kernel moves a terminal's time of access on only every 8 seconds. */
    private static final double TERMINAL_GRAIN_SECONDS = 9;

    /** Whom the node may have to yield to. */
    public enum Owner {
        /** Someone who did not ask for the tasks. */
        PERSON,
        /** The person whose tasks they are: the default thresholds are off, and only those set otherwise apply. */
        SUBMITTER,
        /** Nobody: only hours and pauses apply. */
        NONE
    }

    /**
     * @param seconds on any steady clock
     * @param pause the pause in force, in words; or empty
     */
    public record Look(
            double seconds, LocalDateTime time, LoadMeter.Reading reading, Presence.Signs signs, String pause) {}

    private final Owner owner;
    private double load;
    private int looksOverLoad;
    private String reason = "";
    private double reasonSeen = Double.NEGATIVE_INFINITY;

    public OwnerWatch(Owner owner) {
        this.owner = owner;
    }

    public Sample judge(Look look, OwnerRules given, double bandwidth) {
        OwnerRules rules = effective(given);
        LoadMeter.Reading reading = look.reading();
        double maxLoad = requireNonNullElse(rules.maxLoad(), 0.0);
        long minFree = requireNonNullElse(rules.minFreeMemory(), 0L);
        double resumeAfter = requireNonNullElse(rules.resumeAfter(), 0.0);
        String hours = requireNonNullElse(rules.hours(), "");

        load = reading.sure() ? reading.load() : load;
        // One busy half second is a cron job or a window opening, and costs the tasks nothing.
        looksOverLoad = maxLoad > 0 && reading.load() >= maxLoad ? looksOverLoad + 1 : 0;
        boolean needsMemory = reading.freeMemory() < minFree;
        if (needsMemory || looksOverLoad >= 2) {
            reasonSeen = look.seconds();
            reason = needsMemory
                    ? Sizes.format(reading.freeMemory()) + " of memory is free, and " + Sizes.format(minFree)
                            + " is kept for the owner"
                    : "other programs use " + Numbers.format(load) + " CPUs, and the limit is "
                            + Numbers.format(maxLoad);
        } else if (maxLoad == 0 && minFree == 0) {
            reasonSeen = Double.NEGATIVE_INFINITY;
        }

        double quiet = look.seconds() - reasonSeen;
        Hours week = hours.isEmpty() ? null : Hours.parse(hours);
        boolean closed = week != null && !week.contains(look.time());
        boolean paused = !look.pause().isEmpty();
        String yielding = "";
        if (paused) {
            yielding = look.pause();
        } else if (closed) {
            yielding = "tasks run here during " + hours + " only";
        } else if (look.signs().onBattery() && requireNonNullElse(given.battery(), owner == Owner.PERSON)) {
            yielding = "it runs on its battery; tasks resume when it is plugged in";
        } else if (quiet == 0) {
            yielding = reason;
        } else if (requireNonNullElse(rules.activity(), false)
                && look.signs().idleSeconds() < Math.max(resumeAfter, TERMINAL_GRAIN_SECONDS)) {
            String desktopUser = look.signs().desktopUser();
            yielding = desktopUser.isEmpty()
                    ? "someone is at the machine; tasks resume after " + Durations.format(resumeAfter)
                            + " without input"
                    : "the desktop of " + desktopUser + " is in use; tasks resume " + Durations.format(resumeAfter)
                            + " after it is locked or calls itself idle";
        } else if (quiet < resumeAfter) {
            yielding =
                    "a moment ago " + reason + "; tasks resume in " + Durations.format(Math.ceil(resumeAfter - quiet));
        }
        boolean active = owner != Owner.NONE && look.signs().idleSeconds() < PRESENT_SECONDS;
        return new Sample(
                        load,
                        reading.freeMemory(),
                        active,
                        yielding,
                        paused || closed || needsMemory,
                        needsMemory,
                        paused,
                        bandwidth)
                .withClosure(week == null || closed ? null : closure(week, look.time()));
    }

    private static @Nullable Closure closure(Hours week, LocalDateTime time) {
        double left = week.secondsLeft(time);
        return Double.isInfinite(left) ? null : new Closure(left, left + week.secondsClosed(time));
    }

    /** Whether load or memory can make the node yield, so that they must be measured often. */
    public boolean hasThresholds(OwnerRules given) {
        OwnerRules rules = effective(given);
        return requireNonNullElse(rules.maxLoad(), 0.0) > 0 || requireNonNullElse(rules.minFreeMemory(), 0L) > 0;
    }

    private OwnerRules effective(OwnerRules rules) {
        OwnerRules usual = OwnerRules.DEFAULTS;
        return switch (owner) {
            case PERSON -> rules;
            case NONE -> new OwnerRules(0.0, 0L, false, 0.0, 0.0, rules.hours());
            case SUBMITTER ->
                new OwnerRules(
                        Objects.equals(rules.maxLoad(), usual.maxLoad()) ? null : rules.maxLoad(),
                        Objects.equals(rules.minFreeMemory(), usual.minFreeMemory()) ? null : rules.minFreeMemory(),
                        false,
                        rules.resumeAfter(),
                        rules.moveAfter(),
                        rules.hours());
        };
    }
}
