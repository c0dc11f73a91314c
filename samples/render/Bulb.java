package render;

/** The Mandelbulb of power 8 at the origin, known only by an estimate of the distance to it. */
final class Bulb {
    private static final double BOUND = 1.2;
    private static final int ITERATIONS = 7;
    private static final int MOST_STEPS = 220;

    private long iterations;
    private double nearestOrbit;

    /** The arithmetic done so far. */
    long iterations() {
        return iterations;
    }

    /** How near the origin the last point's orbit came, squared; it colours the surface. */
    double nearestOrbit() {
        return nearestOrbit;
    }

    /** How far along the ray the surface is, to within {@code spread} of that distance; negative for a miss. */
    double hit(Vector from, Vector ray, double spread) {
        double middle = -from.dot(ray);
        double inside = middle * middle - from.dot(from) + BOUND * BOUND;
        if (inside < 0) {
            return -1;
        }
        double along = Math.max(0, middle - Math.sqrt(inside));
        double exit = middle + Math.sqrt(inside);
        for (int step = 0; along < exit; step++) {
            double distance = distance(from, ray, along);
            if (distance < spread * along || step == MOST_STEPS) {
                return along;
            }
            along += distance;
        }
        return -1;
    }

    Vector normal(Vector at, double reach) {
        double here = distance(at, at, 0);
        return new Vector(
                        distance(at, new Vector(1, 0, 0), reach) - here,
                        distance(at, new Vector(0, 1, 0), reach) - here,
                        distance(at, new Vector(0, 0, 1), reach) - here)
                .plus(at, 1e-12)
                .unit();
    }

    /** From 0 in full shadow to 1 in full light; rays that pass close by give the shadow a soft edge. */
    double lit(Vector at, Vector light) {
        double lit = 1;
        for (double along = 0.01; along < 2 * BOUND && lit > 0.01; ) {
            double distance = distance(at, light, along);
            lit = Math.min(lit, 14 * distance / along);
            along += Math.max(0.004, Math.min(0.2, distance));
        }
        return Math.max(0, lit);
    }

    /** From 0 deep in a fold to 1 in the open. */
    double openness(Vector at, Vector normal) {
        double open = 0;
        for (double reach = 0.008; reach < 0.2; reach *= 2) {
            open += Math.max(0, Math.min(1, 1.5 * distance(at, normal, reach) / reach)) / 5;
        }
        return open * open;
    }

    double distance(Vector from, Vector ray, double along) {
        double cx = from.x() + ray.x() * along;
        double cy = from.y() + ray.y() * along;
        double cz = from.z() + ray.z() * along;
        double x = cx;
        double y = cy;
        double z = cz;
        double square = x * x + y * y + z * z;
        double slope = 1;
        nearestOrbit = square;
        for (int i = 0; i < ITERATIONS && square < 64; i++) {
            iterations++;
            slope = 8 * square * square * square * Math.sqrt(square) * slope + 1;
            // Squaring a complex number three times multiplies its angle by 8, with no trigonometry.
            double across = Math.sqrt(x * x + z * z) + 1e-30;
            double up = y;
            double cosine = x / across;
            double sine = z / across;
            for (int doubling = 0; doubling < 3; doubling++) {
                double nextUp = up * up - across * across;
                across = 2 * up * across;
                up = nextUp;
                double nextCosine = cosine * cosine - sine * sine;
                sine = 2 * cosine * sine;
                cosine = nextCosine;
            }
            x = across * cosine + cx;
            y = up + cy;
            z = across * sine + cz;
            square = x * x + y * y + z * z;
            nearestOrbit = Math.min(nearestOrbit, square);
        }
        return 0.25 * logarithm(square) * Math.sqrt(square) / slope;
    }

    /** Near enough for an estimate, and unlike Math.log the same to the last bit on every machine. */
    private static double logarithm(double value) {
        int exponent = Math.getExponent(value);
        double rest = Math.scalb(value, -exponent);
        double ratio = (rest - 1) / (rest + 1);
        return exponent * 0.6931471805599453 + 2 * ratio * (1 + ratio * ratio * (1.0 / 3 + ratio * ratio / 4.6));
    }
}
