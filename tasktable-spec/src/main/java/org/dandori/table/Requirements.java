package org.dandori.table;

import java.util.Collection;
import java.util.List;
import org.dandori.internal.text.Choices;

/**
 * What a node must be to run a task. An empty list asks for nothing. The node must match one entry each of
 * {@code arch}, {@code os}, {@code group} and {@code node}, and have all the {@code labels} and {@code paths}. Except in
 * {@code paths}, an entry may be a shell pattern, and one that starts with {@code !} excludes what it matches.
 */
public record Requirements(
        List<String> arch,
        List<String> os,
        List<String> group,
        List<String> node,
        List<String> labels,
        List<String> paths) {
    public static final Requirements NONE =
            new Requirements(List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    public Requirements {
        arch = List.copyOf(arch);
        os = List.copyOf(os);
        group = List.copyOf(group);
        node = List.copyOf(node);
        labels = List.copyOf(labels);
        paths = List.copyOf(paths);
    }

    /** Whether it asks for nothing. */
    public boolean isEmpty() {
        return arch.isEmpty()
                && os.isEmpty()
                && group.isEmpty()
                && node.isEmpty()
                && labels.isEmpty()
                && paths.isEmpty();
    }

    /** Whether such a node qualifies. Only the node itself can check {@code paths}, so they are left out. */
    public boolean admits(
            String nodeName, String nodeArch, String nodeOs, String nodeGroup, Collection<String> nodeLabels) {
        return allows(node, nodeName)
                && allows(arch, nodeArch)
                && allows(os, nodeOs)
                && allows(group, nodeGroup)
                && Choices.allMet(labels, nodeLabels);
    }

    private static boolean allows(List<String> choices, String value) {
        return choices.isEmpty() || Choices.allow(choices, value);
    }
}
