package org.dandori.manager.core.state;

/** The use by which a user or a team is ranked for room, in CPUs of speed 1. None of it is stored. */
public final class RecentUse {
    /** What is in use now. */
    public double rate;

    /** Seconds of use, fading within a few tasks. */
    public double recent;

    public double countedAt;

    /** When room was last taken from them for fairness. */
    public double gaveAt = Double.NEGATIVE_INFINITY;

    /** When room was last taken for them. */
    public double tookAt = Double.NEGATIVE_INFINITY;
}
