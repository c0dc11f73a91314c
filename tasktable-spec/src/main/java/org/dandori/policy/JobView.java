package org.dandori.policy;

import java.util.List;
import org.dandori.table.DataFile;

/**
 * A job and its domain at one moment. Nothing here changes during a call of {@link Policy#decide}, and nothing can be
 * changed through it. The records may be kept afterwards; the view and its lists may not.
 */
public interface JobView {
    String id();

    /** Seconds on the scheduler's clock, which every time in a view and a decision uses. Only differences matter. */
    double now();

    /** Every task in table order, those added at run time last. {@link TaskView#index} is the place in this list. */
    List<TaskView> tasks();

    /** @throws java.util.NoSuchElementException if the job has no such task */
    TaskView task(String id);

    /** The tasks that could start now, in table order. Costs as much as the list is long. */
    List<TaskView> ready();

    /** The tasks that are on a node: running, waiting for their children or frozen. Costs as much as it is long. */
    List<TaskView> running();

    /** The nodes that are up, in a stable order, including those that take no new task. */
    List<Node> nodes();

    /** What is different from the last call. */
    Changes changes();

    /** The most tasks that may run at once ({@code -j}); {@link Integer#MAX_VALUE} without a limit. */
    int maxRunning();

    /**
     * The size and present replicas of an entry of some task's {@code inputs} or {@code outputs}. The size is 0 where
     * unknown. A file on no node is either still to be made or at {@link Estimates#ORIGIN}.
     */
    DataFile file(String path);

    /** The same user's other unfinished jobs. Their {@link #changes} and {@link #budget} mean nothing. */
    List<JobView> otherJobs();

    Estimates estimates();

    /** How long this call may search. */
    Budget budget();

    /** The seed for the policy's random numbers; the same in every call. */
    long seed();
}
