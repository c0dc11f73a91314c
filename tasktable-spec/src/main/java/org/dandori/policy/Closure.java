package org.dandori.policy;

/**
 * The next time that a node is outside its opening hours.
 *
 * @param start seconds from now until it closes
 * @param end seconds from now until it opens again
 */
public record Closure(double start, double end) {
    /** How long a task takes that starts there now, and is frozen while the node is closed. */
    public double stretch(double seconds) {
        return seconds > start ? seconds + end - start : seconds;
    }

    /** The same closure, so many seconds later. */
    public Closure after(double seconds) {
        return new Closure(Math.max(0, start - seconds), Math.max(0, end - seconds));
    }
}
