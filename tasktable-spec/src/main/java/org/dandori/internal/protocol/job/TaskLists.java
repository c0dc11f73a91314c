package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.protocol.Request;
import org.jspecify.annotations.Nullable;

/** A job's tasks as a person looks through them. Each request is for the job's owner or an admin. */
public final class TaskLists {
    /** The most rows in one reply. */
    public static final int MOST_ROWS = JobRequest.MOST_REASONS;

    private TaskLists() {}

    /**
     * @param search text in a task's id, node or reason for failing, in either case; or a glob for the id
     * @param states those wanted; empty for all
     * @param order null for the table's
     * @param from how many rows to pass over
     * @param limit at most {@link #MOST_ROWS}
     */
    public record ListTasks(
            String job,
            String search,
            List<State> states,
            @Nullable Order order,
            boolean descending,
            int from,
            int limit)
            implements Request<Listing>, Request.Reading {}

    /** What rows are sorted by. Equal rows stay in the table's order. */
    public enum Order {
        TABLE,
        /** With numbers in ids compared as numbers. */
        ID,
        /** What needs attention comes first: failed, suspended, running, waiting. */
        STATE,
        NODE,
        TIME,
        ATTEMPTS
    }

    /**
     * @param from less than was asked for if so many no longer match
     * @param matching how many tasks match, on all pages
     */
    public record Listing(List<TaskRow> rows, int from, int matching) {}

    /**
     * @param nodes where it runs or last ran; none while it waits
     * @param seconds how long its last attempt ran; null while it waits, or if it never ran
     * @param reason why it failed, was skipped, waits or is suspended
     */
    public record TaskRow(
            String id,
            State state,
            List<String> nodes,
            @Nullable Double seconds,
            int attempts,
            String reason) {}

    /** The results of the first {@link #MOST_RESULTS} tasks. Unlike the job's table, they have no environment in them. */
    public record ListResults(String job) implements Request<Results>, Request.Reading {}

    public static final int MOST_RESULTS = 2000;

    /** In the table's order. */
    public record Results(List<ResultRow> rows) {}

    /** @param task an id, never a glob */
    public record GetTask(String job, String task) implements Request<TaskDetail>, Request.Reading {}

    /**
     * @param dependents the unfinished tasks that need it, directly or not, and are skipped if it is cancelled
     * @param attempts the latest, by number
     */
    public record TaskDetail(JobRequest.Reason why, int dependents, List<AttemptRow> attempts) {}

    /**
     * @param state {@code running}, {@code suspended}, {@code done}, {@code failed}, {@code unfit} (the node lacked its
     *     program or folder), {@code lost}, {@code stopped}, {@code saved} or {@code moved} (saved, to go on elsewhere)
     * @param start seconds since 1970
     * @param seconds how long it ran
     */
    public record AttemptRow(
            int number, String state, List<Attempt.Placement> placements, double start, double seconds, String note) {}
}
