package org.dandori.simulator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.policy.Budget;
import org.dandori.policy.Estimates;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Runs jobs in virtual time. */
public final class Simulator {
    private Simulator() {}

    /**
     * @throws PolicyFailure if a policy fails or leaves a job unfinished for good; nothing falls back here
     * @throws InputException if the manager refuses a job
     */
    public static Result run(RunConditions world, Trial trial) {
        try (Simulation simulation = new Simulation(world, trial)) {
            return simulation.run();
        }
    }

    /** Where and when each task runs under a policy, if all estimates are exact. It ends a custom policy's process. */
    public static Forecast plan(
            TaskTable table,
            List<Node> nodes,
            Estimates estimates,
            Policy policy,
            Supplier<Budget> budget,
            long seed,
            int maxRunning) {
        return plan(
                RunConditions.quiet(table, nodes, estimates, maxRunning == Integer.MAX_VALUE ? 0 : maxRunning),
                policy,
                budget,
                seed);
    }

    /** The same for the one job of these conditions. */
    public static Forecast plan(RunConditions world, Policy policy, Supplier<Budget> budget, long seed) {
        TaskTable table = world.jobs().get(0).table();
        Result result = run(world, new Trial("under test", name -> policy, budget, seed));
        Map<String, List<Span>> last = new HashMap<>();
        for (Span span : result.spans()) {
            if (span.outcome() == Span.Outcome.DONE) {
                last.computeIfAbsent(span.task(), task -> new ArrayList<>()).add(span);
            }
        }
        List<Forecast.Entry> entries = new ArrayList<>();
        for (Task task : table.tasks()) {
            List<Span> ranks = last.get(task.id());
            if (ranks == null) {
                throw new InputException("task " + Printable.quote(task.id())
                        + " cannot be planned: it, or one before it, is expected to pass its timeout");
            }
            entries.add(new Forecast.Entry(
                    task.id(),
                    ranks.stream().limit(task.ranks()).map(Span::node).toList(),
                    ranks.get(0).computing(),
                    ranks.get(task.ranks() - 1).finish(),
                    ranks.stream()
                            .limit(task.ranks())
                            .flatMap(rank -> rank.gpuModels().stream())
                            .toList()));
        }
        return new Forecast(result.makespan(), entries);
    }
}
