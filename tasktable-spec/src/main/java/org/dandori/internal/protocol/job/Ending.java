package org.dandori.internal.protocol.job;

import org.jspecify.annotations.Nullable;

/**
 * How a run ended.
 *
 * @param exit the exit status, if the process exited
 * @param signal the number of the signal that ended it, if one did
 * @param message one sentence for the user where the kind and the numbers are not enough; never task output
 * @param seconds wall time of this run, without staging and frozen time
 * @param outBytes size of its standard output
 * @param errorBytes size of its standard error
 * @param remark what else the user should know of its files, such as where a partial output went
 * @param outOfMemory it failed because it took more than its {@code memory}
 * @param metrics what it reported, as one JSON object; empty for nothing
 * @param metricsFault why what it reported was not taken; else empty
 */
public record Ending(
        Kind kind,
        @Nullable Integer exit,
        @Nullable Integer signal,
        String message,
        double seconds,
        double cpuSeconds,
        long peakMemory,
        long outBytes,
        long errorBytes,
        String remark,
        boolean outOfMemory,
        String metrics,
        String metricsFault) {
    public Ending withMetrics(String json, String fault) {
        return new Ending(
                kind,
                exit,
                signal,
                message,
                seconds,
                cpuSeconds,
                peakMemory,
                outBytes,
                errorBytes,
                remark,
                outOfMemory,
                json,
                fault);
    }

    /** The same run, judged otherwise. */
    public Ending as(Kind other, String why) {
        return new Ending(
                other,
                exit,
                signal,
                why,
                seconds,
                cpuSeconds,
                peakMemory,
                outBytes,
                errorBytes,
                remark,
                outOfMemory,
                metrics,
                metricsFault);
    }

    public Ending withRemark(String text) {
        return new Ending(
                kind,
                exit,
                signal,
                message,
                seconds,
                cpuSeconds,
                peakMemory,
                outBytes,
                errorBytes,
                text,
                outOfMemory,
                metrics,
                metricsFault);
    }

    public static Ending of(Kind kind, String message, double seconds) {
        return new Ending(kind, null, null, message, seconds, 0, 0, 0, 0, "", false, "", "");
    }

    public static Ending exited(int status, double seconds) {
        return new Ending(
                status == 0 ? Kind.DONE : Kind.FAILED, status, null, "", seconds, seconds, 0, 0, 0, "", false, "", "");
    }

    /** Decides who is charged, and what happens to the task next. */
    public enum Kind {
        /** It exited with 0 and its outputs are there. */
        DONE,
        /** Nothing ran, as its outputs were up to date. */
        REUSED,
        /** The task's own failure, which uses up a retry: a status, a signal, a timeout, a limit, a missing output. */
        FAILED,
        /** Ended by {@link ToAgent.Stop} with nothing saved. */
        STOPPED,
        /** Ended by {@link ToAgent.Stop} with its state parked. */
        SAVED,
        /** Queued ahead and given back without having begun. It does not count as an attempt. */
        RECALLED,
        /** Its agent or node died, or its lease ran out. */
        LOST,
        /** Its agent was shut down in good order. */
        ABANDONED,
        /** The node cannot run this task: a program, folder or path is missing. The message names it. */
        UNFIT,
        /** As {@code UNFIT}, for every task of the job with the same program, folder, shell, set-up and paths. */
        UNFIT_ALIKE,
        /** As {@code UNFIT}, for the whole job: the user has no account there, say. */
        UNFIT_JOB,
        /** The node is at fault, whoever's task it runs: a full disk, say. Several in a row rest the node. */
        NODE_FAULT,
        /** An input could not be fetched. */
        INPUT_LOST;

        public boolean succeeded() {
            return this == DONE || this == REUSED;
        }

        public boolean unfit() {
            return this == UNFIT || this == UNFIT_ALIKE || this == UNFIT_JOB;
        }
    }
}
