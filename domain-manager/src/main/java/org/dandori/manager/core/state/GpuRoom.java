package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.dandori.policy.Gpu;
import org.dandori.policy.GpuChoice;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** A scratch copy of what is free on one node's GPUs. It costs nothing until a task with GPUs asks. */
public final class GpuRoom {
    private final Supplier<List<Gpu>> source;
    private @Nullable List<Gpu> devices;

    GpuRoom(Supplier<List<Gpu>> source) {
        this.source = source;
    }

    public List<Gpu> devices() {
        if (devices == null) {
            devices = source.get();
        }
        return devices;
    }

    /** How many of the task's processes find their GPUs here. */
    public int count(TaskEntry task) {
        return task.like().gpus() == 0
                ? Integer.MAX_VALUE
                : GpuChoice.count(within(task.spec(), task.gpuModel), task.spec());
    }

    /** The amount, with as many GPUs as are of use to the task. A plain sum would count unsuitable ones and scraps. */
    public Amount limit(Amount amount, TaskEntry task) {
        return task.like().gpus() == 0
                ? amount
                : amount.withGpus(count(task) * Amount.of(task.spec()).gpus());
    }

    /** Keeps a reservation's devices from others, and tells whether they are all free for it already. */
    public boolean reserve(Reservation reservation, NodeEntry node) {
        Task task = reservation.task.spec();
        boolean free = true;
        for (int ranks = task.gpus() == 0 ? 0 : reservation.ranks.getOrDefault(node, 0); ranks > 0; ranks--) {
            List<Integer> places = choose(task, reservation.task.gpuModel);
            if (places.isEmpty()) {
                free = false;
                closeEmptiest(task, within(task, reservation.task.gpuModel));
            } else {
                devices = GpuChoice.less(devices(), task, places);
            }
        }
        return free;
    }

    List<Integer> choose(Task task, String model) {
        return GpuChoice.choose(within(task, model), task);
    }

    /** Small shares would otherwise keep every device from ever coming free. */
    private void closeEmptiest(Task task, List<Gpu> wanted) {
        List<Gpu> changed = new ArrayList<>(devices());
        IntStream.range(0, wanted.size())
                .filter(place -> wanted.get(place).open() && wanted.get(place).suits(task))
                .boxed()
                .sorted(Comparator.comparingDouble(place -> -wanted.get(place).freeShare()))
                .limit(task.gpus())
                .forEach(place -> changed.set(place, changed.get(place).withFree(0, 0)));
        devices = changed;
    }

    /** A claim's model counts only while the node offers enough of it, so that no task waits for ever. */
    private List<Gpu> within(Task task, String model) {
        List<Gpu> all = devices();
        if (model.isEmpty()) {
            return all;
        }
        List<Gpu> chosen = all.stream()
                .map(gpu -> gpu.model().equals(model) ? gpu : gpu.withOpen(false))
                .toList();
        int ranks = GpuChoice.count(chosen.stream().map(Gpu::emptied).toList(), task);
        return ranks >= task.ranks() ? chosen : all;
    }
}
