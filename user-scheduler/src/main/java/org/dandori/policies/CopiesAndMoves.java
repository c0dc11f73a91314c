package org.dandori.policies;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Occupancy;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/** Puts idle nodes to use for running tasks: a second copy of a late repeatable one, or a move that clearly pays. */
final class CopiesAndMoves {
    private static final double PAUSE = 0.1;
    private static final int IDLE_NODES = 16;

    /** A task is late once it has run this many times its estimate, and {@link #GRACE} seconds more. */
    private static final double LATE = 1.25;

    private static final double GRACE = 0.2;

    /** Elsewhere, with all costs, it has to take at most this part of the time that it has left. */
    static final double CLEARLY = 0.65;

    /** What an overdue task is taken to have left, as a part of its time so far times the usual error. */
    private static final double OVERRUN = 0.6;

    private static final double LEAST_GAIN = 5;
    private static final double MOVE_SECONDS = 1;

    /** Each move is a guess that costs work, so a task that has had this many attempts stays where it is. */
    static final int MOST_ATTEMPTS = 3;

    private final boolean copies;
    private final boolean moves;
    private final PlanError doubt;
    private Map<String, Claim> standing = Map.of();
    private double notBefore = Double.NEGATIVE_INFINITY;

    CopiesAndMoves(boolean copies, boolean moves, PlanError doubt) {
        this.doubt = doubt;
        this.copies = copies;
        this.moves = moves;
    }

    /** @param surprised whether the job has gone otherwise than planned; until then the plan knows best */
    Decision addTo(Decision decision, JobView job, Optional<ClaimedPlan> course, boolean surprised) {
        if (decision.replace()) {
            standing = Map.of();
        }
        if (job.nodes().size() < 2
                || (standing.isEmpty() && job.nodes().stream().noneMatch(CopiesAndMoves::hasCpu))) {
            return decision;
        }
        if (job.now() < notBefore) {
            return decision.withCallAgainIn(Math.min(decision.callAgainIn(), notBefore - job.now() + 1e-6));
        }
        notBefore = job.now() + PAUSE;
        List<Node> idle = idle(job, course);
        Occupancy occupancy = new Occupancy(job);
        Map<String, Claim> wanted = new LinkedHashMap<>();
        double wait = decision.callAgainIn();
        for (TaskView task : candidates(job, occupancy, idle)) {
            Task spec = task.spec();
            TaskView.Run run = task.runs().get(0);
            Node best = idle.stream()
                    .filter(node -> task.canUse(node) && Moves.hasRoom(node, spec) && !Moves.isOn(task, node))
                    .min(Comparator.comparingDouble(
                            node -> job.estimates().seconds(spec, node) + fetch(job, spec, node)))
                    .orElse(null);
            if (best == null) {
                continue;
            }
            double here = occupancy.seconds(job, spec, run);
            double elapsed = run.elapsed(job.now());
            double left = Math.max(0, here - elapsed);
            double there = job.estimates().seconds(spec, best);
            double fetch = fetch(job, spec, best);
            Target target = Target.node(best.name());
            if (copies && spec.repeatable()) {
                double lateIn = there <= LATE * here ? LATE * here + GRACE - elapsed : Double.POSITIVE_INFINITY;
                if (lateIn <= 0 || (surprised && there + fetch + GRACE < CLEARLY * left)) {
                    wanted.put(
                            task.id(),
                            Claim.copy(task.id(), target, 2.0 * job.tasks().size() + wanted.size()));
                } else {
                    wait = Math.min(wait, lateIn + 1e-6);
                }
            } else if (moves && surprised && here > 0 && !isLeftToThePlan(job, spec, course)) {
                // Outside load may have come only just now, so it is not taken to have slowed the task so far.
                // A task that outlasts a doubtful estimate is likely larger than was said, on any node.
                double done = elapsed / share(job, run);
                double whole = Math.max(here, done * (1 + OVERRUN * doubt.value()));
                left = whole - done;
                double cost = MOVE_SECONDS + fetch + afterMove(job, task, best, there * whole / here, left / whole);
                if (doubt.isHigh() && there < CLEARLY * here) {
                    wait = Math.min(wait, Math.max(1, elapsed / 10));
                }
                if (cost < CLEARLY * left
                        && left - cost > LEAST_GAIN
                        && course.filter(plan -> plan.needs(job, best.name(), job.now() + cost))
                                .isEmpty()) {
                    wanted.put(task.id(), Claim.move(task.id(), target));
                }
            }
            if (wanted.containsKey(task.id())) {
                idle.set(idle.indexOf(best), FreeResources.less(best, spec));
            }
        }
        return answer(decision, job, wanted, wait);
    }

