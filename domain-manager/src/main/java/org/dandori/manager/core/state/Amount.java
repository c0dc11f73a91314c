package org.dandori.manager.core.state;

import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Task;

/** CPUs, memory and GPUs, shares included. A part may be negative where more is promised than is free. */
public record Amount(int cpus, long memory, double gpus) {
    public static final Amount NONE = new Amount(0, 0, 0);

    public static Amount ofCpus(int cpus) {
        return new Amount(cpus, 0, 0);
    }

    /** What each of the task's processes asks for. */
    public static Amount of(Task task) {
        return new Amount(
                task.cpus(), task.memory(), task.gpus() * task.gpuNeeds().countedShare());
    }

    public Amount plus(Amount other) {
        return new Amount(cpus + other.cpus, memory + other.memory, gpus + other.gpus);
    }

    public Amount minus(Amount other) {
        return new Amount(cpus - other.cpus, memory - other.memory, gpus - other.gpus);
    }

    /** The lesser of each part. */
    public Amount atMost(Amount other) {
        return new Amount(Math.min(cpus, other.cpus), Math.min(memory, other.memory), Math.min(gpus, other.gpus));
    }

    public Amount times(int count) {
        return new Amount(cpus * count, memory * count, gpus * count);
    }

    public Amount withCpus(int count) {
        return new Amount(count, memory, gpus);
    }

    public Amount withGpus(double count) {
        return new Amount(cpus, memory, count);
    }

    /** How many of {@code each} fit in this. What is not asked for is never in the way. */
    public int count(Amount each) {
        long count = Integer.MAX_VALUE;
        if (each.cpus > 0) {
            count = cpus / each.cpus;
        }
        if (each.memory > 0) {
            count = Math.min(count, memory / each.memory);
        }
        if (each.gpus > 0) {
            count = Math.min(count, (long) (gpus / each.gpus));
        }
        return (int) Math.max(0, count);
    }

    public boolean covers(Amount wanted) {
        return count(wanted) > 0;
    }

    /** What is asked for and what this has, for the first part that falls short. */
    public String shortfall(Amount wanted, String has) {
        if (wanted.gpus > Math.max(0, gpus)) {
            return "needs " + GpuWords.amount(wanted.gpus) + ", " + has + " " + GpuWords.figure(Math.max(0, gpus));
        }
        if (wanted.memory > Math.max(0, memory)) {
            String asked = Sizes.format(wanted.memory);
            String present = Sizes.format(Math.max(0, memory));
            return asked.equals(present)
                    ? "needs " + wanted.memory + " bytes of memory, " + has + " " + memory
                    : "needs " + asked + " of memory, " + has + " " + present;
        }
        return "needs " + Wording.plural(wanted.cpus, "CPU") + ", " + has + " " + Math.max(0, cpus);
    }
}
