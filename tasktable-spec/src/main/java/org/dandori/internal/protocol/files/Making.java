package org.dandori.internal.protocol.files;

/**
 * The run that made a task's outputs. It is kept with their record, and stands in for the attempt that a reused task
 * does not have.
 *
 * @param domain its id, since another domain numbers its jobs afresh
 * @param finished by its node's clock
 * @param metrics as in the run's ending
 */
public record Making(
        String domain,
        String job,
        String task,
        String node,
        long run,
        double finished,
        double seconds,
        long peakMemory,
        String metrics) {}
