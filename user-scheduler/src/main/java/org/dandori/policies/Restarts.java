package org.dandori.policies;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Occupancy;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;
import org.dandori.table.Migrate;

/**
 * Makes starting a task afresh on another node a part of the plan. That is done for a frozen task whose node is wanted
 * back, and for tasks that were put on slow nodes by guesswork and hold up the end of the job.
 */
final class Restarts {
    /** A task holds up the end if it and the chain after it last this part of the plan. */
    private static final double CRITICAL = 0.6;
    /** The plan has to become shorter by this part, and by so many seconds. */
    private static final double GAIN = 0.02;

    private static final double LEAST_GAIN = 1;
    /** Each task that is tried costs a plan. */
    private static final int MOST_TRIED = 6;

    private static final int MOST_LOOKED_AT = 24;

    private final boolean copies;
    private final boolean moves;
    /** The manager stops asking after a moment, though it still wants the node. */
    private final Set<String> askedToLeave = new HashSet<>();

    /**
     * @param view the one that the plan was made for, in which the restarted tasks wait
     * @param trials how many more plans it took to choose
     */
    record Choice(JobView view, Schedule plan, int trials) {}

    Restarts(boolean copies, boolean moves) {
        this.copies = copies;
        this.moves = moves;
    }

    /** Takes in a call's changes. */
    void follow(JobView job) {
        for (TaskView task :
                job.changes().first() ? job.running() : job.changes().changed()) {
            if (task.phase() != TaskView.Phase.SUSPENDED) {
                askedToLeave.remove(task.id());
            } else if (task.mustLeave() && canRestart(task)) {
                askedToLeave.add(task.id());
            }
        }
    }

    /** The job as it is once the frozen tasks that have been asked to have left their nodes. */
    JobView withoutLeavers(JobView job) {
        return RestartedView.of(
                job,
                askedToLeave.stream()
                        .map(job::task)
                        .filter(Restarts::canRestart)
                        .toList());
    }

    /** The given plan, or a clearly shorter one in which some running tasks start again on faster nodes. */
    Choice improve(JobView job, Schedule plan, Function<JobView, Schedule> planner) {
        Occupancy occupancy = plan.problem().occupancy();
        List<TaskView> late = late(job, plan);
        double gain = Math.max(LEAST_GAIN, GAIN * plan.makespan());
        Choice best = new Choice(job, plan, late.size());
        // Several may be equally late, and then only moving them all helps.
        for (int count = 1; count <= late.size(); count++) {
            List<TaskView> moved = late.subList(0, count);
            JobView view = RestartedView.of(job, moved);
            Schedule other = planner.apply(view);
            if (other.makespan() < best.plan().makespan() - gain && allEndSooner(other, moved, occupancy)) {
                best = new Choice(view, other, late.size());
            }
        }
        return best;
    }

    /** The running tasks that hold up the end and could be done sooner elsewhere, the worst first. */
    private List<TaskView> late(JobView job, Schedule plan) {
        Occupancy occupancy = plan.problem().occupancy();
        List<TaskView> movable = job.running().stream()
                .filter(task -> task.phase() == TaskView.Phase.RUNNING && canRestart(task) && !task.mustLeave())
                .filter(task -> (moves || races(task)) && task.attempts() < CopiesAndMoves.MOST_ATTEMPTS)
                .filter(task -> occupancy.remaining(task.id()) > LEAST_GAIN)
                .filter(task -> job.estimates().spread(task.spec()) > 0)
                .toList();
        if (movable.isEmpty()) {
            return movable;
        }
        Map<String, Double> holdsUp = holdsUp(plan, movable);
        return movable.stream()
                .filter(task -> holdsUp.getOrDefault(task.id(), 0.0) > CRITICAL * plan.makespan())
                .sorted(Comparator.comparingDouble(task -> -holdsUp.getOrDefault(task.id(), 0.0)))
                .limit(MOST_LOOKED_AT)
                .filter(task -> isClearlySooner(task, soonest(job, task), occupancy))
                .limit(MOST_TRIED)
                .toList();
    }

    /** Turns the claims to start tasks that are on a node already into moves, each in its turn on the new node. */
    Decision claim(Decision decision, JobView job) {
        Map<Target, String> lastStarting = new HashMap<>();
        List<Claim> claims = new ArrayList<>();
        for (Claim claim : decision.claims()) {
            TaskView task = job.task(claim.task());
            if (task.waits()) {
                lastStarting.put(claim.target(), claim.task());
                // A task that waits for a frozen one may wait for long, so nothing waits behind it.
                claims.add(claim.behind(List.of()));
            } else {
                Claim.Purpose purpose = races(task) ? Claim.Purpose.COPY : Claim.Purpose.MOVE;
                List<String> behind =
                        Stream.ofNullable(lastStarting.get(claim.target())).toList();
                claims.add(
                        new Claim(claim.task(), purpose, claim.target(), claim.position(), behind, claim.gpuModel()));
            }
        }
        return new Decision(true, claims, List.of(), decision.forecast(), decision.callAgainIn(), decision.replicas());
    }

    private boolean races(TaskView task) {
        return copies && task.spec().repeatable() && task.phase() == TaskView.Phase.RUNNING;
    }

    private static boolean canRestart(TaskView task) {
        return task.runs().size() == 1
                && task.spec().ranks() == 1
                && task.spec().migrate() == Migrate.RESTART;
    }

    private static boolean isClearlySooner(TaskView task, double finish, Occupancy occupancy) {
        return finish < CopiesAndMoves.CLEARLY * occupancy.remaining(task.id());
    }

    private static double soonest(JobView job, TaskView task) {
        return job.nodes().stream()
                .filter(node -> task.canUse(node) && !Moves.isOn(task, node))
                .mapToDouble(node -> job.estimates().seconds(task.spec(), node))
                .min()
                .orElse(Double.POSITIVE_INFINITY);
    }

    private static boolean allEndSooner(Schedule plan, List<TaskView> moved, Occupancy before) {
        Map<String, Double> ends = new HashMap<>();
        IntStream.range(0, plan.problem().size())
                .forEach(task -> ends.put(plan.problem().task(task).id(), plan.finish(task)));
        return moved.stream()
                .allMatch(
                        task -> isClearlySooner(task, ends.getOrDefault(task.id(), Double.POSITIVE_INFINITY), before));
    }

    /** For each running task, the seconds until it and the longest planned chain after it have ended. */
    private static Map<String, Double> holdsUp(Schedule plan, List<TaskView> running) {
        Problem problem = plan.problem();
        Map<String, Double> chains = new HashMap<>();
        running.forEach(task -> chains.put(task.id(), 0.0));
        double[] chain = new double[problem.size()];
        int[] order = problem.topological();
        for (int i = order.length - 1; i >= 0; i--) {
            int task = order[i];
            for (int next : problem.successors(task)) {
                chain[task] = Math.max(chain[task], chain[next]);
            }
            chain[task] += plan.finish(task) - plan.start(task);
            problem.spec(task)
                    .after()
                    .forEach(id -> chains.computeIfPresent(id, (unused, old) -> Math.max(old, chain[task])));
        }
        chains.replaceAll((id, after) -> problem.occupancy().remaining(id) + after);
        return chains;
    }
}
