package org.dandori.cli.slurm.submit;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.text.Printable;

/**
 * The GPUs that a job or a step asks for. Counts that are 0 were not given.
 *
 * @param kind empty for any
 */
public record GpuWish(int total, int perNode, int perTask, String kind) {
    private static final Pattern AMOUNT = Pattern.compile("(?:([^:]*[^:\\d][^:]*|\\d+(?=:)):?)??(\\d{1,4})?");

    private record Amount(String kind, int count) {}

    public static GpuWish of(Options options) {
        Amount total = amount(options.text("gpus", "0"));
        Amount perTask = amount(options.text("gpus-per-task", "0"));
        Amount perNode = amount(options.text("gpus-per-node", "0"));
        for (String resource : SlurmValues.items(options.text("gres"))) {
            String[] parts = resource.replaceFirst("^gres[:/]", "").split(":", 2);
            if (parts[0].equals("gpu")) {
                perNode = amount(parts.length > 1 ? parts[1] : "1");
            } else if (!resource.equalsIgnoreCase("none")) {
                throw invalid(resource);
            }
        }
        return new GpuWish(
                total.count,
                perNode.count,
                perTask.count,
                Stream.of(total.kind, perNode.kind, perTask.kind)
                        .filter(kind -> !kind.isEmpty())
                        .findFirst()
                        .orElse(""));
    }

    private static Amount amount(String text) {
        Matcher parts = AMOUNT.matcher(text);
        if (text.isEmpty() || text.contains(",") || !parts.matches()) {
            throw invalid(text);
        }
        return new Amount(
                Objects.requireNonNullElse(parts.group(1), ""),
                parts.group(2) == null ? 1 : Integer.parseInt(parts.group(2)));
    }

    private static SlurmFailure invalid(String text) {
        return new SlurmFailure("Invalid generic resource (gres) specification: " + Printable.quote(text)
                + "; only one kind of GPU can be asked for");
    }

    public int onNode(int nodes, int tasksOnNode) {
        return Math.max(Math.max(perNode, (total + nodes - 1) / nodes), perTask * tasksOnNode);
    }

    /** Whether a device is of its kind: {@code a100} names an "NVIDIA A100-SXM4-40GB", and {@code a10} does not. */
    boolean matches(String model) {
        String name = model.toLowerCase(Locale.ROOT);
        String parts = Stream.of(
                        kind.toLowerCase(Locale.ROOT).split("[^a-z0-9]+|(?<=[a-z])(?=\\d)|(?<=\\d)(?=[a-z])", -1))
                .collect(Collectors.joining("[^a-z0-9]*", "(?<![0-9])", "(?![0-9])"));
        return kind.isEmpty() || Pattern.compile(parts).matcher(name).find();
    }

    /** As {@code squeue} shows it. */
    String text() {
        int count = Math.max(total, Math.max(perNode, perTask));
        return count == 0 ? "" : "gres:gpu:" + (kind.isEmpty() ? "" : kind + ":") + count;
    }
}
