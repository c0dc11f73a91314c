package org.dandori.internal.protocol.agent;

import java.util.List;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.slurm.Recipients;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What the manager tells an agent. Each may arrive twice, and one for an unknown run is ignored. */
public sealed interface ToAgent {
    /** An order about files. */
    record AboutFiles(FileOrder order) implements ToAgent {}

    /**
     * Ends the comparison of lists: any {@link Stop} for a stale run has come before it, so the rest may thaw. It
     * renews the lease from when {@link FromAgent.Register} was sent.
     *
     * @param inviter the only user whose tasks an {@link Accept#INVITER} node runs
     * @param rules with nothing left to inherit
     * @param soleCopies null from a manager that does not say
     */
    record Registered(
            String name,
            String inviter,
            double lease,
            double heartbeat,
            OwnerRules rules,
            @Nullable SoleCopies soleCopies)
            implements ToAgent {}

    /** The unfinished jobs that a node works on or keeps files for. What it kept for any other job can go. */
    record SoleCopies(List<OfJob> jobs) {
        /** @param files those that it made and must not evict, as the manager has no copy */
        public record OfJob(FileOrder.Owner owner, List<FileEntry> files) {}
    }

    /** Renews the lease from when that heartbeat was sent. */
    record Renew(long serial) implements ToAgent {}

    /** The settings have changed. */
    record Configure(double lease, double heartbeat, OwnerRules rules) implements ToAgent {}

    /** Comes once on each connection before the job's first {@link Start}, and again after {@link ForgetJob}. */
    record JobContext(String job, String user, String account, JobSpec spec) implements ToAgent {}

    /** The job has ended. Its logs stay. */
    record ForgetJob(String job) implements ToAgent {}

    /**
     * Runs a task. A repeat for a run that the agent holds, or has ended, is ignored.
     *
     * @param cpus what it may use: the task's own figure, or the whole node's if it is exclusive
     * @param gpus the devices that are its own, as places from 0 in the node's list
     * @param after a run whose room it takes over: it is queued until that one has ended, and recalled if that one is.
     *     0, or a run that the agent no longer holds, means now
     * @param peers every rank's place; empty for a task of one rank
     * @param saved the state to resume from
     * @param inputs the known files among its inputs and program
     * @param files null for a task without files, and from a manager of the first release
     */
    record Start(
            long run,
            String job,
            Task task,
            int attempt,
            int cpus,
            List<Integer> gpus,
            long after,
            int rank,
            List<Peer> peers,
            @Nullable SavedState saved,
            List<FileEntry> inputs,
            @Nullable FilePlan files)
            implements ToAgent {
        /**
         * Asks whether the agent holds a run, in a way that every release understands. As a start of no job, it is
         * ignored if the run is known, and otherwise ends at once as {@link Ending.Kind#LOST}. It is queued behind
         * itself, so that a ring counts no room for it.
         */
        public static Start probe(long run) {
            Task nothing = Task.builder("probe", new Command.Shell(":")).build();
            return new Start(run, "", nothing, 0, 0, List.of(), run, 0, List.of(), null, List.of(), null);
        }

        public boolean isProbe() {
            return job.isEmpty();
        }
    }

    /** Where one rank runs. */
    record Peer(String node, long run, List<String> addresses) {}

    /**
     * Ends a run, frozen or not; a queued one is recalled. A later one without {@code save} overrides one with it.
     *
     * @param save first checkpoint or snapshot it, as its {@code migrate} says, and park the state at the manager
     * @param stale the manager has given it up and may be running its task elsewhere, so it is killed with no grace
     */
    record Stop(long run, boolean save, boolean stale) implements ToAgent {
        public Stop(long run, boolean save) {
            this(run, save, false);
        }
    }

    /** Gives back a run that is still queued, and those queued after it. Ignored if it has begun. */
    record Recall(long run) implements ToAgent {}

    /** Freezes a run until {@link Thaw}, whatever the owner and the lease say meanwhile. */
    record Freeze(long run) implements ToAgent {}

    /**
     * Sends a signal to some processes of a Slurm job's element. It is not repeated.
     *
     * @param step empty for all of them
     */
    record SignalRun(long run, int signal, Recipients recipients, String step) implements ToAgent {}

    /** A quota depends on the run's memory, so measuring it exactly is worth the cost. Sent in answer to a rough figure. */
    record MeasureExactly(long run) implements ToAgent {}

    /** Lifts {@link Freeze}. The run stays frozen while the agent has a reason of its own. */
    record Thaw(long run) implements ToAgent {}

    /** Something about its ring. */
    record Ring(RingMessage message) implements ToAgent {}

    /**
     * The run's user wants its terminal or one of its ports. The agent dials the manager and answers with the ticket.
     * Sent only for a task with {@code tty}.
     */
    record DialChannel(long ticket, long run, int port) implements ToAgent {}

    /**
     * Asks for a {@link FromAgent.Examined}.
     *
     * @param time on the manager's clock, so that a wrong clock can be reported
     */
    record Examine(long ticket, double time) implements ToAgent {}

    /**
     * Has the agent get the manager's build. It stands until the next one, or the next registration.
     *
     * @param upgrade its number
     * @param build empty to call it off
     * @param now the node is given no more tasks, so hand them to that build; otherwise only say when it is ready
     * @param timeout seconds that the build has to register, before the agent goes back to its own
     */
    record RunBuild(long upgrade, String build, boolean now, double timeout) implements ToAgent {}

    /** These exits are committed. */
    record Acknowledge(List<Long> runs) implements ToAgent {}

    /** The node was removed from the domain: end every run, delete the credential and stop for good. */
    record Dismiss(String reason) implements ToAgent {}

    /**
     * Asks for a part of a log, answered by one {@link FromAgent.LogPart}. The run must be that job's.
     *
     * @param length at most {@link Logs#PART_BYTES}; 0 to learn the size alone
     */
    record SendLog(long ticket, String job, long run, Logs.Stream stream, long offset, int length) implements ToAgent {}
}
