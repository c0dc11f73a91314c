package org.dandori.manager.core.state;

/** The use by which a user or a team is ranked for room, in CPUs of speed 1. None of it is stored. */
public final class RecentUse {
    /** What is in use now. */
    public double rate;

    /** Seconds of use, fading within a few tasks. It decides who gets room that is free. */
    public double recent;

    /** Seconds of use, fading within a few turns. It decides who gets room that cannot be divided. */
    public double past;

    public double countedAt;
}
