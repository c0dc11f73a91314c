package render;

/** A point, a direction or a colour. */
record Vector(double x, double y, double z) {
    Vector plus(Vector other) {
        return plus(other, 1);
    }

    Vector plus(Vector other, double times) {
        return new Vector(x + other.x * times, y + other.y * times, z + other.z * times);
    }

    Vector times(double factor) {
        return new Vector(x * factor, y * factor, z * factor);
    }

    Vector times(Vector other) {
        return new Vector(x * other.x, y * other.y, z * other.z);
    }

    /** This one at 0, the other at 1 and beyond. */
    Vector towards(Vector other, double part) {
        double kept = 1 - Math.max(0, Math.min(1, part));
        return times(kept).plus(other, 1 - kept);
    }

    double dot(Vector other) {
        return x * other.x + y * other.y + z * other.z;
    }

    Vector cross(Vector other) {
        return new Vector(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x);
    }

    Vector unit() {
        return times(1 / Math.sqrt(dot(this)));
    }

    Vector mirrored(Vector normal) {
        return plus(normal, -2 * dot(normal));
    }
}
