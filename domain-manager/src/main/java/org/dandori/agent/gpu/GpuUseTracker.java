package org.dandori.agent.gpu;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.gpu.GpuUse;
import org.dandori.internal.text.Sizes;

/** Keeps each device in its place from look to look, and judges who is using it. It reads no clock and is not locked. */
final class GpuUseTracker {
    /** A device without a task that is busier than this, or fuller than both limits, runs a game or the like. */
    private static final int BUSY_PERCENT = 50;

    private static final double FULL_PART = 0.25;
    private static final long FULL_BYTES = 2L << 30;

    /** A desktop's memory is counted in whole steps, so that its small changes are no news to schedulers. */
    private static final long MEMORY_STEP = 256L << 20;

    /** For so many seconds after a run, a device's figures may still be the run's. */
    private static final double AFTERMATH = 3;

    private static final int IDLE_PERCENT = 5;
    private static final double IDLE_SECONDS = 30;

    private final List<Entry> entries = new ArrayList<>();

    /** For each run and device, the run's time when that was last seen working. */
    private final Map<Long, Map<Integer, Double>> busyAt = new TreeMap<>();

    private static final class Entry {
        FoundGpu gpu;
        GpuUse use = GpuUse.UNKNOWN;
        double releasedAt = Double.NEGATIVE_INFINITY;

        Entry(FoundGpu gpu) {
            this.gpu = gpu;
        }
    }

    List<FoundGpu> devices() {
        return entries.stream().map(entry -> entry.gpu).toList();
    }

    void append(FoundGpu gpu) {
        entries.add(new Entry(gpu));
    }

    void take(long run, List<Integer> places) {
        Map<Integer, Double> times = new TreeMap<>();
        places.forEach(place -> times.put(place, 0.0));
        busyAt.put(run, times);
    }

    void release(long run, double now) {
        Map<Integer, Double> held = busyAt.remove(run);
        if (held != null) {
            held.keySet().forEach(place -> entries.get(place).releasedAt = now);
        }
    }

    /**
     * @param ours the processes of this agent's runs
     * @param runSeconds how long each run has been running
     * @param now when the look began
     */
    GpuReport judge(GpuListing listing, Set<Long> ours, Map<Long, Double> runSeconds, double now) {
        Set<Entry> seen = new HashSet<>();
        listing.devices().forEach(gpu -> seen.add(enter(gpu)));
        for (int place = 0; place < entries.size(); place++) {
            Entry entry = entries.get(place);
            String missing = listing.problem().isEmpty() ? "it is no longer listed" : "its driver does not list it now";
            entry.use = seen.contains(entry) ? use(entry, ours, isHeld(place, now)) : new GpuUse(null, 0, 0, missing);
        }
        return new GpuReport(
                entries.stream().map(entry -> entry.gpu.device()).toList(),
                entries.stream().map(entry -> entry.use).toList(),
                listing.problem(),
                idle(runSeconds));
    }

    private Entry enter(FoundGpu gpu) {
        for (Entry entry : entries) {
            FoundGpu known = entry.gpu;
            if (known.vendor() != gpu.vendor()) {
                continue;
            }
            // A device that the agent was told of is the same one, whether or not a tool describes it just now.
            if (known.device().id().equals(gpu.device().id()) || isNameOf(known, gpu)) {
                entry.gpu = gpu;
                return entry;
            }
            if (isNameOf(gpu, known)) {
                entry.gpu = new FoundGpu(known.vendor(), known.device(), known.name(), null, 0, List.of());
                return entry;
            }
        }
        Entry entry = new Entry(gpu);
        entries.add(entry);
        return entry;
    }

    private static boolean isNameOf(FoundGpu bare, FoundGpu described) {
        return bare.equals(FoundGpu.named(bare.vendor(), bare.name()))
                && !described.device().model().isEmpty()
                && (described.name().equals(bare.name())
                        || described.device().id().startsWith(bare.name()));
    }

    private boolean isHeld(int place, double now) {
        return now < entries.get(place).releasedAt + AFTERMATH
                || busyAt.values().stream().anyMatch(held -> held.containsKey(place));
    }

    private static GpuUse use(Entry entry, Set<Long> ours, boolean held) {
        FoundGpu gpu = entry.gpu;
        int percent = Objects.requireNonNullElse(gpu.percent(), 0);
        long memory = gpu.device().memory();
        String withheld = gpu.clients().stream()
                .filter(client -> !ours.contains(client.pid()))
                .max(Comparator.comparingLong(FoundGpu.Client::memory))
                .map(client -> "process " + client.pid() + ", which is no task, is using it"
                        + (client.memory() > 0 ? " (" + Sizes.format(client.memory()) + ")" : ""))
                .orElse("");
        // The figures tell of others only while no task could be behind them.
        boolean tasksOnIt = held || gpu.clients().stream().anyMatch(client -> ours.contains(client.pid()));
        if (withheld.isEmpty() && !tasksOnIt && percent >= BUSY_PERCENT) {
            withheld = "another program keeps it " + percent + "% busy";
        } else if (withheld.isEmpty() && !tasksOnIt && gpu.usedMemory() >= Math.max(FULL_BYTES, FULL_PART * memory)) {
            withheld = "other programs are using " + Sizes.format(gpu.usedMemory()) + " of its memory";
        }
        long others = tasksOnIt ? Math.min(entry.use.otherMemory(), gpu.usedMemory()) : gpu.usedMemory();
        return new GpuUse(
                gpu.percent(), gpu.usedMemory(), withheld.isEmpty() ? others / MEMORY_STEP * MEMORY_STEP : 0, withheld);
    }

    private List<GpuReport.Idle> idle(Map<Long, Double> runSeconds) {
        List<GpuReport.Idle> idle = new ArrayList<>();
        busyAt.forEach((run, held) -> {
            double seconds = runSeconds.getOrDefault(run, 0.0);
            for (Map.Entry<Integer, Double> device : held.entrySet()) {
                Integer percent = entries.get(device.getKey()).use.percent();
                if (percent == null || percent >= IDLE_PERCENT) {
                    device.setValue(seconds);
                } else if (seconds - device.getValue() >= IDLE_SECONDS) {
                    idle.add(new GpuReport.Idle(run, device.getKey(), Math.floor(seconds - device.getValue())));
                }
            }
        });
        return idle;
    }
}
