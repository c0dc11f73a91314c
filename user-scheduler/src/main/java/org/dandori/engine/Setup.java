package org.dandori.engine;

import org.dandori.estimates.History;
import org.dandori.policy.Budget;
import org.dandori.policy.Estimates;
import org.dandori.policy.Policy;
import org.jspecify.annotations.Nullable;

/** What differs between a live engine and a simulated one. */
public interface Setup {
    /** The policy for a job that asks for none. */
    String defaultPolicy();

    /** Makes a policy for one job. It may take long, and may throw. */
    Policy load(String policy);

    /**
     * A fresh one, for one call.
     *
     * @param jobSeconds how long the whole job is predicted to take; 0 if unknown
     */
    Budget budget(double jobSeconds);

    long seed(String job);

    /** The estimates before anything is learned, if they are not to come from the table and the measurements. */
    @Nullable
    Estimates stated();

    History history();

    /** Whether a table in which all tasks have the default {@code work} says nothing by that. */
    default boolean guessesWork(String job) {
        return true;
    }

    /** Whether anyone looks at predictions. */
    boolean predicts();
}
