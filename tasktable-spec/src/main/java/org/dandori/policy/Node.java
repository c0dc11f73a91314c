package org.dandori.policy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A machine that is up.
 *
 * @param speed of one CPU; 1 is the reference
 * @param capacity what it offers to the domain
 * @param free the part of that which no task holds, whoever's
 * @param load CPUs kept busy by programs outside Dandori, beyond any that the machine has and does not offer
 * @param open whether it takes new tasks of this user
 * @param gpus its devices one by one. Of these, {@code capacity} counts the open ones, and {@code free} those that are wholly free
 * @param containers its runtimes for tasks with an image, of {@code apptainer} and {@code podman}
 * @param closure when its opening hours next end, to the minute; null if they do not, or it is closed already
 */
public record Node(
        String name,
        double speed,
        Resources capacity,
        Resources free,
        double load,
        boolean open,
        String group,
        String arch,
        String os,
        List<String> labels,
        List<Gpu> gpus,
        List<String> containers,
        @Nullable Closure closure) {
    public Node {
        containers = List.copyOf(containers);
        labels = List.copyOf(labels);
        gpus = gpus.isEmpty() && capacity.gpus() > 0
                ? leavingFree(Collections.nCopies(capacity.gpus(), Gpu.idle("", 0, 0)), free.gpus())
                : List.copyOf(gpus);
        if (!(speed > 0) || Double.isInfinite(speed)) {
            throw new IllegalArgumentException("the speed of node " + name + " must be a number above 0");
        }
    }

    /** A node without opening hours. */
    public Node(
            String name,
            double speed,
            Resources capacity,
            Resources free,
            double load,
            boolean open,
            String group,
            String arch,
            String os,
            List<String> labels,
            List<Gpu> gpus,
            List<String> containers) {
        this(name, speed, capacity, free, load, open, group, arch, os, labels, gpus, containers, null);
    }

    /** A node that can run any image. */
    public Node(
            String name,
            double speed,
            Resources capacity,
            Resources free,
            double load,
            boolean open,
            String group,
            String arch,
            String os,
            List<String> labels,
            List<Gpu> gpus) {
        this(name, speed, capacity, free, load, open, group, arch, os, labels, gpus, ContainerRuntimes.NAMES, null);
    }

    /** A node whose GPUs are only counted. */
    public Node(
            String name,
            double speed,
            Resources capacity,
            Resources free,
            double load,
            boolean open,
            String group,
            String arch,
            String os,
            List<String> labels) {
        this(name, speed, capacity, free, load, open, group, arch, os, labels, List.of());
    }

    /** An idle, open node with memory to spare and no GPU. */
    public static Node idle(String name, double speed, int cpus) {
        Resources all = new Resources(cpus, Long.MAX_VALUE, 0);
        return new Node(name, speed, all, all, 0, true, "", "", "", List.of());
    }

    public Node withFree(Resources value) {
        return new Node(
                name,
                speed,
                capacity,
                value,
                load,
                open,
                group,
                arch,
                os,
                labels,
                leavingFree(gpus, value.gpus()),
                containers,
                closure);
    }

    public Node withContainers(List<String> runtimes) {
        return new Node(name, speed, capacity, free, load, open, group, arch, os, labels, gpus, runtimes, closure);
    }

    public Node withClosure(@Nullable Closure value) {
        return new Node(name, speed, capacity, free, load, open, group, arch, os, labels, gpus, containers, value);
    }

    /** The same node with these devices, which its capacity and free room then count. */
    public Node withGpus(List<Gpu> devices) {
        return new Node(
                name,
                speed,
                new Resources(capacity.cpus(), capacity.memory(), (int)
                        devices.stream().filter(Gpu::open).count()),
                new Resources(free.cpus(), free.memory(), (int)
                        devices.stream().filter(Gpu::isFree).count()),
                load,
                open,
                group,
                arch,
                os,
                labels,
                devices,
                containers,
                closure);
    }

    /** The node as a process sees it that has the GPUs at these places, to ask {@link Estimates} about. All, if none are named. */
    public Node onGpus(List<Integer> places) {
        return places.isEmpty()
                ? this
                : withGpus(places.stream()
                        .filter(place -> place < gpus.size())
                        .map(place -> gpus.get(place).withOpen(true))
                        .toList());
    }

    /** Whether one process of the task fits once the node is empty. */
    public boolean holds(Task task) {
        return capacity.holds(task)
                && ContainerRuntimes.canRun(containers, task.image())
                && (task.gpus() == 0 || !GpuChoice.options(gpus, task).isEmpty());
    }

    /** Whether one process of the task fits now. */
    public boolean hasRoomFor(Task task) {
        return task.cpus() <= free.cpus() && task.memory() <= free.memory() && GpuChoice.count(gpus, task) > 0;
    }

    /** Frees devices, or takes the first free ones, until so many are free. */
    private static List<Gpu> leavingFree(List<Gpu> gpus, int count) {
        List<Gpu> changed = new ArrayList<>();
        long surplus = gpus.isEmpty() ? 0 : gpus.stream().filter(Gpu::isFree).count() - count;
        for (Gpu gpu : gpus) {
            if (surplus > 0 && gpu.isFree()) {
                surplus--;
                changed.add(gpu.withFree(0, 0));
            } else if (surplus < 0 && gpu.open() && !gpu.isFree()) {
                surplus++;
                changed.add(gpu.emptied());
            } else {
                changed.add(gpu);
            }
        }
        return changed;
    }

    /** The share of its speed that a task gets when all CPUs are in use beside the outside load; 1 without any. */
    public double share() {
        return load <= 0 ? 1 : capacity.cpus() / (capacity.cpus() + load);
    }
}
