package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.text.Choices;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** Whether tasks could ever run on the nodes that there are, and if not, why. */
public final class Fit {
    private Fit() {}

    /** Whether the nodes, empty, have room for all of the task's ranks. */
    public static boolean ranks(TaskEntry task, Stream<NodeEntry> nodes) {
        return ranks(task.spec(), task.mostRanksOnANode(), nodes);
    }

    public static boolean ranks(Task task, int mostOnANode, Stream<NodeEntry> nodes) {
        long ranks = 0;
        for (Iterator<NodeEntry> each = nodes.iterator(); ranks < task.ranks() && each.hasNext(); ) {
            ranks += Math.min(mostOnANode, each.next().ranksOf(task));
        }
        return ranks >= task.ranks();
    }

    /** Refuses a task that no node can fit, and otherwise gives warnings about what will have to wait. */
    public static List<String> check(World world, UserEntry user, JobSpec spec, List<Task> tasks) {
        List<NodeEntry> nodes = world.nodesAccepting(user);
        String unfit = "";
        String overQuota = "";
        String tooOld = "";
        String noSnapshots = "";
        String uncounted = "";
        Set<String> excluded = new LinkedHashSet<>();
        AbilityNeeds abilityNeeds = new AbilityNeeds(spec);
        Amount quota = user.quota();
        for (Task row : tasks) {
            if (unfit.isEmpty() && !nodes.isEmpty() && !fits(row, nodes)) {
                unfit = named(row) + misfit(row, nodes) + aboutClosedNodes(world, user, row, nodes);
                if (!spec.waitForNodes()) {
                    throw Refusals.badTask(row.id(), unfit);
                }
            }
            if (tooOld.isEmpty()) {
                String misfit = abilityNeeds.misfit(row, nodes);
                tooOld = misfit.isEmpty() ? "" : named(row) + misfit;
            }
            if (noSnapshots.isEmpty()
                    && row.migrate() == Migrate.SNAPSHOT
                    && !nodes.isEmpty()
                    && nodes.stream().noneMatch(node -> node.inventory().snapshots() && node.ranksOf(row) > 0)) {
                noSnapshots = named(row) + "has 'migrate: snapshot', but no node for it can take snapshots";
            }
            String lacking = row.uses().isEmpty() ? "" : world.resources.misfit(row);
            if (!lacking.isEmpty() && !spec.waitForNodes()) {
                throw Refusals.badTask(row.id(), named(row) + lacking);
            }
            uncounted = uncounted.isEmpty() && !lacking.isEmpty() ? named(row) + lacking : uncounted;
            for (String entry : row.requires().node()) {
                if (Choices.excludes(entry)) {
                    excluded.add(entry);
                }
            }
            Amount each = Amount.of(row);
            if (overQuota.isEmpty() && quota.count(each) < row.ranks()) {
                overQuota = named(row)
                        + quota.shortfall(
                                each.times(row.ranks()),
                                user.limit().count(each) < row.ranks() ? "your quota is" : "your team's quota is");
            }
        }
        List<String> notes = new ArrayList<>();
        if (nodes.isEmpty()) {
            notes.add(
                    world.nodes.isEmpty()
                            ? "the domain has no nodes yet; the job waits for one"
                            : "no node accepts " + user.name() + "'s tasks; the job waits for one");
        }
        if (!unfit.isEmpty()) {
            notes.add(unfit + "; it waits for a node");
        }
        if (!tooOld.isEmpty()) {
            notes.add(tooOld + "; it waits until then");
        }
        if (!noSnapshots.isEmpty()) {
            notes.add(noSnapshots + "; if it must move, it starts afresh ('dandori doctor NODE' says why)");
        }
        if (!uncounted.isEmpty()) {
            notes.add(uncounted + "; it waits until then");
        }
        excluded.stream()
                .limit(Wording.MOST_NAMES)
                .filter(entry -> world.nodes.keySet().stream().noneMatch(name -> Choices.matches(entry, name)))
                .forEach(entry -> notes.add(Printable.quote(entry) + " excludes no node"
                        + Nearest.hint(Choices.pattern(entry), world.nodes.keySet())));
        if (!overQuota.isEmpty()) {
            notes.add(overQuota + "; it waits until an admin raises that");
        }
        return notes;
    }

    /** The user sees such a node in the list of nodes, and would not believe that none fits. */
    private static String aboutClosedNodes(World world, UserEntry user, Task task, List<NodeEntry> accepting) {
        Set<NodeEntry> open = Set.copyOf(accepting);
        return world.nodes.values().stream()
                .filter(node -> !open.contains(node) && node.ranksOf(task) > 0)
                .findFirst()
                .map(node -> "; that leaves out " + node.name + ", which does not accept " + user.name() + "'s tasks")
                .orElse("");
    }

    /** Puts a node that fits first, as the next task is likely to fit it too. */
    public static boolean fits(Task task, List<NodeEntry> nodes) {
        long ranks = 0;
        for (int index = 0; index < nodes.size(); index++) {
            ranks += nodes.get(index).ranksOf(task);
            if (ranks >= task.ranks()) {
                Collections.swap(nodes, 0, index);
                return true;
            }
        }
        return false;
    }

    /** Why none of the nodes can ever run the task, with both numbers. */
    public static String misfit(Task task, List<NodeEntry> nodes) {
        List<NodeEntry> allowed =
                nodes.stream().filter(node -> node.meets(task)).toList();
        if (allowed.isEmpty()) {
            return "requires " + Wording.of(task.requires()) + ", which no node has";
        }
        List<NodeEntry> meeting =
                allowed.stream().filter(node -> node.hasRuntimeFor(task)).toList();
        if (meeting.isEmpty()) {
            return ContainerRuntimes.needs(task.image()) + ", which works on no node"
                    + (allowed.size() < nodes.size() ? " that it may use" : "") + " ('dandori doctor "
                    + allowed.get(0).name + "' says why)";
        }
        String faults = meeting.stream()
                .filter(node ->
                        task.gpus() > 0 && !node.inventory().gpuProblem().isEmpty())
                .limit(2)
                .map(node -> "; on " + node.name + ", " + node.inventory().gpuProblem())
                .collect(Collectors.joining());
        String gpus = GpuWords.misfit(
                task, meeting.stream().map(node -> node.gpus.installed()).toList());
        if (!gpus.isEmpty()) {
            return gpus + faults;
        }
        Amount wanted = Amount.of(task);
        Amount largest = meeting.stream()
                .map(NodeEntry::capacity)
                .reduce(
                        Amount.NONE,
                        (one, other) -> new Amount(
                                Math.max(one.cpus(), other.cpus()),
                                Math.max(one.memory(), other.memory()),
                                Math.max(one.gpus(), other.gpus())));
        String which = meeting.size() == nodes.size() ? "node" : "node that meets its requirements";
        if (!largest.covers(wanted)) {
            return largest.shortfall(wanted, "but the largest " + which + " has") + faults;
        }
        long ranks = meeting.stream().mapToLong(node -> node.ranksOf(task)).sum();
        return ranks > 0
                ? "needs " + task.ranks() + " ranks at once, but all nodes together hold " + ranks
                : "needs " + Wording.plural(wanted.cpus(), "CPU") + ", " + Sizes.format(wanted.memory())
                        + " of memory and " + GpuWords.needs(task) + ", and no one " + which
                        + " has all of that";
    }

    private static String named(Task task) {
        return "task " + Printable.quote(task.id()) + " ";
    }
}
