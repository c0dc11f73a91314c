package org.dandori.manager.core;

import org.dandori.internal.text.Sizes;

/** CPUs, memory and GPUs. A part may be negative where more is promised than is free. */
record Amount(int cpus, long memory, int gpus) {
    static final Amount NONE = new Amount(0, 0, 0);

    Amount plus(Amount other) {
        return new Amount(cpus + other.cpus, memory + other.memory, gpus + other.gpus);
    }

    Amount minus(Amount other) {
        return new Amount(cpus - other.cpus, memory - other.memory, gpus - other.gpus);
    }

    Amount times(int count) {
        return new Amount(cpus * count, memory * count, gpus * count);
    }

    Amount withCpus(int count) {
        return new Amount(count, memory, gpus);
    }

    /** How many of {@code each} fit in this. What is not asked for is never in the way. */
    int count(Amount each) {
        long count = Integer.MAX_VALUE;
        if (each.cpus > 0) {
            count = cpus / each.cpus;
        }
        if (each.memory > 0) {
            count = Math.min(count, memory / each.memory);
        }
        if (each.gpus > 0) {
            count = Math.min(count, gpus / each.gpus);
        }
        return (int) Math.max(0, count);
    }

    boolean covers(Amount wanted) {
        return count(wanted) > 0;
    }

    /** What is asked for and what this has, for the first part that falls short. */
    String shortfall(Amount wanted, String has) {
        if (wanted.gpus > Math.max(0, gpus)) {
            return "needs " + plural(wanted.gpus, "GPU") + ", " + has + " " + Math.max(0, gpus);
        }
        if (wanted.memory > Math.max(0, memory)) {
            String asked = Sizes.format(wanted.memory);
            String present = Sizes.format(Math.max(0, memory));
            return asked.equals(present)
                    ? "needs " + wanted.memory + " bytes of memory, " + has + " " + memory
                    : "needs " + asked + " of memory, " + has + " " + present;
        }
        return "needs " + plural(wanted.cpus, "CPU") + ", " + has + " " + Math.max(0, cpus);
    }

    static String plural(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
