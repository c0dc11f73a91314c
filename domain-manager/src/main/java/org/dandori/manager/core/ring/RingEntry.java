package org.dandori.manager.core.ring;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.manager.core.placement.ClaimSet;
import org.dandori.manager.core.ring.IssuedTokens.Token;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.policy.GpuChoice;
import org.dandori.policy.Target;
import org.dandori.table.Task;

/** One group's ring, as far as the supervisor knows it: who is in it and which tokens it was given. */
final class RingEntry {
    final String group;

    /** The master first. */
    List<NodeEntry> members = List.of();

    /** The session in which the master was told so. */
    long masterSession = -1;

    int cpus;
    final Set<Token> tokens = new LinkedHashSet<>();
    int tokenCpus;
    boolean overloaded;
    double overloadedAt;

    // What the master has yet to hear.
    final Set<Token> issued = new LinkedHashSet<>();
    final List<Long> revoked = new ArrayList<>();

    RingEntry(String group) {
        this.group = group;
    }

    /** Twice what it could run at once keeps it fed, and bounds its master's queue. */
    boolean full() {
        return tokenCpus >= 2 * cpus;
    }

    boolean couldRun(TaskEntry task, ClaimSet.Shape shape) {
        return members.stream().anyMatch(node -> !shape.avoid().contains(node.name) && node.suits(task));
    }

    RingMessage.Token message(Token token) {
        Task task = token.task().spec();
        // A node would take the token again and again while other programs use its GPUs, and the rest would never see
        // it.
        Predicate<NodeEntry> offersGpus = node -> GpuChoice.count(node.gpus.offered(), task) > 0;
        Predicate<NodeEntry> fits = node -> !token.shape().avoid().contains(node.name) && node.suits(token.task());
        Predicate<NodeEntry> wanted =
                task.gpus() > 0 && members.stream().anyMatch(fits.and(offersGpus)) ? fits.and(offersGpus) : fits;
        List<String> avoid =
                members.stream().filter(wanted.negate()).map(node -> node.name).toList();
        // Members count whole devices, and the manager sees to shares.
        int gpus = task.gpuNeeds().isShare() ? 0 : task.gpus();
        return new RingMessage.Token(
                token.number(), task.cpus(), task.memory(), gpus, task.exclusive(), avoid, (Target.Ring)
                        token.shape().target());
    }
}
