package org.dandori.estimates;

/**
 * A length that is not known for sure. Its logarithm has Student's distribution, so one far from the rest is no miracle.
 *
 * @param spread about its standard deviation over its mean
 */
record Length(double mean, double spread) {
    private static final int POINTS = 24;
    private static final double FREEDOM = 7;
    /** How many spreads either way are looked at. */
    private static final double REACH = 3;

    static Length ofMoments(double mean, double meanSquare) {
        return new Length(mean, Math.sqrt(Math.max(0, Math.log(meanSquare / (mean * mean)))));
    }

    double meanSquare() {
        return mean * mean * Math.exp(spread * spread);
    }

    Length times(double factor) {
        return new Length(mean * factor, spread);
    }

    /** What is to be expected once it is known to be more than that. */
    Length above(double least) {
        if (least <= 0) {
            return this;
        }
        Length whole = between(-REACH, REACH);
        double median = mean / whole.mean;
        double from = Math.log(least / median) / spread;
        if (from <= -REACH) {
            return this;
        }
        Length rest = between(from, REACH + 2 * Math.max(0, from));
        return new Length(median * rest.mean, spread * rest.spread / whole.spread);
    }

    /** For a median of 1, between so many spreads from it. */
    private Length between(double from, double to) {
        double step = (to - from) / POINTS;
        double growth = Math.exp(spread * step);
        double value = Math.exp(spread * (from + step / 2));
        double weights = 0;
        double sum = 0;
        double squares = 0;
        for (int point = 0; point < POINTS; point++) {
            double at = from + step * (point + 0.5);
            double root = 1 / (1 + at * at / FREEDOM);
            double weight = root * root * root * root;
            weights += weight;
            sum += weight * value;
            squares += weight * value * value;
            value *= growth;
        }
        return ofMoments(sum / weights, squares / weights);
    }
}
