package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.protocol.Confidential;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A request about one job, for its owner or an admin. Where there is a {@code task}, it is an id or a glob, and empty
 * means the whole job.
 */
public sealed interface JobRequest<R> extends Request<R> {
    String job();

    /**
     * A page of tasks in table order.
     *
     * @param states those wanted; empty for all
     * @param from the first index to look at
     * @param limit at most {@link #PAGE}; 0 for the summary alone
     */
    record GetStatus(String job, String task, List<State> states, int from, int limit)
            implements JobRequest<Page>, Request.Reading {}

    /** The most tasks in one reply. */
    int PAGE = 5000;

    /** @param next the {@code from} of the next page; 0 after the last */
    record Page(JobSummary summary, List<TaskStatus> tasks, int next, double now) {}

    /**
     * Waits until the job ends or {@code seconds} pass, and gives the tasks that have changed.
     *
     * @param cursor from the last reply; empty at first. After a manager's restart, tasks may come again
     * @param states the tasks wanted, by present state; empty for none
     * @param seconds at most 60
     */
    record Watch(String job, String cursor, List<State> states, double seconds)
            implements JobRequest<Progress>, Request.Reading {}

    /** @param more further changes are ready now */
    record Progress(JobSummary summary, List<TaskStatus> tasks, String cursor, boolean more, double now) {}

    /** A page of the job's table. Only the owner gets the environments. */
    record GetTable(String job, int from, int limit) implements JobRequest<TablePage>, Request.Reading {}

    /** @param next the {@code from} of the next page; 0 after the last */
    record TablePage(JobSpec spec, List<Task> tasks, int next) {}

    /** Tasks that run are stopped, and count as running until they are gone. */
    record Cancel(String job, String task) implements JobRequest<Done> {}

    /** Takes tasks off their CPUs, as their {@code migrate} says, and keeps waiting ones from starting. */
    record Suspend(String job, String task) implements JobRequest<Done> {}

    /** Lifts {@link Suspend}. */
    record Resume(String job, String task) implements JobRequest<Done> {}

    /**
     * Runs again what failed, was cancelled or was skipped.
     *
     * @param scheduler the one that takes the job from now on; empty to keep it
     * @param afresh null from a caller that cannot see the job's folder
     * @param limits for the tasks that are retried; null to leave theirs
     */
    record Retry(
            String job,
            String task,
            String scheduler,
            @Confidential @Nullable Afresh afresh,
            @Nullable TaskLimits limits)
            implements JobRequest<Done> {
        public Retry(String job, String task, String scheduler, @Nullable Afresh afresh) {
            this(job, task, scheduler, afresh, null);
        }

        public Retry(String job, String task, String scheduler) {
            this(job, task, scheduler, null);
        }
    }

    /**
     * The job's folder as it is now, for the tasks that are not done.
     *
     * @param files as for a submission
     * @param tasks those whose commands name other files than they did
     */
    record Afresh(String mark, Origin origin, List<FileEntry> files, List<Revision> tasks) {}

    /** A task's {@code inputs} and {@code found} from now on. */
    record Revision(String task, List<String> inputs, List<String> found) {}

    /** @param node empty to let the job's scheduler choose */
    record Move(String job, String task, String node) implements JobRequest<Done> {}

    /** Swaps the policy of a job that has not ended. */
    record SetPolicy(String job, String policy) implements JobRequest<Done> {}

    /**
     * A running task adds tasks to its own job. Each gets its parent's id and a dot before its own.
     *
     * @param fingerprint of the tasks: a later attempt that sends the same gets the earlier attempt's tasks back
     * @param nonce random, and the same when this request is repeated
     * @param tasks their {@code after} names each other, or tasks that the job has already
     * @param files their inputs, as they lie in the parent's folder
     * @param absent those of their outputs that the job's folder lacks, though an earlier attempt may have got them
     */
    record Spawn(
            String job, String fingerprint, String nonce, List<Task> tasks, List<FileEntry> files, List<String> absent)
            implements JobRequest<Spawned> {}

    /**
     * A running task asks what the tasks that it added, and theirs in turn, have made.
     *
     * @param tasks empty for all that it has added
     */
    record ListChildOutputs(String job, List<String> tasks, int from) implements JobRequest<ChildOutputs> {}

    /** @param next the {@code from} of the next page; 0 after the last */
    record ChildOutputs(List<FileRequest.Left> tasks, int next) {}

    /** @param tasks their ids in the job, in the order sent */
    record Spawned(List<String> tasks) {}

    /**
     * A running task waits for tasks that it added, and lends its CPUs until it is told that they have finished.
     *
     * @param tasks empty for all that it has added
     * @param seconds at most 60; after an answer that is not {@code finished}, ask again at once
     */
    record Await(String job, List<String> tasks, double seconds) implements JobRequest<Awaited> {}

    /**
     * @param unsuccessful how many failed, were skipped or were cancelled
     * @param examples the first few of those
     */
    record Awaited(boolean finished, int unsuccessful, List<TaskStatus> examples) {}

    /** Explains a task, or the job by a few tasks that stand for the rest. */
    record Why(String job, String task) implements JobRequest<Explanation>, Request.Reading {}

    /**
     * One sentence for each of some tasks, without details.
     *
     * @param tasks ids, of which the first {@link #MOST_REASONS} are answered
     */
    record GetReasons(String job, List<String> tasks) implements JobRequest<Reasons>, Request.Reading {}

    /** The most tasks in one {@link GetReasons}. */
    int MOST_REASONS = 200;

    /** In the order asked, less ids that the job does not have. */
    record Reasons(List<Reason> tasks) {}

    /** Sentences with numbers, ready to print. */
    record Explanation(String job, State state, String summary, List<Reason> tasks) {}

    /** @param details one line for each node or limit in the way */
    record Reason(String task, State state, String reason, List<String> details) {}
}
