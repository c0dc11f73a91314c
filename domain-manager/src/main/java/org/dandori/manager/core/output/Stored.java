package org.dandori.manager.core.output;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.admin.TeamProfile;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.protocol.node.Upgrade;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.slurm.Conditions;
import org.dandori.internal.wire.ManagerTerm;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the store. They are kept as JSON, so they are a published format: add fields, whose absence must mean
 * what it meant before, and rename none.
 */
public final class Stored {
    private Stored() {}

    /**
     * @param nextRun no run has this number or a higher one. A restore must raise it, and {@code nextJob}, past any
     *     that the lost store may have handed out
     * @param groups rules by group; the empty name is the whole domain's
     * @param resources how many the domain has of each counted resource
     * @param fairAfter null for the default
     */
    public record DomainRow(
            long nextJob,
            long nextRun,
            double lease,
            double history,
            double maxTime,
            Map<String, OwnerRules> groups,
            Map<String, Integer> resources,
            List<TeamProfile> teams,
            @Nullable Double fairAfter) {}

    /**
     * @param backedUp a backup exists, from which a manager could be made on another machine
     * @param witnessed it has nodes elsewhere that would hardly all fall silent unless it were cut off
     * @param restored the tasks of the manager before it may still be running
     * @param handedOver the manager before it has just given the domain to it, and is known to have stopped
     * @param successor the later manager, once one is known
     */
    public record SuccessionRow(
            boolean backedUp,
            boolean witnessed,
            boolean restored,
            boolean handedOver,
            @Nullable ManagerTerm successor) {
        public static final SuccessionRow NONE = new SuccessionRow(false, false, false, false, null);

        /** @param awaitsNode whether a node must follow it before it starts a task */
        public static SuccessionRow afterRestore(boolean awaitsNode) {
            return new SuccessionRow(true, awaitsNode, true, false, null);
        }

        public SuccessionRow afterMove() {
            return new SuccessionRow(backedUp, witnessed, restored, true, null);
        }
    }

    /** @param removed kept so that a new user of the same name does not inherit the old one's jobs */
    public record UserRow(UserProfile profile, boolean removed, List<Peak> peaks, boolean disabled) {}

    /**
     * The most memory that a user's tasks of one kind were last seen to take.
     *
     * @param source the name and folder of their job
     */
    public record Peak(String kind, String source, long bytes) {}

    /**
     * @param group the admin's setting, if any
     * @param labels those that the admin added
     * @param speed the admin's setting; 0 for none
     * @param letFinish a drain leaves running tasks alone
     * @param pausedUntil 0 for no end
     * @param lastHeard up to a minute behind while its agent is connected; 0 if unknown
     * @param ownedBy a user or a team; empty for nobody
     * @param uncleared the names whose earlier holders' files it has yet to be told to delete
     */
    public record NodeRow(
            String name,
            String inviter,
            String life,
            Inventory inventory,
            Admission admission,
            boolean letFinish,
            double pausedUntil,
            @Nullable String group,
            List<String> labels,
            double speed,
            OwnerRules rules,
            double lastHeard,
            String ownedBy,
            List<String> uncleared,
            String build,
            @Nullable Upgrade upgrade) {}

    /**
     * @param hour whole hours since 1970
     * @param written a time up to which all of the user's use had been counted, when it last changed
     * @param owners null if they took nothing back
     */
    public record UsageRow(
            String user,
            long hour,
            double cpuSeconds,
            double weightedSeconds,
            double gpuSeconds,
            long attempts,
            double written,
            @Nullable OwnerTime owners) {
        public static UsageRow of(String user, long hour, Use use, double written) {
            return new UsageRow(
                    user,
                    hour,
                    use.cpuSeconds(),
                    use.weightedSeconds(),
                    use.gpuSeconds(),
                    use.attempts(),
                    written,
                    use.owners().equals(OwnerTime.NONE) ? null : use.owners());
        }

        public Use use() {
            return new Use(cpuSeconds, weightedSeconds, gpuSeconds, attempts, ownerTime());
        }

        public UsageRow withUser(String other) {
            return of(other, hour, use(), written);
        }

        public OwnerTime ownerTime() {
            return Objects.requireNonNullElse(owners, OwnerTime.NONE);
        }
    }

