package org.dandori.manager.core.files;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.manager.core.placement.ClaimQueue;
import org.dandori.manager.core.placement.QueueEntry;
import org.dandori.manager.core.placement.StandingClaim;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/** Has nodes fetch a job's files before they are needed: for the tasks that are next there, and as its policy asks. */
public final class Prefetcher {
    /** A smaller file arrives about as fast as the order to fetch it. */
    private static final long WORTHWHILE_BYTES = 256 * 1024;

    private static final double PERIOD = 0.1;
    private static final int MOST_SETS = 256;

    private final World world;
    private final ClaimQueue queue;
    private final FileCatalog catalog;
    private final JobEntry job;
    /** The tasks that each node is fetching for, or has fetched for, and that have not started. */
    private final Map<NodeEntry, Set<TaskEntry>> expected = new LinkedHashMap<>();
    /** The policy's wishes for files that do not exist yet. */
    private final Map<String, List<String>> wishes = new HashMap<>();

    private final Set<String> told = new HashSet<>();
    private boolean worthwhile;
    private final Runnable lookSoon;

    public Prefetcher(World world, ClaimQueue queue, JobEntry job, FileCatalog catalog) {
        this.world = world;
        this.queue = queue;
        this.job = job;
        this.catalog = catalog;
        lookSoon = world.delayed(PERIOD, this::fetchForNext);
    }

    /** Whether the node was told to fetch something, and so may ask for the job's files. */
    boolean hasTold(String node) {
        return told.contains(node);
    }

    void noticed(FileEntry file) {
        worthwhile |= file.size() >= WORTHWHILE_BYTES && job.spec.origin() != null;
    }

    /** A task has started or a plan has come, so other tasks may be next. */
    void lookAhead() {
        if (worthwhile) {
            lookSoon.run();
        }
    }

    void replicate(List<Decision.Replica> replicas) {
        for (Decision.Replica replica : job.spec.origin() == null ? List.<Decision.Replica>of() : replicas) {
            List<String> nodes = replica.nodes().stream()
                    .filter(world.nodes::containsKey)
                    .distinct()
                    .toList();
            List<FileEntry> files = catalog.select(List.of(replica.path()));
            nodes.forEach(node -> order(world.node(node), files));
            if (!catalog.writersOf(replica.path()).isEmpty()) {
                wishes.put(replica.path(), nodes);
            }
        }
    }

    /** Sends new outputs on to where they are wanted: replicas, and readers that are claimed for one node. */
    void made(TaskEntry task, List<FileEntry> outputs) {
        for (FileEntry file : wishes.isEmpty() ? List.<FileEntry>of() : outputs) {
            for (String path = file.path(); !path.isEmpty(); path = FilePaths.parent(path)) {
                wishes.getOrDefault(path, List.of()).forEach(node -> order(world.nodes.get(node), List.of(file)));
            }
        }
        List<FileEntry> large =
                outputs.stream().filter(file -> file.size() >= WORTHWHILE_BYTES).toList();
        if (large.isEmpty() || !worthwhile) {
            return;
        }
        Map<String, Set<FileEntry>> byNode = new TreeMap<>();
        for (TaskEntry reader : task.dependents) {
            StandingClaim claim = queue.entry(reader).claim;
            if (claim != null
                    && claim.target instanceof Target.Nodes nodes
                    && nodes.names().size() == 1) {
                large.stream()
                        .filter(file -> FilePaths.anyCovers(reader.spec().inputs(), file.path()))
                        .forEach(file -> byNode.computeIfAbsent(nodes.names().get(0), unused -> new LinkedHashSet<>())
                                .add(file));
            }
        }
        byNode.forEach((node, files) -> order(world.nodes.get(node), List.copyOf(files)));
        lookAhead();
    }

    private void fetchForNext() {
        if (!world.active.contains(job) || !job.mayStart()) {
            return;
        }
        expected.values().forEach(tasks -> tasks.removeIf(task -> !task.ready()));
        Set<TaskEntry> taken = new HashSet<>();
        expected.values().forEach(taken::addAll);
        // The nodes that started first are likely to be free first.
        for (LiveAttempt attempt : job.live) {
            for (LiveRun run : attempt.runs) {
                Set<TaskEntry> tasks = expected.computeIfAbsent(run.node, unused -> new HashSet<>());
                TaskEntry next =
                        tasks.size() < run.node.runs.size() && run.node.open() ? nextOn(run.node, taken) : null;
                if (next != null) {
                    tasks.add(next);
                    taken.add(next);
                    order(run.node, catalog.inputs(next.spec().inputs()));
                }
            }
        }
    }

    private @Nullable TaskEntry nextOn(NodeEntry node, Set<TaskEntry> taken) {
        return queue.sets().stream()
                .limit(MOST_SETS)
                .filter(set -> set.shape.purpose() == Claim.Purpose.START && set.shape.targets(node))
                .filter(set -> !(set.shape.target() instanceof Target.Nodes nodes)
                        || nodes.names().get(0).equals(node.name))
                .flatMap(set -> set.entries.stream()
                        .filter(entry -> !taken.contains(entry.task))
                        .limit(1)
                        .filter(entry -> set.shape.allows(entry.task, node)))
                .min(QueueEntry.ORDER)
                .map(entry -> entry.task)
                .orElse(null);
    }

    private void order(@Nullable NodeEntry node, List<FileEntry> files) {
        if (node == null || !node.up() || !node.accepts(job.user)) {
            return;
        }
        boolean shares = job.spec.knownOrigin().sharing().contains(node.name);
        List<FileEntry> lacking = files.stream()
                .filter(file -> !file.isFolder()
                        && !file.holders().isEmpty()
                        && !file.holders().contains(node.name)
                        && !(shares && file.isHome()))
                .toList();
        if (!lacking.isEmpty()) {
            told.add(node.name);
            world.out.tell(node, new ToAgent.AboutFiles(new FileOrder.Prefetch(catalog.owner(), lacking)));
        }
    }
}
