package org.dandori.manager.core;

import java.util.List;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;

/** A scheduler's claim that has not been granted yet. */
final class StandingClaim {
    final TaskEntry task;
    final Claim.Purpose purpose;
    final Target target;
    final double position;
    final List<TaskEntry> behind;

    /** How many of {@code behind} have yet to start. */
    int unstarted;

    StandingClaim(TaskEntry task, Claim.Purpose purpose, Target target, double position, List<TaskEntry> behind) {
        this.task = task;
        this.purpose = purpose;
        this.target = target;
        this.position = position;
        this.behind = behind;
    }
}
