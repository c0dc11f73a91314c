package org.dandori.cli.node;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Fields;
import org.dandori.cli.output.Words;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.gpu.GpuStatus;
import org.dandori.internal.gpu.GpuUse;
import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;

/** A node's GPUs, for people and for scripts. */
final class GpuLines {
    private GpuLines() {}

    /**
     * Scripts rely on these names.
     *
     * @param utilization percent; null where the device does not say
     * @param usedShare the part that tasks hold
     * @param withheld why it is not given out; null if it is
     */
    record GpuJson(
            String id,
            String vendor,
            String model,
            long memory,
            long usedMemory,
            @Nullable Integer utilization,
            double usedShare,
            @Nullable String withheld) {}

    static List<GpuJson> json(NodeStatus node) {
        return IntStream.range(0, node.inventory().gpus())
                .mapToObj(place -> json(node, place))
                .toList();
    }

    static void print(Context context, NodeStatus node) {
        List<GpuJson> gpus = json(node);
        Fields.print(context, "GPUs", gpus.isEmpty() ? "" : node.usedGpus() + " of " + gpus.size() + " in use");
        for (int place = 0; place < gpus.size(); place++) {
            Fields.print(context, "GPU " + place, describe(gpus.get(place), holders(node, place)));
        }
        Fields.print(context, "GPU fault", node.inventory().gpuProblem());
    }

    /** The models, such as {@code 2 x Tesla T4}, for a table of nodes. */
    static String models(NodeStatus node) {
        Map<String, Long> counts = node.inventory().gpuDevices().stream()
                .map(device -> device.model().replaceFirst("^NVIDIA (GeForce )?", ""))
                .filter(model -> !model.isEmpty())
                .collect(Collectors.groupingBy(model -> model, LinkedHashMap::new, Collectors.counting()));
        Stream<String> models = counts.entrySet().stream()
                .map(model -> (model.getValue() > 1 ? model.getValue() + " x " : "") + model.getKey());
        return Stream.concat(
                        models, node.inventory().gpuProblem().isEmpty() ? Stream.empty() : Stream.of("(driver fault)"))
                .collect(Collectors.joining(", "));
    }

    private static GpuJson json(NodeStatus node, int place) {
        GpuDevice device = node.inventory().gpuDevice(place);
        GpuStatus status = place < node.gpus().size()
                ? node.gpus().get(place)
                : new GpuStatus(device.offer(GpuUse.UNKNOWN), GpuUse.UNKNOWN);
        GpuUse use = status.use();
        return new GpuJson(
                device.id(),
                device.vendor(),
                device.model(),
                device.memory(),
                use.usedMemory(),
                use.percent(),
                GpuWords.rounded(1 - status.offer().freeShare()),
                use.withheld().isEmpty() ? null : use.withheld());
    }

    private static String describe(GpuJson gpu, List<String> holders) {
        StringJoiner text = new StringJoiner(", ");
        if (!gpu.model().isEmpty()) {
            text.add(gpu.model());
        }
        if (gpu.memory() > 0) {
            text.add((gpu.usedMemory() > 0 ? Sizes.format(gpu.usedMemory()) + " used of " : "")
                    + Sizes.format(gpu.memory()));
        }
        if (gpu.utilization() != null) {
            text.add(gpu.utilization() + "% busy");
        }
        return text
                + (holders.isEmpty()
                        ? ""
                        : (text.length() == 0 ? "" : "\n")
                                + (gpu.usedShare() < 1 ? GpuWords.figure(gpu.usedShare()) + " of it is " : "")
                                + "held by " + Words.some(holders, 4))
                + (gpu.withheld() == null ? "" : "\nnot given out: " + gpu.withheld());
    }

    private static List<String> holders(NodeStatus node, int place) {
        return node.running().stream()
                .filter(run -> run.gpus().contains(place))
                .map(run -> run.job().isEmpty() ? run.user() : run.job() + "/" + run.task())
                .toList();
    }
}
