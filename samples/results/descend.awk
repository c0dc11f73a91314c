# Walks down (x - 3)^2 from 0, prints each step, and reports how near it came.
BEGIN {
    for (step = 1; step <= steps; step++) {
        x -= rate * 2 * (x - 3)
        print step, x
    }
    printf "{\"x\": %.4f, \"loss\": %.3g}\n", x, (x - 3) ^ 2 > ENVIRON["DANDORI_METRICS"]
}
