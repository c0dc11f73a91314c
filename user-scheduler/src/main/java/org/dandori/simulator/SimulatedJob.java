package org.dandori.simulator;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.policy.Decision;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** A job that has arrived: how long its tasks really take, and where its files are. */
final class SimulatedJob {
    final String name;
    final long seed;
    private final RunConditions.Job job;
    private final SimulatedTransfers transfers;
    private final Map<String, Task> readers = new HashMap<>();
    private final Map<String, SimulatedTransfers.File> files = new LinkedHashMap<>();
    private final Set<SimulatedTransfers.File> news = new LinkedHashSet<>();
    private final Set<String> done = new HashSet<>();
    private final List<FromScheduler.Wish> claims = new ArrayList<>();
    private final List<SimulatedTransfers.Copy> prefetched = new ArrayList<>();
    private final Map<String, Double> savedLeft = new HashMap<>();
    private boolean begun;
    private double finished = Double.NaN;

    SimulatedJob(RunConditions.Job job, String name, long seed, SimulatedTransfers transfers) {
        this.job = job;
        this.name = name;
        this.seed = seed;
        this.transfers = transfers;
        Set<String> made = new HashSet<>();
        job.table().tasks().forEach(task -> made.addAll(task.outputs()));
        job.table().files().forEach((path, described) -> {
            if (described.size() > 0) {
                SimulatedTransfers.File file = new SimulatedTransfers.File(path, described.size(), news::add);
                files.put(path, file);
                if (!made.contains(path)) {
                    transfers.place(file, described.on().isEmpty() ? List.of(Estimates.ORIGIN) : described.on());
                }
            }
        });
        news.clear();
        job.table().tasks().stream()
                .filter(task -> !inputs(task).isEmpty())
                .forEach(task -> readers.put(task.id(), task));
    }

    boolean hidesWork() {
        return job.hidden();
    }

    double seconds(Task task, Node node) {
        return job.seconds().applyAsDouble(task, node);
    }

    List<SimulatedTransfers.File> inputs(Task task) {
        return files.isEmpty()
                ? List.of()
                : task.inputs().stream()
                        .flatMap(path -> Stream.ofNullable(files.get(path)))
                        .toList();
    }

    /** Sends inputs ahead to the node of each claim that names just one, or just one for each rank. */
    void follow(FromScheduler.Plan plan) {
        if (readers.isEmpty() || !transfers.prefetches()) {
            return;
        }
        claims.addAll(plan.claims());
        if (plan.more()) {
            return;
        }
        if (plan.replace()) {
            prefetched.forEach(SimulatedTransfers.Copy::forgo);
            prefetched.clear();
        }
        for (FromScheduler.Wish claim : claims) {
            Task task = readers.get(claim.task());
            if (task != null && claim.nodes().size() <= task.ranks()) {
                for (SimulatedTransfers.File file : inputs(task)) {
                    claim.nodes().forEach(node -> prefetched.add(transfers.wish(file, node, claim.position())));
                }
            }
        }
        claims.clear();
    }

    void replicate(List<Decision.Replica> replicas) {
        for (Decision.Replica replica : replicas) {
            SimulatedTransfers.File file = files.get(replica.path());
            if (file != null
                    && job.staged()
                    && !begun
                    && file.exists()
                    && !replica.nodes().isEmpty()) {
                transfers.place(file, replica.nodes());
            } else if (file != null) {
                replica.nodes().forEach(node -> transfers.wish(file, node, Double.NEGATIVE_INFINITY));
            }
        }
    }

    /** @param left the part of the task that is still to do */
    SavedState save(ToAgent.Start order, double left, double seconds) {
        String digest = "run " + order.run();
        savedLeft.put(digest, left);
        double before = order.saved() == null ? 0 : order.saved().seconds();
        return new SavedState(digest, 0, order.task().migrate() == Migrate.SNAPSHOT, before + seconds);
    }

    double left(@Nullable SavedState saved) {
        return saved == null ? 1 : requireNonNull(savedLeft.get(saved.digest()));
    }

    void started() {
        begun = true;
    }

    void succeeded(Task task, String node) {
        if (done.add(task.id())) {
            task.outputs().stream()
                    .flatMap(path -> Stream.ofNullable(files.get(path)))
                    .forEach(file -> transfers.place(file, List.of(node)));
        }
    }

    List<FileEntry> takeFileNews() {
        List<FileEntry> entries =
                news.stream().map(SimulatedTransfers.File::entry).toList();
        news.clear();
        return entries;
    }

    void end(double time) {
        finished = time;
        prefetched.forEach(SimulatedTransfers.Copy::forgo);
        prefetched.clear();
    }

    boolean hasEnded() {
        return !Double.isNaN(finished);
    }

    Result.Job result() {
        return new Result.Job(
                name,
                job.user(),
                job.arrives(),
                finished,
                done.size() == job.table().tasks().size());
    }
}
