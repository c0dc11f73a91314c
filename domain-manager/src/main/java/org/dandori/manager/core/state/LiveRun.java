package org.dandori.manager.core.state;

import java.util.List;
import org.dandori.manager.core.output.Stored;
import org.jspecify.annotations.Nullable;

/** One rank of an attempt, on its node. */
public final class LiveRun {
    public final long number;
    public final LiveAttempt attempt;
    public final NodeEntry node;
    public final int rank;
    public final Amount amount;
    public final List<Integer> gpus;

    /** The node's speed when it started, so that what is charged for it is also what is given back. */
    public final double speed;

    /** The run whose room it will take over; null once it has room of its own. */
    public @Nullable LiveRun predecessor;

    public @Nullable LiveRun successor;

    /** When its agent is to be asked whether it took the start up; never, once that is done or for a restored run. */
    public double startDeadline = Double.POSITIVE_INFINITY;

    public boolean probed;
    public boolean recalled;
    public boolean ended;

    /** What it is counted as using. */
    public Amount charged = Amount.NONE;

    /** Up to when that use is in the record. */
    public double countedAt;

    private long measuredMemory;
    private long likelyGrowth;

    public LiveRun(long number, LiveAttempt attempt, NodeEntry node, int rank, int cpus, List<Integer> gpus) {
        this.number = number;
        this.attempt = attempt;
        this.node = node;
        this.rank = rank;
        this.gpus = gpus;
        amount = new Amount(
                cpus,
                attempt.task.like().memory(),
                Amount.of(attempt.task.spec()).gpus());
        speed = node.speed();
    }

    /** What it should be counted as using. A successor may start at any moment, so its CPUs are not lent. */
    public Amount due() {
        if (ended || predecessor != null) {
            return Amount.NONE;
        }
        return (attempt.frozen() || attempt.awaiting.get()) && successor == null ? amount.withCpus(0) : amount;
    }

    /** What its agent last saw it take, if it asked for no memory. */
    public long measuredMemory() {
        return measuredMemory;
    }

    /** Counts what it takes, and what more it is likely to take, towards its user's quota. */
    public void countMemory(long measured, long likely) {
        long growth = Math.max(0, likely - measured);
        user().measuredMemory += measured - measuredMemory;
        user().likelyGrowth += growth - likelyGrowth;
        measuredMemory = measured;
        likelyGrowth = growth;
    }

    public UserEntry user() {
        return attempt.job.user;
    }

    /** Getting room of its own needs no write: a stored predecessor that is gone means "not queued". */
    public void queueBehind(@Nullable LiveRun other) {
        predecessor = other;
        if (other != null) {
            other.successor = this;
            attempt.task.mark();
        }
    }

    public void end() {
        ended = true;
        attempt.runs.remove(this);
        node.runs.remove(this);
        attempt.task.mark();
    }

    /** What comes free when the orders that have already been given for it are carried out. */
    public Amount departing() {
        if (attempt.stop() != null || attempt.mustVacate) {
            return charged;
        }
        return attempt.asked || attempt.frozen() ? Amount.ofCpus(charged.cpus()) : Amount.NONE;
    }

    public Stored.RunRow toRow() {
        return new Stored.RunRow(
                number, node.name, rank, amount.cpus(), gpus, predecessor == null ? 0 : predecessor.number);
    }
}
