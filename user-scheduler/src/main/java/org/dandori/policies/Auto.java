package org.dandori.policies;

import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The default policy. It plans a job whole where that pays ({@link Planning}) and lets it flow where it does not
 * ({@link StreamingMethod}), changing over as the job shrinks or its estimates settle, and uses idle nodes for {@link CopiesAndMoves}.
 */
final class Auto implements Policy {
    /** The most tasks that are planned over and over, and the most that are planned once while the job stands still. */
    private static final int MOST_REPLANNED = 3000;

    private static final int MOST_PLANNED = 50_000;
    private static final int MOST_CELLS = 1_000_000;

    /** So few tasks are planned whatever they are like. */
    private static final int HANDFUL = 64;

    /** Tasks that are alike flow until about this many are left for each CPU. */
    private static final int LAST_ROUNDS = 8;

    private final boolean data;
    private final Planning planning;
    private final Restarts restarts;
    private final CopiesAndMoves copiesAndMoves;
    private final BitSet waiting = new BitSet();

    private @Nullable StreamingMethod flow;
    private int waitingCount;
    private int planBelow;
    private int addedSinceReview;
    private int reviewed;
    private boolean reviewDue;
    private boolean hasFlowed;
    private double reviewAfter;
    private double reviewPause;

    Auto(Parameters parameters) {
        data = parameters.flag("data", true);
        PlanError doubt = new PlanError();
        boolean copies = parameters.flag("copies", true);
        boolean moves = parameters.flag("moves", true);
        restarts = new Restarts(copies, moves);
        planning = new Planning(
                new AutoMethod(doubt),
                new Planning.Habits(parameters.number("effort", 0.02, 0, 1), true, data, false),
                doubt,
                restarts);
        copiesAndMoves = new CopiesAndMoves(copies, moves, doubt);
    }

    @Override
    public Decision decide(JobView job) {
        job.changes().added().forEach(this::count);
        job.changes().changed().forEach(this::count);
        restarts.follow(job);
        Decision decision;
        if (flow != null) {
            decision = flowing(job, flow);
        } else {
            decision = planning.mustPlan(job) ? review(job) : planning.carryOn(job);
        }
        boolean surprised =
                hasFlowed || planning.hasReplanned() || job.changes().first();
        return Moves.addTo(copiesAndMoves.addTo(decision, job, planning.course(), surprised), job);
    }

    private void count(TaskView task) {
        waitingCount += (task.waits() ? 1 : 0) - (waiting.get(task.index()) ? 1 : 0);
        waiting.set(task.index(), task.waits());
    }

    private Decision flowing(JobView job, StreamingMethod present) {
        Changes changes = job.changes();
        addedSinceReview += changes.added().size();
        reviewDue |= changes.estimates() || changes.nodes() || addedSinceReview > reviewed;
        if (changes.first() || waitingCount < planBelow || (reviewDue && job.now() >= reviewAfter)) {
            return review(job);
        }
        Decision decision = present.carryOn(job);
        return reviewDue
                ? decision.withCallAgainIn(Math.min(decision.callAgainIn(), reviewAfter - job.now() + 1e-6))
                : decision;
    }

    /** Looks at the whole job, which costs as much as it is long. */
    private Decision review(JobView job) {
        Problem problem = planning.problem(job);
        int limit = planLimit(job, problem);
        if (problem.size() <= limit) {
            if (flow != null) {
                flow = null;
                planning.forget();
            }
            return planning.plan(job, problem);
        }
        planning.forget();
        hasFlowed = true;
        // Each review waits twice as long as the last, so that all of them cost little more than the first.
        reviewPause = Math.max(2 * reviewPause, Math.max(0.25, 5e-5 * problem.size()));
        reviewAfter = job.now() + Math.min(reviewPause, 60 + 1e-3 * problem.size());
        reviewDue = false;
        reviewed = problem.size();
        addedSinceReview = 0;
        planBelow = limit == 0 ? 0 : limit + problem.unplaceable().size();
        StreamingMethod next = new StreamingMethod(job, problem, data);
        if (flow != null && next.repeats(flow, job)) {
            return flow.carryOn(job).withForecast(next.forecast());
        }
        flow = next;
        return next.begin(job);
    }

    /** The most tasks like these that are worth planning whole. */
    private static int planLimit(JobView job, Problem problem) {
        int nodes = Math.max(1, problem.nodes().size());
        boolean live = job.budget().kind() == Budget.Kind.SLICE;
        if (!live && job.changes().first() && problem.size() <= Math.min(MOST_PLANNED, Problem.TABLE_LIMIT / nodes)) {
            return problem.size();
        }
        int most = Math.max(HANDFUL, Math.min(MOST_REPLANNED, MOST_CELLS / nodes));
        DoubleSummaryStatistics seconds = IntStream.range(0, problem.size())
                .mapToDouble(problem::meanSeconds)
                .summaryStatistics();
        if (live && problem.size() > 0 && seconds.getAverage() < StreamingMethod.TINY) {
            return 0;
        }
        boolean alike = !problem.movesData()
                && seconds.getMax() <= 1.1 * seconds.getMin()
                && IntStream.range(0, problem.size())
                                .filter(task -> problem.predecessors(task).length > 0)
                                .count()
                        <= problem.size() / HANDFUL;
        return alike ? (int) Math.min(most, Math.max(HANDFUL, LAST_ROUNDS * problem.cpus())) : most;
    }
}
