package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.Request;

/** A job as a picture, and the logins that let a browser ask for it. */
public final class Charts {
    private Charts() {}

    /**
     * The job's owner or an admin.
     *
     * @param firstNode with {@code nodeCount}, one row of a chart that sums up several nodes a row; 0 for all
     */
    public record GetChart(String job, int firstNode, int nodeCount) implements Request<Chart>, Request.Reading {}

    /**
     * Its size is bounded, whatever the job's. Times are seconds since the job was submitted, less any that it lay
     * ended before a retry.
     *
     * @param length up to the job's end, or else to now
     * @param horizon up to the end of the plan, if that is later and the job has not ended
     * @param retries where the job was retried
     * @param now seconds since 1970
     */
    public record Chart(
            JobSummary summary,
            double length,
            double horizon,
            List<Row> rows,
            List<Bar> bars,
            List<Plan> planned,
            List<Move> moves,
            Bound bound,
            List<Gap> retries,
            double now) {}

    /** @param seconds how long the job had lain ended, which the chart leaves out */
    public record Gap(double at, double seconds) {}

    /**
     * A node, or in a large job several.
     *
     * @param lanes how many bars lie side by side in it
     * @param busy for a row that has no bars: the CPUs in use over equal parts of the length, from 0 to 1
     */
    public record Row(String name, String detail, int lanes, int firstNode, int nodeCount, List<Double> busy) {}

    /**
     * An attempt, or several that are too short to tell apart.
     *
     * @param state as in {@link TaskLists.AttemptRow}
     * @param attempt the number of the first attempt in it
     * @param seconds how long its attempts ran, which leaves out their pauses and the moving of files
     * @param pauses when it was suspended
     */
    public record Bar(
            int row,
            int lane,
            double start,
            double end,
            String state,
            String task,
            int count,
            boolean critical,
            String note,
            List<Attempt.Pause> pauses,
            int attempt,
            double seconds) {}

    /** Where and when a task was expected. */
    public record Plan(int row, int lane, double start, double end, String task) {}

    /** A task went on elsewhere. Both ends are places in {@link Chart#bars}. */
    public record Move(int from, int to) {}

    /**
     * Where the time went, along the chain of tasks that ended last.
     *
     * @param cause that of the largest part; empty before anything has run
     * @param criticalPath the longest chain of dependencies, by the times that its tasks took
     */
    public record Bound(String cause, String sentence, double criticalPath, List<Part> parts) {}

    /**
     * @param cause {@code critical path}, {@code capacity}, {@code transfers}, {@code quota}, {@code -j},
     *     {@code interruptions}, {@code earlier jobs} or {@code wait for a retry}
     * @param label the cause as people read it; empty from a manager of the first release
     */
    public record Part(String cause, double seconds, String label) {
        /** The time in which the chain's tasks ran. Scripts know it by this name, though it is not {@link Bound#criticalPath}. */
        public static final String RUNNING = "critical path";

        public Part(String cause, double seconds) {
            this(cause, seconds, cause.equals(RUNNING) ? "running" : cause);
        }
    }

    /** The job's owner or an admin. */
    public record GetReport(String job) implements Request<Report>, Request.Reading {}

    /** @param html one page that needs nothing else */
    public record Report(String html, Bound bound) {}

    /**
     * Any user. Makes a token that does only what the dashboard does, for some hours.
     *
     * @param opensPort also open a port on the manager's own loopback; only for the account that runs the manager
     * @param seconds how long it lasts, if that is less than usual; 0 for the usual
     */
    public record OpenDashboard(@WireName("door") boolean opensPort, double seconds) implements Request<Login> {
        public OpenDashboard(boolean opensPort) {
            this(opensPort, 0);
        }
    }

    /** @param port 0 if none was opened */
    public record Login(String token, double seconds, int port) {}
}
