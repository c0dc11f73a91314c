package org.dandori.policy;

/**
 * Decides where and in what order one job's tasks run. A policy starts nothing: it places claims, and the manager
 * grants them when there is room.
 *
 * <p>One instance serves one job, from one thread at a time, so it may keep state between calls. It uses no threads or
 * clocks of its own, and draws its random numbers from {@link JobView#seed}; that makes a simulation repeatable. A
 * custom policy has a public constructor that takes {@link Parameters} or nothing.
 */
@FunctionalInterface
public interface Policy {
    /** Called when the policy takes the job on, after anything changed, and when it asked to be called again. */
    Decision decide(JobView job);
}
