package org.dandori.policies;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.dandori.policy.JobView;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** A plan that has been claimed, kept by task id so that the job can be held against it. Times are the view's. */
final class ClaimedPlan {
    private final Map<String, Step> steps = new HashMap<>();
    private final List<String> byStart = new ArrayList<>();
    private final double finish;
    private final double typical;
    private int started;

    /** @param node the one that the plan is rebuilt with: for a gang, the slowest that it may use */
    private record Step(String node, List<String> nodes, double start, double finish) {}

    ClaimedPlan(JobView job, Schedule plan) {
        Problem problem = plan.problem();
        double now = job.now();
        double seconds = 0;
        for (int task : plan.byStart()) {
            String node = problem.nodes().get(plan.node(task)).name();
            steps.put(
                    problem.task(task).id(),
                    new Step(node, plan.nodeNames(task), now + plan.start(task), now + plan.finish(task)));
            byStart.add(problem.task(task).id());
            seconds += plan.finish(task) - plan.start(task);
        }
        for (TaskView task : job.running()) {
            steps.put(
                    task.id(),
                    new Step("", List.of(), now, now + problem.occupancy().remaining(task.id())));
        }
        finish = now + plan.makespan();
        typical = byStart.isEmpty() ? plan.makespan() : seconds / byStart.size();
    }

    double finish() {
        return finish;
    }

    /** The mean length of its tasks. */
    double typical() {
        return typical;
    }

    /** The nodes that a task is to start on. */
    List<String> nodes(String task) {
        Step step = steps.get(task);
        return step == null ? List.of() : step.nodes();
    }

    /** Whether the task, which has just changed, has ended too early or too late, or started on another node. */
    boolean strays(TaskView task, double now, double tolerance) {
        Step step = steps.get(task.id());
        if (step == null) {
            return false;
        }
        if (task.phase() == TaskView.Phase.DONE) {
            return Math.abs(now - step.finish()) > tolerance;
        }
        return !step.nodes().isEmpty()
                && task.runs().stream().anyMatch(run -> !step.nodes().containsAll(run.nodes()));
    }

    /** The time planned for a task that had not started yet. */
    OptionalDouble seconds(String task) {
        Step step = steps.get(task);
        return step == null || step.nodes().isEmpty()
                ? OptionalDouble.empty()
                : OptionalDouble.of(step.finish() - step.start());
    }

    /** When the next task should start or end; in the past if one is late. */
    double due(JobView job) {
        while (started < byStart.size() && !job.task(byStart.get(started)).waits()) {
            started++;
        }
        Step next = started < byStart.size() ? steps.get(byStart.get(started)) : null;
        double due = next == null ? Double.POSITIVE_INFINITY : next.start();
        for (TaskView task : job.running()) {
            Step step = steps.get(task.id());
            if (step != null && task.phase() == TaskView.Phase.RUNNING) {
                due = Math.min(due, step.finish());
            }
        }
        return due;
    }

    /** Whether a task that still waits is to start on the node before that time. */
    boolean needs(JobView job, String node, double before) {
        for (String id : byStart.subList(started, byStart.size())) {
            Step step = steps.get(id);
            if (step == null || step.start() >= before) {
                return false;
            }
            if (step.nodes().contains(node) && job.task(id).waits()) {
                return true;
            }
        }
        return false;
    }

    /** The same order and nodes from where the job now stands. New tasks come last, where they end first. */
    Schedule resume(Problem problem) {
        Map<String, Integer> numbers = new HashMap<>();
        problem.nodes().forEach(node -> numbers.put(node.name(), numbers.size()));
        double[] priority = new double[problem.size()];
        int[] node = new int[problem.size()];
        for (int task = 0; task < node.length; task++) {
            Step step = steps.get(problem.task(task).id());
            priority[task] = step == null ? Double.NEGATIVE_INFINITY : -step.start();
            node[task] = step == null ? -1 : numbers.getOrDefault(step.node(), -1);
        }
        Schedule plan = new Schedule(problem);
        for (int task : problem.order(problem.highestFirst(priority))) {
            boolean stays = node[task] >= 0 && problem.seconds(task, node[task]) < Double.POSITIVE_INFINITY;
            plan.place(task, stays ? node[task] : plan.bestNode(task));
        }
        return plan;
    }
}
