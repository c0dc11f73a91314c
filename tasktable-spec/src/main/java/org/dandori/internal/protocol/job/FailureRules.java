package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;

/**
 * What failures mean to a job, where that is not the usual.
 *
 * @param afterAny those of the jobs that it comes after that need only have ended
 * @param afterFailure those of them that must have ended without success; if one succeeds, the job is skipped
 * @param maxFailures once so many tasks have failed, no more start; 0 for no limit
 * @param stopRunning the tasks that are running then are cancelled, and not left to finish
 */
public record FailureRules(List<String> afterAny, List<String> afterFailure, int maxFailures, boolean stopRunning)
        implements NewerPart {
    public static final FailureRules USUAL = new FailureRules(List.of(), List.of(), 0, false);

    /** Whether the job may start now that the earlier one has ended in that state. */
    public boolean mayFollow(String earlier, State state) {
        return afterFailure.contains(earlier) ? state.endedBadly() : state == State.DONE || afterAny.contains(earlier);
    }

    @Override
    public Ability ability() {
        return Ability.FAILURE_RULES;
    }

    @Override
    public String options() {
        return "--after-any, --after-failure or --max-failures";
    }

    /** Whether these are the same as {@link #USUAL}. */
    public boolean isUsual() {
        return afterAny.isEmpty() && afterFailure.isEmpty() && maxFailures == 0;
    }
}
