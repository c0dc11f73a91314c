package kmeans;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Makes points around a few hidden centres, in shards of very unequal size. */
public final class Points {
    private static final int AXES = 8;
    private static final int CLUSTERS = 6;
    private static final double SPREAD = 12;

    private Points() {}

    /** The folder, the number of shards, and the points in a small one. Every fifth shard is 16 times as large. */
    public static void main(String[] arguments) throws IOException {
        Random random = new Random(1);
        List<double[]> centres = Stream.generate(
                        () -> random.doubles(AXES, 0, 100).toArray())
                .limit(CLUSTERS)
                .toList();
        for (int shard = 0; shard < Integer.parseInt(arguments[1]); shard++) {
            List<double[]> points = Stream.generate(() -> Arrays.stream(centres.get(random.nextInt(CLUSTERS)))
                            .map(axis -> Math.rint(100 * (axis + SPREAD * random.nextGaussian())) / 100)
                            .toArray())
                    .limit(Long.parseLong(arguments[2]) * (shard % 5 == 4 ? 16 : 1))
                    .toList();
            Rows.write("%s/%03d.txt".formatted(arguments[0], shard), points);
        }
    }
}
