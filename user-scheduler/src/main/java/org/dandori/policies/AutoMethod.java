package org.dandori.policies;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.dandori.planning.Evolution;
import org.dandori.planning.Optimizer;
import org.dandori.planning.Packing;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Resources;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** How {@code auto} plans a job that is small enough to plan whole, and the forgiving claims that it makes of a plan. */
record AutoMethod(PlanError doubt) implements Planning.Method {
    private static final int SPARE_NODES = 3;

    /** The overrun to plan for, as a part of the usual error. */
    private static final double CAUTION = 0.75;
    /** The same as a part of a guess's spread, which is wider than the usual error. */
    private static final double CAUTION_WITH_GUESSES = 0.6;

    /** Estimates that are usually off by more than this are no ground for leaving a CPU idle. */
    private static final double GUESSWORK = 0.5;

    @Override
    public Evolution.Result plan(
            Problem problem, Supplier<Optional<Schedule>> resumed, Budget budget, SplittableRandom random) {

        if (doubt.isHigh()) {
            IntToDoubleFunction overrun = task ->
                    problem.spread(task) > 0 ? CAUTION_WITH_GUESSES * problem.spread(task) : CAUTION * doubt.value();
            return new Evolution.Result(Optimizer.polish(Optimizer.cautious(problem, overrun)), List.of());
        }
        Schedule quick = Optimizer.quick(problem);
        // A live job starts on its first plan, before any search.
        Schedule best = resumed.get()
                .map(old -> Optimizer.shorter(quick, old))
                .orElseGet(() -> budget.kind() == Budget.Kind.SLICE ? Packing.improve(quick) : quick);
        return new Evolution.Result(Optimizer.polish(Optimizer.improve(best, budget, random)), List.of());
    }

    /**
     * Positions alone keep a node's tasks in order, and let the next one step in when one is late. So a claim waits
     * only behind a task that the plan keeps room for on purpose.
     */
    @Override
    public Decision claim(JobView job, Evolution.Result result, OthersUse neighbours) {
        Schedule plan = result.schedule();
        Problem problem = plan.problem();
        Decision strict = plan.decision();
        // On one real machine, or by guesswork, keeping a CPU idle wins less than estimates are wrong.
        boolean eager = doubt.value() > GUESSWORK
                || (doubt.isGuessing() && doubt.isHigh())
                || (problem.nodes().size() == 1 && job.budget().kind() == Budget.Kind.SLICE);
        if (problem.isLimited() && !eager) {
            return strict;
        }
        int[] shared = IntStream.range(0, problem.nodes().size())
                .filter(node -> neighbours.holdCpusOf(problem.nodes().get(node)))
                .toArray();
        List<Claim> claims = new ArrayList<>(strict.claims());
        Map<String, String> keptFor = new HashMap<>();
        int[] order = plan.byStart();
        for (int position = 0; position < order.length; position++) {
            int task = order[position];
            String id = problem.task(task).id();
            Set<String> names = new LinkedHashSet<>(plan.nodeNames(task));
            List<String> behind = names.stream()
                    .filter(keptFor::containsKey)
                    .map(keptFor::get)
                    .distinct()
                    .toList();
            if (!eager && needsRoomKept(plan, task)) {
                names.forEach(name -> keptFor.put(name, id));
            }
            // Without a claim on the nodes that others hold, the job would pass up its turns there.
            for (int i = 0;
                    i < shared.length
                            && names.size() <= SPARE_NODES
                            && problem.spec(task).ranks() == 1;
                    i++) {
                int node = shared[(position * SPARE_NODES + i) % shared.length];
                if (problem.seconds(task, node) <= 1.1 * problem.seconds(task, plan.node(task))) {
                    names.add(problem.nodes().get(node).name());
                }
            }
            claims.set(
                    position,
                    Claim.start(id, new Target.Nodes(List.copyOf(names)), position)
                            .behind(behind)
                            .onGpuModel(plan.gpuModel(task)));
        }
        return Decision.replace(claims).withForecast(Objects.requireNonNull(strict.forecast()));
    }

    /** Whether it starts as its dependencies or files arrive, or needs more than the one CPU that any task frees. */
    private static boolean needsRoomKept(Schedule plan, int task) {
        Problem problem = plan.problem();
        Resources need = problem.need(task, plan.node(task));
        boolean alone = problem.nodes().get(plan.node(task)).capacity().cpus() == 1;
        return (problem.task(task).phase() == TaskView.Phase.BLOCKED
                        && plan.unblocked(task) >= plan.start(task) * (1 - 1e-9))
                || problem.inputs(task).length > 0
                || problem.spec(task).ranks() > 1
                || (!alone && (need.cpus() > 1 || need.memory() > 0 || need.gpus() > 0));
    }
}
