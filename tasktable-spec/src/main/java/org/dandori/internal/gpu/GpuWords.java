package org.dandori.internal.gpu;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Gpu;
import org.dandori.policy.GpuChoice;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Task;

/** GPUs, and what tasks need of them, in words. */
public final class GpuWords {
    private static final int MOST_MODELS = 6;

    private GpuWords() {}

    /** Such as {@code 2 GPUs} or {@code 0.25 of a GPU}. */
    public static String amount(double gpus) {
        return figure(gpus) + (gpus > 0 && gpus < 1 ? " of a GPU" : gpus == 1 ? " GPU" : " GPUs");
    }

    /** A number of GPUs, without the error that counting shares in steps has added. */
    public static String figure(double gpus) {
        return Numbers.format(rounded(gpus));
    }

    public static double rounded(double gpus) {
        return Math.round(gpus * 1000) / 1000.0;
    }

    /** All that each of the task's processes needs of GPUs. */
    public static String needs(Task task) {
        GpuNeeds needs = task.gpuNeeds();
        return amount(task.gpus() * needs.share())
                + (needs.memory() > 0 ? " with " + Sizes.format(needs.memory()) + (task.gpus() > 1 ? " each" : "") : "")
                + (needs.models().isEmpty()
                        ? ""
                        : " of the model "
                                + needs.models().stream().map(Printable::quote).collect(Collectors.joining(", ")));
    }

    /** The kinds of device among these, each with the figures that decide whether it suits the task. */
    public static String kinds(Stream<Gpu> gpus, Task task) {
        List<String> kinds = gpus.map(gpu -> kind(gpu, task)).distinct().toList();
        return String.join(", ", kinds.subList(0, Math.min(MOST_MODELS, kinds.size())))
                + (kinds.size() > MOST_MODELS ? " and " + (kinds.size() - MOST_MODELS) + " more" : "");
    }

    /**
     * Completes "the task", if it is not the mere number of their GPUs that keeps it off all these nodes; otherwise
     * empty.
     */
    public static String misfit(Task task, List<List<Gpu>> nodes) {
        if (nodes.stream().noneMatch(gpus -> gpus.size() >= task.gpus())
                || nodes.stream().anyMatch(gpus -> GpuChoice.count(gpus, task) > 0)) {
            return "";
        }
        return "needs " + needs(task) + ", which no node has; the GPUs are "
                + kinds(nodes.stream().flatMap(List::stream), task);
    }

    private static String kind(Gpu gpu, Task task) {
        if (gpu.model().isEmpty()) {
            return "of an unknown model";
        }
        String memory = Sizes.format(gpu.memory());
        // A card that is sold as 24 GB has a little less.
        if (gpu.memory() < task.gpuNeeds().memory()
                && memory.equals(Sizes.format(task.gpuNeeds().memory()))) {
            memory = (gpu.memory() >> 20) + "M, just under " + memory;
        }
        return Printable.line(gpu.model()) + " (" + memory
                + (gpu.slice() && task.gpus() > 1 ? "; a process can use only one slice" : "")
                + (gpu.open() ? "" : "; in other use just now") + ")";
    }
}
