package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.manager.core.input.Event;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** A scheduler with whims: it pins, chains, moves, copies, stalls and talks nonsense, but places every task in the end. */
final class ModelScheduler {
    private final FaultSimulation simulation;
    private final String user;
    private final SplittableRandom random;
    private final Map<String, List<Task>> tables = new TreeMap<>();
    private final boolean usesRings;
    private FaultSimulation.Wire wire;

    ModelScheduler(FaultSimulation simulation, String user) {
        this.simulation = simulation;
        this.user = user;
        random = simulation.random;
        usesRings = random.nextInt(4) == 0;
    }

    void live() {
        simulation.after(1 + random.nextDouble(simulation.calm ? 3 : 25), this::live);
        if (wire == null || !wire.open) {
            tables.clear();
            wire = simulation.connect(session -> new Event.SchedulerConnected(session, user), this::receive);
            send(new FromScheduler.Attach("model"));
        } else if (usesRings) {
            tables.keySet().forEach(this::planRings);
        } else if (simulation.calm) {
            tables.keySet().forEach(job -> send(new FromScheduler.Plan(job, true, List.of(), List.of(), true, false)));
        }
    }

    void crash() {
        if (wire != null) {
            wire.cut();
        }
    }

    private void receive(Object message) {
        if (!(message instanceof ToScheduler.View view)) {
            return;
        }
        for (ToScheduler.JobDelta delta : view.jobs()) {
            if (delta.spec() != null) {
                tables.put(delta.job(), new ArrayList<>());
            }
            if (delta.ended()) {
                tables.remove(delta.job());
            } else if (tables.containsKey(delta.job())) {
                tables.get(delta.job()).addAll(delta.added());
                if (usesRings && delta.asked()) {
                    planRings(delta.job());
                } else if (!usesRings
                        && !simulation.calm
                        && (delta.asked() || delta.spec() != null || random.nextInt(6) == 0)) {
                    plan(delta.job());
                }
            }
        }
        FaultSimulation.Wire asking = wire;
        simulation.after(
                random.nextInt(8) == 0 ? 0.4 : 0,
                () -> asking.toManager(
                        new Event.SchedulerSaid(asking.session, new FromScheduler.Seen(view.version()))));
    }

    private void planRings(String job) {
        List<FromScheduler.Wish> wishes = tables.get(job).stream()
                .map(task -> Claim.start(
                        task.id(),
                        task.ranks() > 1
                                ? Target.ANY
                                : new Target.Ring(
                                        "room" + task.id().charAt(task.id().length() - 1) % 2, 2, 0.5, 1),
                        0))
                .map(FromScheduler.Wish::of)
                .toList();
        send(new FromScheduler.Plan(job, false, wishes, List.of(), false, false));
    }

    private void plan(String job) {
        List<Task> tasks = tables.get(job);
        List<FromScheduler.Wish> wishes = new ArrayList<>();
        boolean wild = random.nextInt(8) == 0;
        for (int index = 0; index < tasks.size() && wishes.size() < 12; index++) {
            Task task = tasks.get(index);
            if (random.nextInt(3) == 0) {
                continue;
            }
            int whim = random.nextInt(10);
            Claim.Purpose purpose = whim == 0 && (wild || task.migrate() != Migrate.NEVER)
                    ? Claim.Purpose.MOVE
                    : whim < 4 && task.repeatable() ? Claim.Purpose.COPY : Claim.Purpose.START;
            ModelAgent node = simulation.agents.get(random.nextInt(simulation.agents.size()));
            boolean pinned = random.nextBoolean()
                    && (wild || (task.cpus() <= node.inventory.cpus() && task.gpus() <= node.inventory.gpus()));
            List<String> behind = index > 0 && random.nextInt(4) == 0
                    ? List.of(tasks.get(random.nextInt(wild ? tasks.size() : index))
                            .id())
                    : List.of();
            wishes.add(new FromScheduler.Wish(
                    task.id(),
                    purpose,
                    pinned ? List.of(node.name) : List.of(),
                    "",
                    random.nextInt(20),
                    behind,
                    null,
                    ""));
        }
        send(new FromScheduler.Plan(
                job, random.nextBoolean(), wishes, List.of(), tasks.size() > 20 || random.nextInt(3) == 0, false));
    }

    private void send(FromScheduler message) {
        wire.toManager(new Event.SchedulerSaid(wire.session, message));
    }
}
