package org.dandori.planning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;

/** The schedulers that look at every ready task's best nodes before each choice. Ties go to the table's order. */
public enum Greedy {
    MIN_MIN,
    MAX_MIN,
    SUFFERAGE;

    /** These methods cost the square of the job, so in a huge one each choice is among the first ready tasks only. */
    private static final double MOST_LOOKS = 6e8;

    /** How many times dearer a choice is where each placement can change every candidate's prospects. */
    private static final int COUPLED_COST = 10;

    private static final int FEWEST_CANDIDATES = 4;

    public Schedule plan(Problem problem) {
        return complete(new Schedule(problem));
    }

    /** The shortest of the three, as GrADS chooses. */
    public static Schedule bestOfThree(Problem problem) {
        return Stream.of(values())
                .map(method -> method.plan(problem))
                .min(Comparator.comparingDouble(Schedule::makespan))
                .orElseThrow();
    }

    /** Places all tasks in a schedule that has none yet. */
    Schedule complete(Schedule plan) {
        Problem problem = plan.problem();
        double cells = Math.max(1.0, (double) problem.size() * problem.nodes().size());
        boolean coupled = problem.movesData()
                || problem.isLimited()
                || IntStream.range(0, problem.size())
                        .anyMatch(task -> problem.spec(task).ranks() > 1);
        int width = (int) Math.max(FEWEST_CANDIDATES, MOST_LOOKS / cells / (coupled ? COUPLED_COST : 1));
        int[] missing = new int[problem.size()];
        Arrays.setAll(missing, task -> problem.predecessors(task).length);
        PriorityQueue<Integer> queue = new PriorityQueue<>();
        Arrays.stream(plan.ready()).forEach(queue::add);
        List<Candidate> candidates = new ArrayList<>();
        int lastNode = -1;
        while (!plan.isComplete()) {
            while (candidates.size() < width && !queue.isEmpty()) {
                candidates.add(new Candidate(queue.remove()));
            }
            Candidate chosen = candidates.get(0);
            for (Candidate each : candidates) {
                // A placement only makes its own node later, unless nodes are tied together by links or a limit.
                if (coupled || each.node < 0 || each.node == lastNode || (this == SUFFERAGE && each.next == lastNode)) {
                    each.look(plan);
                }
                int order = Double.compare(urgency(each), urgency(chosen));
                if (order > 0 || (order == 0 && each.task < chosen.task)) {
                    chosen = each;
                }
            }
            plan.place(chosen.task, chosen.node);
            candidates.remove(chosen);
            lastNode = chosen.node;
            for (int next : problem.successors(chosen.task)) {
                if (--missing[next] == 0) {
                    queue.add(next);
                }
            }
        }
        return plan;
    }

    private double urgency(Candidate candidate) {
        return switch (this) {
            case MIN_MIN -> -candidate.finish;
            case MAX_MIN -> candidate.finish;
            case SUFFERAGE -> candidate.nextFinish - candidate.finish;
        };
    }

    /** A ready task with its best and second-best node. */
    private static final class Candidate {
        private final int task;
        private int node = -1;
        private int next = -1;
        private double finish;
        private double nextFinish;

        Candidate(int task) {
            this.task = task;
        }

        void look(Schedule plan) {
            Problem problem = plan.problem();
            finish = Double.POSITIVE_INFINITY;
            nextFinish = Double.POSITIVE_INFINITY;
            for (int on = 0; on < problem.nodes().size(); on++) {
                double end = problem.seconds(task, on) < nextFinish ? plan.finishOn(task, on) : nextFinish;
                if (end < finish) {
                    next = node;
                    nextFinish = finish;
                    node = on;
                    finish = end;
                } else if (end < nextFinish) {
                    next = on;
                    nextFinish = end;
                }
            }
        }
    }
}
