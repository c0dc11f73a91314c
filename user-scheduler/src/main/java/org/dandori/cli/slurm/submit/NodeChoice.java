package org.dandori.cli.slurm.submit;

import java.util.List;
import java.util.Set;
import java.util.StringTokenizer;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.Printable;
import org.dandori.table.Requirements;

/**
 * The nodes that a job may use.
 *
 * @param requires what says so to the manager
 * @param foreignPartition it named a partition that is no group here, and may go anywhere
 */
record NodeChoice(List<SlurmNode> nodes, Requirements requires, boolean foreignPartition) {
    static NodeChoice of(Options options, List<SlurmNode> all, GpuWish gpus) {
        List<String> partitions = SlurmValues.items(options.text("partition"));
        boolean anywhere = partitions.contains(SlurmJob.WHOLE_PARTITION);
        List<String> groups = partitions.stream()
                .filter(name ->
                        !anywhere && all.stream().anyMatch(node -> node.group().equals(name)))
                .toList();
        List<SlurmNode> inGroups = all.stream()
                .filter(node -> node.acceptsUser() && (groups.isEmpty() || groups.contains(node.group())))
                .toList();
        List<String> listed = HostLists.expand(options.text("nodelist"));
        for (String name : listed) {
            if (all.stream().noneMatch(node -> node.name().equals(name))) {
                throw new SlurmFailure("Invalid node name specified: there is no node " + Printable.quote(name));
            }
        }
        Set<String> excluded = Set.copyOf(HostLists.expand(options.text("exclude")));
        String constraint = options.text("constraint");
        requireKnown(constraint, all);
        if (!gpus.kind().isEmpty()
                && all.stream().flatMap(node -> node.gpuModels().stream()).noneMatch(gpus::matches)) {
            throw new SlurmFailure("Requested node configuration is not available: no node has a GPU of the kind "
                    + Printable.quote(gpus.kind()));
        }
        List<SlurmNode> left = inGroups.stream()
                .filter(node -> (listed.isEmpty() || listed.contains(node.name()))
                        && !excluded.contains(node.name())
                        && (constraint.isEmpty() || holds(constraint, node.features()))
                        && (gpus.kind().isEmpty() || node.gpuModels().stream().anyMatch(gpus::matches)))
                .toList();
        if (left.isEmpty() && !inGroups.isEmpty()) {
            throw new SlurmFailure("Requested node configuration is not available: no node meets all that it asks");
        }
        boolean narrowed = left.size() < inGroups.size() || !listed.isEmpty() || !constraint.isEmpty();
        List<String> names = narrowed ? left.stream().map(SlurmNode::name).toList() : List.of();
        return new NodeChoice(
                left,
                new Requirements(List.of(), List.of(), groups, names, List.of(), List.of()),
                !partitions.isEmpty() && !anywhere && groups.isEmpty());
    }

    /** An alternative that no node has is harmless, as long as one that some node has remains. */
    private static void requireKnown(String constraint, List<SlurmNode> nodes) {
        if (constraint.contains("*") || constraint.contains("[")) {
            throw JobOptionTables.unsupported("counts or brackets in --constraint");
        }
        if (!constraint.isEmpty() && nodes.stream().noneMatch(node -> holds(constraint, node.features()))) {
            throw new SlurmFailure("Invalid feature specification: no node has " + Printable.quote(constraint)
                    + " for --constraint; 'dandori node set NODE --label' gives a node a feature");
        }
    }

    private static boolean holds(String constraint, List<String> features) {
        return holds(new StringTokenizer(constraint, "&,|()", true), features);
    }

    /** From left to right, as in Slurm. */
    private static boolean holds(StringTokenizer tokens, List<String> features) {
        boolean result = true;
        boolean either = false;
        while (tokens.hasMoreTokens()) {
            String token = tokens.nextToken().strip();
            switch (token) {
                case ")" -> {
                    return result;
                }
                case "&", ",", "|" -> either = token.equals("|");
                case "" -> {}
                default -> {
                    boolean next = token.equals("(") ? holds(tokens, features) : features.contains(token);
                    result = either ? result || next : result && next;
                }
            }
        }
        return result;
    }
}
