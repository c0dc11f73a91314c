package org.dandori.manager.core.query;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.BuildStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.protocol.node.Upgrade;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.placement.ClaimQueue;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Shares;
import org.dandori.manager.core.placement.Standings;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Answers questions about the domain: its nodes, its users and its load. */
public record DomainQueries(World world, Shares shares, Standings standings, ClaimQueues queues) {
    static int count(Collection<JobEntry> jobs, State state) {
        return jobs.stream().mapToInt(job -> job.count(state)).sum();
    }

    public DomainRequest.Nodes nodes(UserEntry asker) {
        List<NodeStatus> nodes = world.nodes.values().stream()
                .sorted(Comparator.comparing(node -> node.name))
                .map(node -> status(node, asker))
                .toList();
        return new DomainRequest.Nodes(nodes, world.now);
    }

    private NodeStatus status(NodeEntry node, UserEntry asker) {
        List<NodeStatus.Running> running = new ArrayList<>();
        for (LiveRun run : node.runs) {
            boolean shown = asker.profile.get().admin() || run.user().equals(asker);
            if (run.predecessor == null) {
                running.add(new NodeStatus.Running(
                        run.user().name(),
                        shown ? run.attempt.job.id : "",
                        shown ? run.attempt.task.id() : "",
                        run.amount.cpus(),
                        run.attempt.frozen(),
                        run.gpus));
            }
        }
        boolean pausedThere = node.admission.get() == Admission.OPEN && node.sample.paused();
        return new NodeStatus(
                node.name,
                node.up(),
                pausedThere ? Admission.PAUSED : node.admission.get(),
                node.whyClosed(world.now),
                node.inviter,
                node.inventory(),
                node.group(),
                node.labels(),
                node.speed(),
                world.rulesOf(node),
                node.sample,
                node.usedCpus,
                node.usedMemory,
                node.gpus.held(),
                node.lastHeard,
                running,
                node.gpus.statuses(),
                node.ownedBy.get(),
                new BuildStatus(
                        node.inventory().local() ? world.build : node.build.get(),
                        !world.build.isEmpty() && !node.runs(world.build),
                        node.upgrade.get().map(Upgrade::stage).orElse(null),
                        node.upgrade.get().map(Upgrade::inWords).orElse("")));
    }

    public DomainRequest.Users users() {
        List<UserEntry> users = world.users.values().stream()
                .filter(user -> !user.removed.get())
                .toList();
        double total =
                users.stream().mapToDouble(user -> standings.recent(user.use)).sum();
        return new DomainRequest.Users(users.stream()
                .map(user -> new DomainRequest.UserStatus(
                        user.profile.get(),
                        user.inUse.cpus(),
                        user.used().memory(),
                        (int) Math.ceil(user.inUse.gpus()),
                        count(user.jobs, State.RUNNING),
                        count(user.jobs, State.WAITING),
                        count(user.jobs, State.SUSPENDED),
                        total > 1e-3 ? standings.recent(user.use) / total : 0,
                        user.disabled.get()))
                .toList());
    }

    public DomainRequest.Usage usage(UserEntry asker, DomainRequest.GetUsage request) {
        double seconds = request.seconds();
        Map<Long, DomainRequest.HourUsage> byHour = new TreeMap<>();
        long firstHour = seconds > 0 ? (long) ((world.now - seconds) / 3600) : Long.MIN_VALUE;
        List<DomainRequest.UserUsage> all = new ArrayList<>();
        shares.countAll();
        for (UserEntry user : asker.profile.get().admin() ? world.users.values() : List.of(asker)) {

            Collection<Stored.UsageRow> hours = user.usage.tailMap(firstHour).values();
            if (!user.removed.get() || !hours.isEmpty()) {
                all.add(new DomainRequest.UserUsage(
                        user.name(),
                        hours.stream().mapToDouble(Stored.UsageRow::cpuSeconds).sum(),
                        hours.stream()
                                .mapToDouble(Stored.UsageRow::weightedSeconds)
                                .sum(),
                        hours.stream().mapToDouble(Stored.UsageRow::gpuSeconds).sum(),
                        hours.stream().mapToLong(Stored.UsageRow::attempts).sum(),
                        hours.stream().map(Stored.UsageRow::ownerTime).reduce(OwnerTime.NONE, OwnerTime::plus)));
            }
            if (request.hourly()) {
                hours.forEach(row -> byHour.merge(
                        row.hour(),
                        new DomainRequest.HourUsage(
                                row.hour() * 3600.0,
                                row.cpuSeconds(),
                                row.gpuSeconds(),
                                row.ownerTime().yielded()),
                        DomainRequest.HourUsage::plus));
            }
        }
        return new DomainRequest.Usage(all, List.copyOf(byHour.values()), world.now);
    }

    /** About how many more CPUs a user could use at once, within each job's {@code -j} and their quota. */
    public long wantedCpus(String user) {
        UserEntry entry = world.users.get(user);
        if (entry == null) {
            return 0;
        }
        long cpus = 0;
        for (JobEntry job : entry.jobs) {
            ClaimQueue queue = queues.of(job);
            if (queue.wantsRoom()) {
                int room = job.spec.maxRunning() > 0 ? job.spec.maxRunning() - job.occupied : queue.ready;
                cpus += queue.readyCpus * Math.max(0, Math.min(queue.ready, room)) / queue.ready;
            }
        }
        return Math.max(0, Math.min(cpus, entry.quotaLeft().cpus()));
    }

    public DomainRequest.Overview overview() {
        List<NodeEntry> up = world.nodes.values().stream().filter(NodeEntry::up).toList();
        List<String> notices = world.succession.held.isEmpty()
                ? up.stream()
                        .filter(node -> !node.resting.isEmpty())
                        .map(node -> node.name + " is " + node.whyClosed(world.now))
                        .toList()
                : List.of("no task is started: " + world.succession.held);
        return new DomainRequest.Overview(
                up.size(),
                world.nodes.size(),
                up.stream().mapToInt(node -> node.inventory().cpus()).sum(),
                up.stream().mapToInt(node -> node.usedCpus).sum(),
                (int) world.users.values().stream()
                        .filter(user -> !user.removed.get())
                        .count(),
                world.active.size(),
                count(world.active, State.RUNNING),
                count(world.active, State.WAITING),
                count(world.active, State.SUSPENDED),
                world.starts,
                world.lease.get(),
                world.history.get(),
                notices,
                world.now,
                world.resources.counts().entrySet().stream()
                        .map(each -> new DomainRequest.Resource(
                                each.getKey(), each.getValue(), world.resources.taken(each.getKey())))
                        .toList(),
                world.maxTime.get());
    }
}
