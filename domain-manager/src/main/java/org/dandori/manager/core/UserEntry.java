package org.dandori.manager.core;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.UserProfile;

/** One user: their limits, what they hold and what they have used. */
final class UserEntry {
    UserProfile profile;
    boolean removed;

    /** Their unfinished jobs; the first has the next turn. */
    final ArrayDeque<JobEntry> jobs = new ArrayDeque<>();

    final Set<LiveAttempt> frozen = new LinkedHashSet<>();

    /** Attempts whose children have finished, and that wait to get their CPUs back. */
    final Set<LiveAttempt> rejoining = new LinkedHashSet<>();

    Amount held = Amount.NONE;

    /** What is being cleared for them by preemption. */
    Amount promised = Amount.NONE;

    /** The CPUs that they hold, each times its node's speed. */
    double weightedCpus;

    /** Weighted seconds of use, fading with time. */
    double recent;

    double accruedAt;

    /** The CPUs that their tokens in rings ask for. */
    int ticketCpus;

    /** Their place in the present round of grants; smaller goes first. */
    double turn;

    final NavigableMap<Long, Stored.UsageRow> usage = new TreeMap<>();

    UserEntry(UserProfile profile, double now) {
        this.profile = profile;
        accruedAt = now;
    }

    String name() {
        return profile.name();
    }

    int priority() {
        return profile.priority();
    }

    /** Whether work of theirs that is already on a node waits for its CPUs. */
    boolean hasInterrupted() {
        return !frozen.isEmpty() || !rejoining.isEmpty();
    }

    Amount quota() {
        return new Amount(
                Objects.requireNonNullElse(profile.maxCpus(), Integer.MAX_VALUE),
                Objects.requireNonNullElse(profile.maxMemory(), Long.MAX_VALUE),
                Objects.requireNonNullElse(profile.maxGpus(), Integer.MAX_VALUE));
    }

    boolean hasQuota() {
        return profile.maxCpus() != null || profile.maxMemory() != null || profile.maxGpus() != null;
    }

    Amount quotaLeft() {
        return quota().minus(held);
    }
}
