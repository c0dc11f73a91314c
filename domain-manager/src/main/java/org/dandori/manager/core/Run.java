package org.dandori.manager.core;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rank of an attempt, on its node. */
final class Run {
    final long number;
    final LiveAttempt attempt;
    final NodeEntry node;
    final int rank;
    final Amount amount;
    final List<Integer> gpus;

    /** The node's speed when it started, so that what is charged for it is also what is given back. */
    final double speed;

    /** The run whose room it will take over; null once it has room of its own. */
    @Nullable
    Run predecessor;

    @Nullable
    Run successor;

    /** When its agent is to be asked whether it took the start up; never, once that is done or for a restored run. */
    double startDeadline = Double.POSITIVE_INFINITY;

    boolean probed;
    boolean recalled;
    boolean ended;

    /** What it is counted as holding. */
    Amount charged = Amount.NONE;

    Run(long number, LiveAttempt attempt, NodeEntry node, int rank, int cpus, List<Integer> gpus) {
        this.number = number;
        this.attempt = attempt;
        this.node = node;
        this.rank = rank;
        this.gpus = gpus;
        amount = new Amount(cpus, attempt.task.spec.memory(), gpus.size());
        speed = node.speed();
    }

    /** What it should be counted as holding. A successor may start at any moment, so its CPUs are not lent. */
    Amount due() {
        if (ended || predecessor != null) {
            return Amount.NONE;
        }
        return (attempt.frozen || attempt.joining) && successor == null ? amount.withCpus(0) : amount;
    }

    UserEntry user() {
        return attempt.job.user;
    }
}
