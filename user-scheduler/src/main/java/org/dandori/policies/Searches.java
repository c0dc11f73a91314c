package org.dandori.policies;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.dandori.planning.Evolution;
import org.dandori.planning.Greedy;
import org.dandori.planning.ListScheduling;
import org.dandori.planning.Optimizer;
import org.dandori.planning.Replication;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** Makes {@code genetic} and {@code annealing}. */
final class Searches {
    static final String REPLICAS = "replicas=2: the most replicas of each input file to place";
    static final String BEFOREHAND = "beforehand=false: plan as if the replicas were in place before the job starts";

    private Searches() {}

    static Policy genetic(Parameters parameters) {
        int population = parameters.whole("population", 24, 2, 10_000);
        Replication replication = replication(parameters);
        return policy(
                parameters,
                (problem, resumed, budget, random) ->
                        Evolution.breed(seeds(problem, resumed), population, replication, budget, random));
    }

    static Policy annealing(Parameters parameters) {
        Replication replication = replication(parameters);
        return policy(parameters, (problem, resumed, budget, random) -> {
            Schedule best =
                    seeds(problem, resumed).stream().reduce(Optimizer::shorter).orElseThrow();
            return Evolution.anneal(best, replication, budget, random);
        });
    }

    private static Policy policy(Parameters parameters, Planning.Method method) {
        return new Planning(method, new Planning.Habits(parameters.number("effort", 0.02, 0, 1), false, true, false));
    }

    private static Replication replication(Parameters parameters) {
        return new Replication(parameters.whole("replicas", 2, 0, 1000), parameters.flag("beforehand", false));
    }

    /** The greedy plans; later, the plan so far stands in for the slow ones. */
    private static List<Schedule> seeds(Problem problem, Supplier<Optional<Schedule>> resumed) {
        List<Schedule> seeds = new ArrayList<>(List.of(ListScheduling.heft(problem)));
        resumed.get()
                .ifPresentOrElse(
                        seeds::add,
                        () -> Stream.of(Greedy.values()).forEach(method -> seeds.add(method.plan(problem))));
        return seeds;
    }
}
