package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.Additions;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.table.DataFile;
import org.dandori.table.Task;

/** What an agent must be able to do to run a job's tasks, which keeps them off agents of an older release. */
public final class AbilityNeeds {
    private final boolean keepsOutputs;
    private final boolean slurm;

    AbilityNeeds(JobSpec spec) {
        slurm = spec.slurm() != null;
        keepsOutputs = spec.files().values().stream().anyMatch(DataFile::keep);
    }

    public Set<Ability> of(Task task) {
        Set<Ability> needed = Additions.neededToRun(task);
        if (slurm) {
            needed = Stream.concat(needed.stream(), Stream.of(Ability.SLURM)).collect(Collectors.toSet());
        }
        // Matching each task's outputs against the kept paths would cost every job time, to spare only old nodes.
        if (keepsOutputs && !task.outputs().isEmpty()) {
            Set<Ability> all = EnumSet.of(Ability.KEEP);
            all.addAll(needed);
            return all;
        }
        return needed;
    }

    public boolean areMetBy(NodeEntry node, Task task) {
        Set<Ability> needed = of(task);
        return needed.isEmpty() || needed.stream().allMatch(node.inventory()::can);
    }

    /** Why the node cannot run the task. */
    public String obstacle(NodeEntry node, Task task) {
        return "its agent is too old for " + lacking(List.of(node), task) + "; upgrade the node";
    }

    /** Completes "the task", if it would fit among these nodes but for their agents; otherwise empty. */
    public String misfit(Task task, List<NodeEntry> nodes) {
        if (of(task).isEmpty()
                || nodes.isEmpty()
                || (nodes.get(0).ranksOf(task) >= task.ranks() && areMetBy(nodes.get(0), task))) {
            return "";
        }
        List<NodeEntry> able =
                nodes.stream().filter(node -> areMetBy(node, task)).collect(Collectors.toCollection(ArrayList::new));
        if (Fit.fits(task, able)) {
            // The next task is likely to fit the same node.
            Collections.swap(nodes, 0, nodes.indexOf(able.get(0)));
            return "";
        }
        List<NodeEntry> old = nodes.stream()
                .filter(node -> node.ranksOf(task) > 0 && !areMetBy(node, task))
                .toList();
        List<String> names = old.stream().map(node -> node.name).toList();
        return old.isEmpty()
                ? ""
                : "needs " + lacking(old, task) + ", which the agent on " + Wording.some(names)
                        + " is too old for; upgrade " + (old.size() == 1 ? "that node" : "those nodes");
    }

    private String lacking(Collection<NodeEntry> nodes, Task task) {
        return of(task).stream()
                .filter(ability ->
                        nodes.stream().anyMatch(node -> !node.inventory().can(ability)))
                .map(ability -> "'" + ability.word() + "'")
                .collect(Collectors.joining(" and "));
    }
}