    /** Whether a guess is worth losing work for depends on the rest of the job, which {@link Restarts} looks at. */
    private static boolean isLeftToThePlan(JobView job, Task task, Optional<ClaimedPlan> course) {
        return course.isPresent()
                && task.migrate() == Migrate.RESTART
                && job.estimates().spread(task) > 0;
    }

    private static double share(JobView job, TaskView.Run run) {
        return job.nodes().stream()
                .filter(node -> run.nodes().contains(node.name()))
                .mapToDouble(Node::share)
                .min()
                .orElse(1);
    }

    private Decision answer(Decision decision, JobView job, Map<String, Claim> wanted, double wait) {
        List<String> withdrawn = new ArrayList<>(decision.withdrawn());
        standing.keySet().stream()
                .filter(id -> !wanted.containsKey(id)
                        && !job.task(id).waits()
                        && !job.task(id).mustLeave())
                .forEach(withdrawn::add);
        List<Claim> claims = new ArrayList<>(decision.claims());
        wanted.values().stream()
                .filter(claim -> !claim.equals(standing.get(claim.task())))
                .forEach(claims::add);
        standing = wanted;
        return new Decision(decision.replace(), claims, withdrawn, decision.forecast(), wait, decision.replicas());
    }

    /** Those with most time left first. */
    private static List<TaskView> candidates(JobView job, Occupancy occupancy, List<Node> idle) {
        return (idle.isEmpty() ? List.<TaskView>of() : job.running())
                .stream()
                        .filter(task -> task.phase() == TaskView.Phase.RUNNING
                                && task.runs().size() == 1
                                && task.spec().ranks() == 1
                                && task.spec().migrate() != Migrate.NEVER
                                && task.attempts() < MOST_ATTEMPTS
                                && !task.mustLeave())
                        .sorted(Comparator.comparingDouble(task -> -occupancy.remaining(task.id())))
                        .toList();
    }

    /** The fastest nodes with room that no ready task is waiting for. */
    private static List<Node> idle(JobView job, Optional<ClaimedPlan> course) {
        Set<String> wanted = new HashSet<>();
        for (TaskView task : job.ready()) {
            if (course.isEmpty()) {
                return List.of();
            }
            wanted.addAll(course.get().nodes(task.id()));
        }
        return job.nodes().stream()
                .filter(node -> hasCpu(node) && !wanted.contains(node.name()))
                .sorted(Comparator.comparingDouble(node -> -FreeResources.speed(node)))
                .limit(IDLE_NODES)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static boolean hasCpu(Node node) {
        return node.open() && node.free().cpus() > 0;
    }

    /** A restart does it all again; a saved state, taken to be as large as the task's memory, has to travel. */
    private static double afterMove(JobView job, TaskView task, Node to, double seconds, double undone) {
        String from = task.runs().get(0).nodes().get(0);
        return task.spec().migrate() == Migrate.RESTART
                ? seconds
                : undone * seconds
                        + MOVE_SECONDS
                        + task.spec().memory() / job.estimates().bandwidth(from, to.name());
    }

    private static double fetch(JobView job, Task task, Node node) {
        return job.estimates().fetchSeconds(task, node.name(), job::file);
    }
}
