package org.dandori.agent.machine;

import java.time.Duration;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import oshi.hardware.CentralProcessor;
import oshi.hardware.CentralProcessor.TickType;
import oshi.hardware.GlobalMemory;

/** Measures the CPU use of programs outside Dandori: the machine's total, less ours. One thread uses it. */
public final class LoadMeter {
    /** Below this much unexplained load, a look at every process is not worth its cost. */
    private static final double WORTH_EXPLAINING = 0.2;

    /** The kernel's own work for our tasks, and the error of its sampled totals, grow with their use. */
    private static final double OWN_USE_MARGIN = 1.03;

    private final CentralProcessor processor;
    private final GlobalMemory memory;
    private final DoubleSupplier taskSeconds;
    private final boolean linux = Machine.os().equals("linux");
    private long[] ticks;
    private long nanos = System.nanoTime();
    private double ownSeconds;
    private @Nullable DandoriCpuTime dandoriCpu;
    private double dandoriSeconds;

    /**
     * @param load CPUs kept busy by others since the last reading
     * @param sure false where some of that may yet turn out to be Dandori's
     */
    public record Reading(double load, boolean sure, long freeMemory) {}

    /** @param taskSeconds the CPU time of all this agent's tasks so far */
    public LoadMeter(Machine machine, DoubleSupplier taskSeconds) {
        this.taskSeconds = taskSeconds;
        processor = machine.system().getHardware().getProcessor();
        memory = machine.system().getHardware().getMemory();
        ticks = processor.getSystemCpuLoadTicks();
        ownSeconds = ownSeconds();
    }

    public Reading read() {
        long[] ticksNow = processor.getSystemCpuLoadTicks();
        long now = System.nanoTime();
        double ownNow = ownSeconds();
        double seconds = (now - nanos) / 1e9;
        double busy = (busyMillis(ticksNow) - busyMillis(ticks)) / 1000.0;
        double load = (busy - OWN_USE_MARGIN * (ownNow - ownSeconds)) / seconds;
        ticks = ticksNow;
        nanos = now;
        ownSeconds = ownNow;

        boolean sure = true;
        if (load < WORTH_EXPLAINING || !linux) {
            dandoriCpu = null;
        } else if (dandoriCpu == null) {
            dandoriCpu = new DandoriCpuTime();
            dandoriSeconds = dandoriCpu.cpuSeconds();
            sure = false;
        } else {
            double dandoriNow = dandoriCpu.cpuSeconds();
            load = Math.min(load, (busy - OWN_USE_MARGIN * (dandoriNow - dandoriSeconds)) / seconds);
            dandoriSeconds = dandoriNow;
        }
        load = Math.min(processor.getLogicalProcessorCount(), Math.max(0, load));
        return new Reading(Math.round(load * 100) / 100.0, sure, memory.getAvailable());
    }

    private double ownSeconds() {
        Duration agent = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
        return agent.toNanos() / 1e9 + taskSeconds.getAsDouble();
    }

    private static long busyMillis(long[] ticks) {
        return ticks[TickType.USER.getIndex()] + ticks[TickType.NICE.getIndex()] + ticks[TickType.SYSTEM.getIndex()];
    }
}
