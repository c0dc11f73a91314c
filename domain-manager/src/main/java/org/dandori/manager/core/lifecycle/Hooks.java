package org.dandori.manager.core.lifecycle;

import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.TaskEntry;

/** All that the lifecycle tells and asks the other parts. */
public final class Hooks {
    /** A job is new, restored or retried. */
    public final Hook<JobEntry> jobOpened = new Hook<>();

    public final Hook<JobEntry> jobBlocked = new Hook<>();
    public final Hook.Question<JobEntry> jobMustWait = new Hook.Question<>();
    public final Hook<JobEntry> jobUnblocked = new Hook<>();
    public final Hook<JobEntry> jobEnded = new Hook<>();
    /** Whether an ended job must stay in memory. */
    public final Hook.Question<JobEntry> jobIsNeeded = new Hook.Question<>();

    public final Hook<JobEntry> jobUnloaded = new Hook<>();
    /** The job of this id has left the history. */
    public final Hook<String> jobPruned = new Hook<>();
    /** A node has turned out unfit for some of the job's tasks. */
    public final Hook<JobEntry> nodeFoundUnfit = new Hook<>();

    public final Hook<TaskEntry> taskChanged = new Hook<>();
    public final Hook<TaskEntry> taskEnded = new Hook<>();

    /** Sent after the consequences for its dependents have been drawn. */
    public final Hook<TaskEntry> taskFailed = new Hook<>();
    /** Sent before its task has changed, as is {@link #attemptEnding}. */
    public final Hook<LiveAttempt> attemptStarting = new Hook<>();

    public final Hook<TaskEvent.AttemptEnded> attemptEnding = new Hook<>();
    public final Hook<LiveAttempt> attemptRestored = new Hook<>();
    final Hook<LiveAttempt> attemptStopping = new Hook<>();
    /** It was given back without having begun, and its task waits again. */
    public final Hook<LiveAttempt> attemptRecalled = new Hook<>();

    public final Hook<LiveRun> runSent = new Hook<>();
    /** It has been given room of its own. */
    public final Hook<LiveRun> runBegan = new Hook<>();
    /** What it takes of its node may have changed. */
    public final Hook<LiveRun> runChanged = new Hook<>();

    public final Hook<RunEnded> runEnded = new Hook<>();

    public final Hook<WorkLost> workLost = new Hook<>();

    /** A task's saved state is given up, in a sentence for its user. */
    public final Hook<StateLost> stateLost = new Hook<>();

    public record StateLost(TaskEntry task, String remark) {}

    /** What an attempt had done, and no checkpoint holds. */
    public record WorkLost(LiveAttempt attempt, double cpuSeconds) {}

    /** A run, and the ending that counts for it. */
    public record RunEnded(LiveRun run, Ending ending) {}
}
