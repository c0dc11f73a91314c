package org.dandori.internal.protocol.claims;

import java.util.List;
import java.util.Map;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/** What a user scheduler tells the manager: the claims protocol. */
public sealed interface FromScheduler {
    /**
     * First on every connection. It leases the user's jobs that name this scheduler, from any earlier holder.
     *
     * @param takesPacked the tasks of a sweep may be sent packed
     */
    record Attach(String name, boolean takesPacked) implements FromScheduler {
        public Attach(String name) {
            this(name, false);
        }
    }

    /** The scheduler has sent its plans for this view and wants the next. No plan by then means "none". */
    record Seen(long version) implements FromScheduler {}

    /**
     * Changes a job's claims as a whole or not at all. A claim that events have overtaken is dropped; an unknown task,
     * a claim that can never be granted or a cycle refuses the plan.
     *
     * @param replace first drop every earlier claim
     * @param withdrawn tasks whose claims are dropped
     * @param rest from now on, a task without a claim goes to any node in table order; each plan says it anew
     * @param more the plan goes on in the next message for this job; the last part's flags count
     */
    record Plan(String job, boolean replace, List<Wish> claims, List<String> withdrawn, boolean rest, boolean more)
            implements FromScheduler {}

    /**
     * A {@link Claim} as it travels. With no nodes, group or ring, any node will do.
     *
     * @param purpose null means start
     */
    record Wish(
            String task,
            Claim.@Nullable Purpose purpose,
            List<String> nodes,
            String group,
            double position,
            List<String> behind,
            Target.@Nullable Ring ring,
            String gpuModel) {
        public static Wish of(Claim claim) {
            return new Wish(
                    claim.task(),
                    claim.purpose() == Claim.Purpose.START ? null : claim.purpose(),
                    claim.target() instanceof Target.Nodes nodes ? nodes.names() : List.of(),
                    claim.target() instanceof Target.Group group ? group.name() : "",
                    claim.position(),
                    claim.behind(),
                    claim.target() instanceof Target.Ring ring ? ring : null,
                    claim.gpuModel());
        }

        public Claim toClaim() {
            Target target =
                    !nodes.isEmpty() ? new Target.Nodes(nodes) : group.isEmpty() ? Target.ANY : new Target.Group(group);
            return new Claim(
                    task,
                    purpose == null ? Claim.Purpose.START : purpose,
                    ring != null ? ring : target,
                    position,
                    behind,
                    gpuModel);
        }
    }

    /** Asks for copies of files on nodes, ahead of need; one that does not exist yet is copied once it is made. */
    record Replicate(String job, List<Decision.Replica> replicas) implements FromScheduler {}

    /** Which policy is at work, and what went wrong with the one asked for, if anything. Stored with the job. */
    record PolicyReport(String job, String policyUsed, String problem) implements FromScheduler {}

    /**
     * What the scheduler expects, for progress lines and charts, on the manager's clock as views give it.
     *
     * @param tasks those whose plan has changed; may be empty
     */
    record Prediction(String job, double finish, List<Planned> tasks) implements FromScheduler {}

    /**
     * How long waiting tasks take, so that the manager can keep them off nodes that would close first. Only for a
     * manager that has named a node's closure.
     *
     * @param seconds by task, at speed 1; 0 takes back what was said
     */
    record Lengths(String job, Map<String, Double> seconds) implements FromScheduler {}

    /** One task's place in a plan. */
    record Planned(String task, String node, double start, double finish) {}
}
