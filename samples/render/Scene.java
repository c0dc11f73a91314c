package render;

/** A gilded fractal over the sea at dusk. Sky costs almost nothing, the fractal's folds a great deal. */
final class Scene {
    private static final Vector EYE = new Vector(1.2, -0.25, 4.9);
    private static final Vector AHEAD =
            new Vector(-0.85, -0.33, 0).plus(EYE, -1).unit();
    private static final Vector RIGHT = AHEAD.cross(new Vector(0, 1, 0)).unit();
    private static final Vector UP = RIGHT.cross(AHEAD);
    private static final double VIEW_WIDTH = 1.14;
    private static final double SEA_LEVEL = -1.16;
    private static final Vector SUN = new Vector(-0.86, 0.045, -0.82).unit();
    private static final Vector KEY_LIGHT = new Vector(-0.72, 0.5, 0.55).unit();

    /** What a sample's sky and sea cost, in iterations of the fractal. */
    private static final int BACKGROUND_COST = 6;

    private final Bulb bulb = new Bulb();
    private final int width;
    private final int height;
    private long backgrounds;

    Scene(int width, int height) {
        this.width = width;
        this.height = height;
    }

    /** The arithmetic done so far. */
    long cost() {
        return bulb.iterations() + BACKGROUND_COST * backgrounds;
    }

    /** A pixel as 0xRRGGBB, from {@code grid} by {@code grid} rays. */
    int pixel(int column, int row, int grid) {
        Vector sum = new Vector(0, 0, 0);
        for (int down = 0; down < grid; down++) {
            for (int across = 0; across < grid; across++) {
                double x = (column + (across + 0.5) / grid - width / 2.0) / width * VIEW_WIDTH;
                double y = (height / 2.0 - row - (down + 0.5) / grid) / width * VIEW_WIDTH;
                Vector light = see(EYE, AHEAD.plus(RIGHT, x).plus(UP, y).unit());
                sum = sum.plus(new Vector(expose(light.x()), expose(light.y()), expose(light.z())));
            }
        }
        Vector mean = sum.times(1.0 / (grid * grid));
        return level(mean.x()) << 16 | level(mean.y()) << 8 | level(mean.z());
    }

    private Vector see(Vector from, Vector ray) {
        double along = bulb.hit(from, ray, 0.00016);
        if (along >= 0) {
            return surface(from.plus(ray, along), ray);
        }
        return ray.y() < 0 ? sea(from, ray) : sky(ray);
    }

    private Vector surface(Vector at, Vector ray) {
        double orbit = bulb.nearestOrbit();
        Vector paint = new Vector(0.01, 0.22, 0.30)
                .towards(new Vector(0.75, 0.20, 0.04), (orbit - 0.45) * 4)
                .towards(new Vector(1.0, 0.68, 0.24), (orbit - 0.68) * 3.5);
        Vector normal = bulb.normal(at, 0.0004);
        double open = bulb.openness(at, normal);
        double facing = Math.max(0, normal.dot(KEY_LIGHT));
        double lit = facing > 0 ? bulb.lit(at.plus(normal, 0.002), KEY_LIGHT) : 0;
        Vector light = new Vector(2.3, 1.75, 1.25)
                .times(facing * lit)
                .plus(new Vector(0.22, 0.36, 0.75), open * (0.75 + 0.45 * normal.y()))
                .plus(new Vector(1.6, 0.5, 0.2), open * Math.max(0, normal.dot(SUN) + 0.25));
        Vector mirrored = ray.mirrored(normal);
        double glint = squared(Math.max(0, mirrored.dot(KEY_LIGHT)), 5) * lit;
        return paint.times(light)
                .plus(new Vector(2.2, 1.8, 1.3), glint)
                .plus(glow(Math.abs(mirrored.y())), open * squared(Math.min(1, 1 + ray.dot(normal)), 2) * 0.6);
    }

    private Vector sea(Vector from, Vector ray) {
        double along = (SEA_LEVEL - from.y()) / ray.y();
        Vector at = from.plus(ray, along);
        double calm = 0.05 / (1 + along * 0.03);
        Vector normal = new Vector(
                        calm * 0.6 * (layers(at.x() * 1.3 + 40, at.z() * 3, 3) - 0.5),
                        1,
                        calm * 2.4 * (layers(at.x() * 1.1, at.z() * 3.5, 3) - 0.5))
                .unit();
        Vector mirrored = ray.mirrored(normal);
        Vector above = see(at, new Vector(mirrored.x(), Math.abs(mirrored.y()), mirrored.z()));
        return new Vector(0.002, 0.012, 0.025).towards(above, 0.22 + 0.7 * squared(1 + ray.dot(normal), 3));
    }

    private Vector sky(Vector ray) {
        backgrounds++;
        double sunward = Math.max(0, ray.dot(SUN));
        Vector clear = glow(ray.y())
                .plus(new Vector(0.8, 0.22, 0.04), squared(sunward, 6))
                .plus(new Vector(2, 0.9, 0.25), squared(sunward, 10))
                .towards(new Vector(12, 8, 4), (sunward - 0.99986) * 60_000);
        double reach = 1 / (ray.y() + 0.06);
        double cover = layers(ray.x() * reach * 0.9, ray.z() * reach * 1.8, 5);
        Vector cloud = new Vector(0.07, 0.04, 0.11).plus(new Vector(1.1, 0.26, 0.12), squared(sunward, 4) * reach / 7);
        return clear.towards(cloud, Math.min(0.85, (cover - 0.5) * 4) * Math.min(1, ray.y() * 12));
    }

    private static Vector glow(double altitude) {
        return new Vector(0.008, 0.025, 0.10)
                .towards(new Vector(0.16, 0.09, 0.25), squared(1 - altitude, 3) * 1.2)
                .towards(new Vector(0.85, 0.27, 0.12), squared(1 - altitude, 4) * squared(1 - altitude, 2));
    }

    /** Smooth noise from 0 to 1, each layer twice as fine and half as strong as the last. */
    private static double layers(double x, double y, int count) {
        double sum = 0.5;
        for (int layer = 0; layer < count; layer++) {
            int scale = 1 << layer;
            sum += (noise(x * scale + 17.3 * layer, y * scale + 5.7 * layer) - 0.5) / (2 * scale);
        }
        return sum;
    }

    private static double noise(double x, double y) {
        int column = (int) Math.floor(x);
        int row = (int) Math.floor(y);
        double across = ease(x - column);
        double down = ease(y - row);
        return (random(column, row) * (1 - across) + random(column + 1, row) * across) * (1 - down)
                + (random(column, row + 1) * (1 - across) + random(column + 1, row + 1) * across) * down;
    }

    private static double random(int column, int row) {
        int mixed = column * 0x2c1b3c6d + row * 0x297a2d39;
        mixed = (mixed ^ (mixed >>> 15)) * 0x68e31da5;
        return ((mixed ^ (mixed >>> 14)) & 0xffff) / 65_535.0;
    }

    private static double ease(double part) {
        return part * part * (3 - 2 * part);
    }

    /** The value squared so many times over. */
    private static double squared(double value, int times) {
        double result = value;
        for (int i = 0; i < times; i++) {
            result *= result;
        }
        return result;
    }

    private static double expose(double light) {
        return light * (light + 0.35) / (light * (light + 0.45) + 0.35);
    }

    private static int level(double brightness) {
        return (int) Math.round(255 * Math.sqrt(Math.max(0, Math.min(1, brightness))));
    }
}
