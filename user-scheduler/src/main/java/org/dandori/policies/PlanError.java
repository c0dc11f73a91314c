package org.dandori.policies;

import org.dandori.policy.plan.Problem;

/** How far this job's tasks have been from the times planned for them. */
final class PlanError {
    /** Above this, the last few percent that a search wins are lost in the noise. */
    private static final double HIGH = 0.15;
    /** The same for the spread of guesses. */
    private static final double WIDE = 0.25;

    private static final double MEMORY = 0.97;

    private double error;
    private double weight;
    private double guessed;

    void learn(double planned, double actual) {
        // The cost of starting a process would swamp what short tasks have to say.
        double floor = 5 * Planning.JITTER;
        double size = Math.sqrt(Math.max(planned, actual));
        error = MEMORY * error + size * Math.min(1, Math.abs(Math.log((actual + floor) / (planned + floor))));
        weight = MEMORY * weight + size;
    }

    /** The usual relative error, from 0 to 1. */
    double value() {
        return weight > 0 ? error / weight : 0;
    }

    /** Takes note of how sure the estimates themselves are of the tasks that wait. */
    void foresee(Problem problem) {
        double spreads = 0;
        double seconds = 0;
        for (int task = 0; task < problem.size(); task++) {
            spreads += problem.spread(task) * problem.meanSeconds(task);
            seconds += problem.meanSeconds(task);
        }
        guessed = seconds > 0 ? spreads / seconds : guessed;
    }

    boolean isGuessing() {
        return guessed > 0;
    }

    boolean isHigh() {
        return isGuessing() ? guessed > WIDE : value() > HIGH;
    }
}
