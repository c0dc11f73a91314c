package kmeans;

import java.io.IOException;
import java.util.List;

/** Gives each point of one shard to its nearest centre. It knows nothing of Dandori. */
public final class Worker {
    private Worker() {}

    /** The files of the points, the centres and the result: for each centre, its points' sum and then their number. */
    public static void main(String[] files) throws IOException {
        List<double[]> centres = Rows.read(files[1]);
        List<double[]> sums =
                centres.stream().map(centre -> new double[centre.length + 1]).toList();
        for (double[] point : Rows.read(files[0])) {
            double[] sum = sums.get(nearest(point, centres));
            for (int axis = 0; axis < point.length; axis++) {
                sum[axis] += point[axis];
            }
            sum[point.length]++;
        }
        Rows.write(files[2], sums);
    }

    private static int nearest(double[] point, List<double[]> centres) {
        int best = 0;
        double least = Double.POSITIVE_INFINITY;
        for (int i = 0; i < centres.size(); i++) {
            double distance = distance(point, centres.get(i));
            if (distance < least) {
                least = distance;
                best = i;
            }
        }
        return best;
    }

    static double distance(double[] one, double[] other) {
        double squares = 0;
        for (int axis = 0; axis < one.length; axis++) {
            squares += (one[axis] - other[axis]) * (one[axis] - other[axis]);
        }
        return Math.sqrt(squares);
    }
}
