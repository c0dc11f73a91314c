package org.dandori.manager.core.claims;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskChanges;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.policy.Closure;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One connected scheduler, and the making of its views. */
final class SchedulerSession {
    private static final double LEAST_LOAD = 0.15;

    private static final int ROOM_OF_A_PACKED_PAGE = 50;

    final long number;
    final UserEntry user;

    /** Null until it attaches. */
    @Nullable
    String name;

    final Map<String, SchedulerLease> leases = new LinkedHashMap<>();
    final Set<NodeEntry> changedNodes = new LinkedHashSet<>();

    /** Nodes that differ only in their free room, which waits until {@link #roomNewsAt} unless the policy is asked. */
    final Set<NodeEntry> changedRoom = new LinkedHashSet<>();

    double roomNewsAt;
    long version;
    boolean awaitingAnswer;
    boolean takesPacked;
    boolean urgent;
    boolean reminderSet;
    boolean watched;

    /** It has had no view for long, so that nothing shows whether it is still there. */
    boolean probeDue;

    double lastSent;

    SchedulerSession(long number, UserEntry user) {
        this.number = number;
        this.user = user;
    }

    /** Small changes of load are noise, and would have every node sent to every scheduler all the time. */
    static double roundedLoad(NodeEntry node) {
        return node.sample.contention() >= LEAST_LOAD ? Math.round(node.sample.contention() * 10) / 10.0 : 0;
    }

    boolean hasNews(double now) {
        return version == 0
                || probeDue
                || (!leases.isEmpty() && (!changedNodes.isEmpty() || (!changedRoom.isEmpty() && now >= roomNewsAt)))
                || leases.values().stream().anyMatch(SchedulerLease::hasNews);
    }

    ToScheduler.View nextView(double now) {
        version++;
        awaitingAnswer = true;
        probeDue = false;
        lastSent = now;
        if (now >= roomNewsAt || leases.values().stream().anyMatch(lease -> !lease.opened || lease.owesQuestion())) {
            changedNodes.addAll(changedRoom);
            changedRoom.clear();
        }
        List<ToScheduler.NodeView> nodes = new ArrayList<>();
        List<String> gone = new ArrayList<>();
        for (NodeEntry node : changedNodes) {
            if (node.up()) {
                nodes.add(view(node));
            } else {
                gone.add(node.name);
            }
        }
        changedNodes.clear();
        // A name that was removed and has joined again is not gone.
        nodes.forEach(view -> gone.remove(view.node().name()));
        List<ToScheduler.JobDelta> deltas = new ArrayList<>();
        int room = JobRequest.PAGE;
        boolean more = false;
        for (SchedulerLease lease : List.copyOf(leases.values())) {
            if (lease.hasNews() && room > 0) {
                ToScheduler.JobDelta delta = delta(lease, room);
                deltas.add(delta);
                room -= 1
                        + delta.added().size()
                        + delta.packed().size() * ROOM_OF_A_PACKED_PAGE
                        + delta.updates().size()
                        + delta.files().size();
                if (delta.ended()) {
                    leases.remove(lease.job.id);
                    continue;
                }
            }
            more |= lease.hasNews();
        }
        urgent = more;
        return new ToScheduler.View(version, now, nodes, gone, deltas, more);
    }

    private ToScheduler.JobDelta delta(SchedulerLease lease, int room) {
        JobEntry job = lease.job;
        JobSpec spec = lease.opened ? null : job.spec.withoutEnv();
        lease.opened = true;
        lease.sentPolicy = job.policy.get();
        List<AlikeTasks> packed = takesPacked ? job.graph.packedPages(lease.sentTasks) : List.of();
        int most = takesPacked ? job.graph.untilPacked(lease.sentTasks, room) : room;
        List<Task> added = packed.isEmpty() ? job.graph.page(lease.sentTasks, most) : List.of();
        lease.sentTasks += added.size() + packed.size() * AlikeTasks.SIZE;
        if (lease.sentTasks < job.graph.size()) {
            return new ToScheduler.JobDelta(
                    job.id, spec, job.policy.get(), added, List.of(), List.of(), List.of(), false, false, packed);
        }
        // Once the job is over, only the run times are of any use.
        TaskChanges.Batch batch =
                job.log.read(lease.logPosition, room, task -> !lease.ended || task.state() == State.DONE);
        lease.logPosition = batch.next();
        List<TaskStatus> updates =
                batch.tasks().stream().map(task -> task.status(true)).toList();
        List<ToScheduler.Bar> unfit = List.copyOf(job.unfit.all.subList(lease.sentUnfit, job.unfit.all.size()));
        lease.sentUnfit += unfit.size();
        List<FileEntry> news = lease.files;
        List<FileEntry> files =
                List.copyOf(news.subList(lease.sentFiles, Math.min(news.size(), lease.sentFiles + room)));
        lease.sentFiles += files.size();
        boolean complete = lease.logPosition == job.log.size();
        boolean asked = complete && lease.owesQuestion();
        if (asked) {
            lease.askVersion = version;
        }
        return new ToScheduler.JobDelta(
                job.id, spec, job.policy.get(), added, updates, unfit, files, asked, complete && lease.ended, packed);
    }

    private ToScheduler.NodeView view(NodeEntry node) {
        Amount free = node.free();
        for (LiveRun run : node.runs) {
            if (node.rank(run.user()) < node.rank(user)) {
                free = free.plus(run.charged);
            }
        }
        Inventory inventory = node.inventory();
        return new ToScheduler.NodeView(
                new Node(
                                node.name,
                                node.speed(),
                                resources(node.capacity()),
                                resources(free),
                                roundedLoad(node),
                                node.open() && node.accepts(user),
                                node.group(),
                                inventory.arch(),
                                inventory.os(),
                                node.labels(),
                                List.of(),
                                inventory.possibleRuntimes())
                        .withGpus(node.gpus
                                .roomBeside(run -> node.rank(run.user()) >= node.rank(user))
                                .devices())
                        .withClosure(inWholeMinutes(node.sample.closure())),
                node.sample.bandwidth());
    }

    /** So that not every heartbeat is news to every scheduler. */
    private static @Nullable Closure inWholeMinutes(@Nullable Closure closure) {
        return closure == null
                ? null
                : new Closure(60 * Math.floor(closure.start() / 60), 60 * Math.ceil(closure.end() / 60));
    }

    /** Without GPUs, which the node counts from its devices. */
    private static Resources resources(Amount amount) {
        return new Resources(Math.max(0, amount.cpus()), Math.max(0, amount.memory()), 0);
    }
}
