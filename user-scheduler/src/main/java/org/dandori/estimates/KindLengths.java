package org.dandori.estimates;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How long the tasks of one kind are: a common length, times a power of the size of their inputs. Short tasks end first,
 * so one that has outlasted them counts too, as long as it is now likely to be.
 */
final class KindLengths {
    /** The spread within a kind that is assumed beforehand. It counts as much as one task. */
    static final double USUAL_SPREAD = 0.4;
    /** That of a task of which nothing is known. */
    static final double WIDEST_SPREAD = 1;
    /** The variance of the power that is assumed beforehand. */
    private static final double POWER_SCATTER = 0.25;

    private static final double STEEPEST = 2;
    /** No task is taken to differ from its kind in size by more than this power of e. */
    private static final double FARTHEST = 3;

    private static final int ROUNDS = 4;

    private final double assumedPower;
    private final List<Sample> samples = new ArrayList<>();
    private double logBytes;
    private int members;
    private int finished;
    private double power;
    private @Nullable Length common;

    /** @param whole whether the task has ended, and so is no longer than this */
    private record Sample(double bytes, double length, boolean whole) {}

    /** @param assumedPower holds until tasks tell otherwise */
    KindLengths(double assumedPower) {
        this.assumedPower = assumedPower;
        power = assumedPower;
    }

    /** @param length so far; 0 for a task that has not run */
    void add(double bytes, double length, boolean whole) {
        logBytes += Math.log(bytes);
        members++;
        if (length > 0) {
            samples.add(new Sample(bytes, length, whole));
            finished += whole ? 1 : 0;
        }
    }

    /** That of a task of the usual size; null if none has finished. */
    @Nullable
    Length common() {
        return common;
    }

    /** The longest that any has been so far, for the usual size. */
    double longest() {
        return samples.stream()
                .mapToDouble(sample -> sample.length() / sizeFactor(sample.bytes()))
                .max()
                .orElse(0);
    }

    double sizeFactor(double bytes) {
        return Math.exp(power * relative(bytes));
    }

    /** The common length and the power depend on each other, so they are worked out in turns. */
    void fit() {
        for (int round = 0; round < ROUNDS && finished > 0; round++) {
            Sums sums = sum();
            double seen = Length.ofMoments(sums.lengths / sums.count, sums.squares / sums.count)
                    .spread();
            double variance = seen * seen + USUAL_SPREAD * USUAL_SPREAD / sums.count;
            common = new Length(
                    sums.lengths / sums.count, Math.min(WIDEST_SPREAD, Math.sqrt(variance * (1 + 1.0 / finished))));
            if (round < ROUNDS - 1) {
                power = Math.max(0, Math.min(STEEPEST, sums.slope(assumedPower, variance / POWER_SCATTER)));
            }
        }
    }

    private Sums sum() {
        Sums sums = new Sums();
        for (Sample sample : samples) {
            double length = sample.length() / sizeFactor(sample.bytes());
            if (sample.whole()) {
                sums.add(new Length(length, 0), relative(sample.bytes()));
            } else if (common != null) {
                // One that has only just begun would add nothing but false confidence.
                Length likely = common.above(length);
                if (likely.mean() > 1.02 * common.mean()) {
                    sums.add(likely, relative(sample.bytes()));
                }
            }
        }
        return sums;
    }

    private double relative(double bytes) {
        return Math.max(-FARTHEST, Math.min(FARTHEST, Math.log(bytes) - logBytes / members));
    }

    /** The moments of the lengths, and a regression of their logarithms (y) on those of the sizes (x). */
    private final class Sums {
        int count;
        double lengths;
        double squares;
        private double x;
        private double y;
        private double xx;
        private double xy;

        void add(Length forUsualSize, double size) {
            count++;
            lengths += forUsualSize.mean();
            squares += forUsualSize.meanSquare();
            double log =
                    Math.log(forUsualSize.mean()) - forUsualSize.spread() * forUsualSize.spread() / 2 + power * size;
            x += size;
            y += log;
            xx += size * size;
            xy += size * log;
        }

        double slope(double assumed, double weight) {
            return (xy - x * y / count + weight * assumed) / (xx - x * x / count + weight);
        }
    }
}
