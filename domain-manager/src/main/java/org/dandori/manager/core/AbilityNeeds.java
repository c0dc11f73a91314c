package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.Additions;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.table.DataFile;
import org.dandori.table.Task;

/** What an agent must be able to do to run a job's tasks, which keeps them off agents of an older release. */
final class AbilityNeeds {
    private final boolean keepsOutputs;

    AbilityNeeds(JobSpec spec) {
        keepsOutputs = spec.files().values().stream().anyMatch(DataFile::keep);
    }

    Set<Ability> of(Task task) {
        Set<Ability> needed = Additions.neededToRun(task);
        // Matching each task's outputs against the kept paths would cost every job time, to spare only old nodes.
        return keepsOutputs && !task.outputs().isEmpty() ? with(needed, Ability.KEEP) : needed;
    }

    private static Set<Ability> with(Set<Ability> needed, Ability more) {
        Set<Ability> all = EnumSet.of(more);
        all.addAll(needed);
        return all;
    }

    boolean areMetBy(NodeEntry node, Task task) {
        for (Ability ability : of(task)) {
            if (!node.can(ability)) {
                return false;
            }
        }
        return true;
    }

    /** Why the node cannot run the task. */
    String obstacle(NodeEntry node, Task task) {
        return "its agent is too old for " + lacking(List.of(node), task) + "; upgrade the node";
    }

    /** Completes "the task", if it would fit among these nodes but for their agents; otherwise empty. */
    String misfit(Task task, List<NodeEntry> nodes) {
        if (of(task).isEmpty() || nodes.isEmpty() || (task.ranks() == 1 && fitsAndIsAble(task, nodes.get(0)))) {
            return "";
        }
        List<NodeEntry> able =
                nodes.stream().filter(node -> areMetBy(node, task)).collect(Collectors.toCollection(ArrayList::new));
        if (Submissions.fits(task, able)) {
            // The next task is likely to fit the same node.
            Collections.swap(nodes, 0, nodes.indexOf(able.get(0)));
            return "";
        }
        List<NodeEntry> old = nodes.stream()
                .filter(node -> holdsOne(task, node) && !areMetBy(node, task))
                .toList();
        List<String> names = old.stream().map(node -> node.name).toList();
        return old.isEmpty()
                ? ""
                : "needs " + lacking(old, task) + ", which the agent on " + Explanations.some(names, names.size())
                        + " is too old for; upgrade " + (old.size() == 1 ? "that node" : "those nodes");
    }

    private boolean fitsAndIsAble(Task task, NodeEntry node) {
        return holdsOne(task, node) && areMetBy(node, task);
    }

    private static boolean holdsOne(Task task, NodeEntry node) {
        return node.meets(task) && node.capacity().covers(node.demand(task));
    }

    private String lacking(Collection<NodeEntry> nodes, Task task) {
        return of(task).stream()
                .filter(ability -> nodes.stream().anyMatch(node -> !node.can(ability)))
                .map(ability -> "'" + ability.word() + "'")
                .collect(Collectors.joining(" and "));
    }
}
