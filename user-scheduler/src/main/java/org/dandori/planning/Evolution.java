package org.dandori.planning;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.dandori.policy.Budget;
import org.dandori.policy.Decision;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** The two searches over {@link Genome}s. They are slower than those on lanes, and serve every kind of job. */
public final class Evolution {
    private static final double HOT = 0.02;
    private static final double COLD = 0.0005;
    private static final double RESTARTS = 0.15;

    /** A schedule, and the replicas that it counts on. */
    public record Result(Schedule schedule, List<Decision.Replica> replicas) {
        public Decision decision() {
            return schedule.decision().withReplicas(replicas);
        }
    }

    private Evolution() {}

    /** Simulated annealing from a plan, after a few restarts of HEFT with noisy ranks. It stops at the lower bound. */
    public static Result anneal(Schedule from, Replication replication, Budget budget, SplittableRandom random) {
        Problem problem = from.problem();
        if (problem.size() == 0) {
            return new Result(from, List.of());
        }
        GenomeOperators operators = new GenomeOperators(problem, replication, random);
        double goal = LowerBound.quick(problem) * (1 + 1e-9);
        Genome best = operators.of(from);
        for (Budget part = budget.part(RESTARTS); best.makespan > goal && part.step(); ) {
            best = shorter(best, operators.fresh());
        }
        Genome current = best;
        // One move changes the makespan by about a task's length, however long the job is.
        double scale = best.makespan * Math.min(1, (double) problem.nodes().size() / problem.size());
        for (Budget part = budget.part(1); best.makespan > goal && part.step(); ) {
            double temperature = scale * HOT * Math.pow(COLD / HOT, part.used());
            Genome next = operators.score(operators.mutate(current.copy()));
            if (next.fitness <= current.fitness - temperature * Math.log(1 - random.nextDouble())) {
                current = next;
            }
            best = shorter(best, next);
        }
        return result(operators, best, from, replication);
    }

    /** A steady-state genetic search: two winners of tournaments breed, and the child takes the worst one's place. */
    public static Result breed(
            List<Schedule> seeds, int population, Replication replication, Budget budget, SplittableRandom random) {
        Schedule first = seeds.stream()
                .min(Comparator.comparingDouble(Schedule::makespan))
                .orElseThrow();
        if (first.problem().size() == 0) {
            return new Result(first, List.of());
        }
        GenomeOperators operators = new GenomeOperators(first.problem(), replication, random);
        double goal = LowerBound.quick(first.problem()) * (1 + 1e-9);
        List<Genome> pool = new ArrayList<>();
        seeds.forEach(seed -> pool.add(operators.of(seed)));
        for (Budget part = budget.part(RESTARTS); pool.size() < population && part.step(); ) {
            pool.add(operators.fresh());
        }
        Genome best = pool.stream().reduce(Evolution::shorter).orElseThrow();
        while (best.makespan > goal && budget.step()) {
            Genome parent = tournament(pool, random);
            Genome child = operators.score(operators.mutate(
                    random.nextInt(4) == 0 ? operators.cross(parent, tournament(pool, random)) : parent.copy()));
            best = shorter(best, child);
            if (pool.stream().noneMatch(other -> other.fitness == child.fitness)) {
                pool.add(child);
            }
            if (pool.size() > population) {
                pool.remove(Collections.max(pool, Comparator.comparingDouble(genome -> genome.fitness)));
            }
        }
        return result(operators, best, first, replication);
    }

    /** Links are booked in the order of placing, so a plan does not always survive being turned into a genome. */
    private static Result result(GenomeOperators operators, Genome best, Schedule from, Replication replication) {
        return best.makespan < from.makespan() || replication.beforehand()
                ? new Result(operators.schedule(best), operators.replicas(best))
                : new Result(from, List.of());
    }

    private static Genome tournament(List<Genome> pool, SplittableRandom random) {
        return random.ints(3, 0, pool.size())
                .mapToObj(pool::get)
                .min(Comparator.comparingDouble(genome -> genome.fitness))
                .orElseThrow();
    }

    private static Genome shorter(Genome best, Genome other) {
        return other.makespan < best.makespan * (1 - 1e-9) ? other : best;
    }
}
