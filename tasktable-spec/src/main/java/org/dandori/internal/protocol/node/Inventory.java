package org.dandori.internal.protocol.node;

import java.util.List;
import java.util.stream.IntStream;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.gpu.GpuUse;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.json.Ability;
import org.dandori.policy.Gpu;
import org.jspecify.annotations.Nullable;

/**
 * What an agent offers.
 *
 * @param speed of one CPU; 1 is the reference
 * @param dedicated the node has no owner to yield to
 * @param local the agent runs in the manager's own process
 * @param snapshots whether CRIU works there
 * @param enforcement how limits are kept, in a few words, such as "cgroup v2"
 * @param addresses where other nodes might reach it, likeliest first
 * @param version the agent's release
 * @param abilities the agent's, as the words of {@link Ability}
 * @param gpuDevices one for each of its {@code gpus}; none from an agent of the first release
 * @param gpuProblem what a vendor's tool said when it failed to list the GPUs; empty if none did
 * @param containers null from an agent that knows no images
 */
public record Inventory(
        String host,
        String arch,
        String os,
        int cpus,
        long memory,
        int gpus,
        double speed,
        String group,
        List<String> labels,
        Accept accept,
        boolean dedicated,
        boolean local,
        boolean snapshots,
        String enforcement,
        List<String> addresses,
        String version,
        List<String> abilities,
        List<GpuDevice> gpuDevices,
        String gpuProblem,
        @Nullable ContainerRuntimes containers) {
    public Inventory {
        labels = List.copyOf(labels);
        addresses = List.copyOf(addresses);
        abilities = List.copyOf(abilities);
        gpuDevices = List.copyOf(gpuDevices);
        if (cpus < 1 || memory < 1 || gpus < 0 || gpus > 1024 || !(speed > 0) || Double.isInfinite(speed)) {
            throw new IllegalArgumentException("a node needs a CPU, some memory and a speed above 0");
        }
    }

    /** The same node, with the GPUs that its agent has found. */
    public Inventory withGpus(GpuReport report) {
        return new Inventory(
                host,
                arch,
                os,
                cpus,
                memory,
                report.devices().size(),
                speed,
                group,
                labels,
                accept,
                dedicated,
                local,
                snapshots,
                enforcement,
                addresses,
                version,
                abilities,
                report.devices(),
                report.problem(),
                containers);
    }

    public Inventory withContainers(ContainerRuntimes found) {
        return new Inventory(
                host,
                arch,
                os,
                cpus,
                memory,
                gpus,
                speed,
                group,
                labels,
                accept,
                dedicated,
                local,
                snapshots,
                enforcement,
                addresses,
                version,
                abilities,
                gpuDevices,
                gpuProblem,
                found);
    }

    /** The runtimes that a task may be sent for. An agent that cannot say is kept from such tasks by its abilities. */
    public List<String> possibleRuntimes() {
        return containers == null ? ContainerRuntimes.NAMES : containers.possible();
    }

    public List<String> workingRuntimes() {
        return containers == null ? List.of() : containers.working();
    }

    public Inventory withoutSnapshots() {
        return with(local, false);
    }

    /** The node that was in the manager's process, once the manager has gone to another machine. */
    public Inventory leftBehind() {
        return with(false, snapshots);
    }

    private Inventory with(boolean isLocal, boolean takesSnapshots) {
        return new Inventory(
                host,
                arch,
                os,
                cpus,
                memory,
                gpus,
                speed,
                group,
                labels,
                accept,
                dedicated,
                isLocal,
                takesSnapshots,
                enforcement,
                addresses,
                version,
                abilities,
                gpuDevices,
                gpuProblem,
                containers);
    }

    public boolean can(Ability ability) {
        return ability.isIn(abilities);
    }

    /** Its GPUs, as if nothing used them. */
    public List<Gpu> installedGpus() {
        return IntStream.range(0, gpus)
                .mapToObj(place -> gpuDevice(place).offer(GpuUse.UNKNOWN))
                .toList();
    }

    public GpuDevice gpuDevice(int place) {
        return place < gpuDevices.size() ? gpuDevices.get(place) : GpuDevice.UNDESCRIBED;
    }
}
