package org.dandori.manager.core.placement;

import java.util.List;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;

/** A scheduler's claim that has not been granted yet. */
public final class StandingClaim {
    public final TaskEntry task;
    public final Claim.Purpose purpose;
    public final Target target;
    final double position;
    public final List<TaskEntry> behind;

    /** How many of {@code behind} have yet to start. */
    int unstarted;

    /** The model of GPU that the task should wait for, where a node has it; empty for any. */
    public String gpuModel = "";

    public StandingClaim(
            TaskEntry task, Claim.Purpose purpose, Target target, double position, List<TaskEntry> behind) {
        this.task = task;
        this.purpose = purpose;
        this.target = target;
        this.position = position;
        this.behind = behind;
    }
}