    /**
     * Where an amount of use is counted.
     *
     * @param team the user's at the time; empty for none
     * @param job empty for the time that a node's owner had it
     */
    public record UseKey(long hour, String user, String team, String node, String job, String jobName) {}

    /**
     * @param summary its counts are exact only once the job has ended
     * @param cancelled every task that its row does not show as ended is cancelled
     * @param suspended the user has suspended the whole job
     * @param blocked it waits for other jobs
     * @param reread its folder may have changed since its submitter read it
     * @param retained it has ended, but is read back whole, as other jobs may need to know of its files
     * @param failures those that count against its limit
     */
    public record JobRow(
            String key,
            JobSummary summary,
            String scheduler,
            boolean cancelled,
            @WireName("held") boolean suspended,
            @WireName("waiting") boolean blocked,
            boolean reread,
            boolean retained,
            int failures,
            @Nullable SlurmRow slurm) {
        public JobRow withUser(String other) {
            return new JobRow(
                    key,
                    summary.withUser(other),
                    scheduler,
                    cancelled,
                    suspended,
                    blocked,
                    reread,
                    retained,
                    failures,
                    slurm);
        }

        /** Whether its tasks are left in the store until someone asks for them. */
        public boolean isArchived() {
            return summary.ended() > 0 && !retained;
        }
    }

    /**
     * @param attempts those that have ended
     * @param live those that have not
     * @param failures its own, which count against {@code retries}
     * @param losses attempts that went down with their node
     * @param suspended the user has suspended it
     * @param parked it was taken off its node and waits for room
     * @param parent the task that added it at run time
     * @param limits those that replace the table's
     */
    public record TaskRow(
            int index,
            State state,
            int attemptCount,
            List<Attempt> attempts,
            List<LiveRow> live,
            int failures,
            int losses,
            boolean reused,
            String reason,
            @WireName("held") boolean suspended,
            boolean parked,
            @Nullable SavedState saved,
            String parent,
            @Nullable Batch batch,
            FromScheduler.@Nullable Planned planned,
            JobRequest.@Nullable Revision revision,
            @Nullable TaskLimits limits,
            @Nullable Making made,
            @Nullable ElementRow slurm) {}

    /**
     * Tasks that were added together; kept with the first of them.
     *
     * @param attempt the parent's last attempt that asked for them, and {@code nonce} its request
     */
    public record Batch(String fingerprint, int size, int attempt, String nonce) {}

    /**
     * @param runs those that have not ended
     * @param stop what it was told to stop for; null if it was not
     * @param ending the ending that will count, from a rank that has already ended
     * @param forFairness that is why it is frozen
     */
    public record LiveRow(
            Attempt attempt,
            List<RunRow> runs,
            boolean frozen,
            @WireName("joining") boolean awaiting,
            @Nullable StopReason stop,
            @WireName("verdict") @Nullable Ending ending,
            int slot,
            boolean forFairness) {}

    /**
     * What has become of a job that was submitted in Slurm's terms.
     *
     * @param listing once it has ended; without elements if it has many
     * @param unsuccessful the indexes of its array that did not succeed, once it has ended
     */
    public record SlurmRow(Conditions conditions, @Nullable SlurmListing listing, String unsuccessful) {}

    /** @param steps the latest of its last attempt that had any */
    public record ElementRow(boolean held, List<SlurmListing.Step> steps) {
        public static final ElementRow PLAIN = new ElementRow(false, List.of());

        public ElementRow withHeld(boolean value) {
            return new ElementRow(value, steps);
        }
    }

    /** @param after the run that it is queued behind */
    public record RunRow(long run, String node, int rank, int cpus, List<Integer> gpus, long after) {}
}
