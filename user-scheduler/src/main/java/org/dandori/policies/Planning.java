package org.dandori.policies;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.dandori.planning.Evolution;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.policy.plan.Problem;
import org.dandori.policy.plan.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * A policy that plans the whole job, claims the plan, and plans again when it no longer holds: when nodes, estimates or
 * other users' tasks change, or a task is added, fails or is frozen. A method that searches goes on doing so in slices
 * while a live job runs.
 */
final class Planning implements Policy {
    /** Live times are never truer than this. */
    static final double JITTER = 0.02;

    /** Roughly ten times what planning costs, for each task, for each task on each node, and for each that has ended. */
    private static final double REST_PER_TASK = 4e-5;

    private static final double REST_PER_CELL = 3e-6;
    private static final double REST_PER_ENDED = 2e-7;
    /** The same for sending a claim to a real manager, which also takes back what it had handed to agents ahead. */
    private static final double REST_PER_CLAIM = 3e-4;

    private static final double TOLERANCE = 0.01;
    /** With doubtful estimates every task strays, so plans are spaced out, by up to so many seconds. */
    private static final double LONGEST_SETTLE = 2;

    /** Guesses grow while tasks run on, with no news to tell of it. They are good for this part of the job's age. */
    private static final double GUESSES_LAST = 0.1;

    private static final double WORTHWHILE = 0.001;
    private static final int MOST_FRUITLESS = 4;
    private static final double LONGEST_OUTLOOK = 500;

    /** Where the job stands still during a call, a replanning gets this part of the budget. */
    private static final double REPLANNING_SHARE = 0.02;

    /** How plans are made and claimed. */
    interface Method {
        /** @param resumed the present plan from where the job now stands, if there is one */
        Evolution.Result plan(
                Problem problem, Supplier<Optional<Schedule>> resumed, Budget budget, SplittableRandom random);

        default Decision claim(JobView job, Evolution.Result plan, OthersUse neighbours) {
            return plan.decision();
        }
    }

    /**
     * @param effort the part of a live job's length that may be spent searching
     * @param follows whether it also plans again when tasks take more or less time than planned
     * @param data whether moving files takes time
     * @param quadratic whether a plan costs the square of the job
     */
    record Habits(double effort, boolean follows, boolean data, boolean quadratic) {}

    private final Method method;
    private final Habits habits;
    private final OthersUse neighbours = new OthersUse();
    private final PlanError doubt;
    private final @Nullable Restarts restarts;
    private final Map<String, Double> promised = new HashMap<>();
    private final Set<String> paused = new HashSet<>();

    private @Nullable ClaimedPlan course;
    private boolean stale;
    private int plans;
    private int fruitless;
    private double began;
    private double searched;
    private double notBefore;
    private double settledAt;
    private boolean cameEarly;
    private double tolerance;
    private double lookAgain = Double.POSITIVE_INFINITY;

    /** Doubles while nothing happens, so that a job that is held up is not planned over and over. */
    private double patience = 1;

    Planning(Method method, Habits habits) {
        this(method, habits, new PlanError(), null);
    }

    /**
     * @param doubt is told how long tasks took against the plan
     * @param restarts null to leave tasks on the nodes where they are
     */
    Planning(Method method, Habits habits, PlanError doubt, @Nullable Restarts restarts) {
        this.restarts = restarts;
        this.doubt = doubt;
        this.method = method;
        this.habits = habits;
    }

    @Override
    public Decision decide(JobView job) {
        return Moves.addTo(mustPlan(job) ? plan(job, problem(job)) : carryOn(job), job);
    }

    Optional<ClaimedPlan> course() {
        return Optional.ofNullable(course);
    }

    /** Whether the job has gone otherwise than first planned. */
    boolean hasReplanned() {
        return plans > 1;
    }

    /** Drops the plan, whose claims something else has replaced. */
    void forget() {
        course = null;
    }

    Problem problem(JobView job) {
        neighbours.look(job);
        return problemOf(withoutLeavers(job));
    }

    private JobView withoutLeavers(JobView job) {
        return restarts == null ? job : restarts.withoutLeavers(job);
    }

    private Problem problemOf(JobView job) {
        return Problem.of(job, job.tasks(), neighbours.options(job, habits.data()));
    }

    /** Takes in the call's changes, and tells whether it is time for {@link #plan} rather than {@link #carryOn}. */
    boolean mustPlan(JobView job) {
        Changes changes = job.changes();
        ClaimedPlan present = course;
        stale |= changes.nodes() || changes.estimates() || !changes.unclaimed().isEmpty();
        for (TaskView task : changes.changed()) {
            patience = 1;
            if (present != null && habits.follows()) {
                compare(task, present);
            }
            boolean pauses = task.phase() == TaskView.Phase.SUSPENDED || task.phase() == TaskView.Phase.JOINING;
            stale |= pauses ? paused.add(task.id()) : paused.remove(task.id());
            stale |= task.phase() == TaskView.Phase.DROPPED;
            stale |= present != null && task.waits() && !task.barred().isEmpty();
            stale |= present != null && habits.follows() && present.strays(task, job.now(), tolerance);
        }
        if (present == null || changes.first()) {
            stale = true;
            return true;
        }
        // The manager waits only a moment for a leaving task's new node, so every other plan may come early for that.
        boolean leaving = restarts != null && !changes.leaving().isEmpty();
        stale |= leaving;
        if (leaving || (job.now() < settledAt && hasIdleCpu(job))) {
            settledAt = job.now();
        }
        if (job.now() < Math.max(notBefore, settledAt)) {
            return leaving && !cameEarly;
        }
        stale |= neighbours.look(job) || job.now() >= deadline(job, present);
        return stale || wantsSearch(job, present);
    }

    /** Whether a task has just ended, and left its CPU idle. */
    private static boolean hasIdleCpu(JobView job) {
        Set<String> left = new HashSet<>();
        job.changes().changed().stream()
                .filter(TaskView::ended)
                .forEach(task -> task.runs().forEach(run -> left.addAll(run.nodes())));
        return job.nodes().stream()
                .anyMatch(node -> node.open() && node.free().cpus() > 0 && left.contains(node.name()));
    }

    private void compare(TaskView task, ClaimedPlan present) {
        if (!task.runs().isEmpty()) {
            present.seconds(task.id()).ifPresent(seconds -> promised.putIfAbsent(task.id(), seconds));
        }
        Double planned = task.phase() == TaskView.Phase.RUNNING ? null : promised.remove(task.id());
        if (planned != null && task.phase() == TaskView.Phase.DONE && task.attempts() == 1) {
            doubt.learn(planned, task.runs().get(0).seconds());
        }
    }

    Decision plan(JobView job, Problem problem) {
        if (plans == 0) {
            began = job.now();
        }
        boolean live = job.budget().kind() == Budget.Kind.SLICE;
        ClaimedPlan before = course;
        if (before == null) {
            job.tasks().stream()
                    .filter(task -> task.phase() == TaskView.Phase.SUSPENDED || task.phase() == TaskView.Phase.JOINING)
                    .forEach(task -> paused.add(task.id()));
        }

        cameEarly = job.now() < notBefore;
        if (habits.follows()) {
            doubt.foresee(problem);
        }
        Budget budget = job.budget().part(share(live));
        Evolution.Result result = method.plan(
                problem,
                () -> Optional.ofNullable(before).map(old -> old.resume(problem)),
                budget,
                new SplittableRandom(job.seed() + 7919L * plans++));
        Schedule plan = result.schedule();
        double rest = problem.size()
                * (REST_PER_TASK + REST_PER_CELL * problem.nodes().size());
        rest *= habits.quadratic() ? Math.max(1, Math.min(problem.size(), 4000) / 200.0) : 1;
        rest += REST_PER_ENDED * job.tasks().size();
        double sending = plans > 1 && stale ? REST_PER_CLAIM * problem.size() : 0;
        double settle = doubt.isHigh() ? Math.min(TOLERANCE * plan.makespan(), LONGEST_SETTLE) : 0;
        double pause = live
                ? Math.max(JITTER, rest + sending)
                : Math.min(rest + (doubt.isHigh() ? sending : 0), TOLERANCE * plan.makespan());
        notBefore = job.now() + pause;
        settledAt = job.now() + settle;
        if (!stale && before != null) {
            searched += budget.amount();
            boolean better =
                    plan.makespan() < (1 - WORTHWHILE) * before.resume(problem).makespan();
            fruitless = better ? 0 : fruitless + 1;
            if (!better) {
                return Decision.keep().withCallAgainIn(wait(job, before));
            }
        } else {
            fruitless = problem.size() < 2 ? MOST_FRUITLESS : Math.min(fruitless, MOST_FRUITLESS - 1);
        }
        JobView view = withoutLeavers(job);
        if (restarts != null && plans > 1) {
            Restarts.Choice choice = restarts.improve(view, plan, this::quickPlan);
            notBefore += choice.trials() * Math.min(rest, pause);
            if (!choice.plan().equals(plan)) {
                view = choice.view();
                plan = choice.plan();
                result = new Evolution.Result(plan, List.of());
            }
        }
        ClaimedPlan fresh = new ClaimedPlan(view, plan);
        course = fresh;
        stale = false;
        tolerance = patience * Math.max(live ? JITTER : 1e-6, Math.min(TOLERANCE * plan.makespan(), fresh.typical()));
        lookAgain = neighbours.any() && problem.size() > 0
                ? job.now() + patience * Math.max(JITTER, fresh.typical())
                : Double.POSITIVE_INFINITY;
        patience *= 2;
        if (doubt.isGuessing()) {
            lookAgain = Math.min(lookAgain, job.now() + Math.max(1, GUESSES_LAST * (job.now() - began)));
        }
        Decision decision = method.claim(view, result, neighbours);
        return (restarts == null || view.equals(job) ? decision : restarts.claim(decision, job))
                .withCallAgainIn(wait(job, fresh));
    }

    private Schedule quickPlan(JobView job) {
        return method.plan(problemOf(job), Optional::empty, Budget.steps(0), new SplittableRandom(job.seed()))
                .schedule();
    }

    /** The plan stands for now. New tasks too short to be worth the wait for the next one go anywhere. */
    Decision carryOn(JobView job) {
        double wait = wait(job, Objects.requireNonNull(course));
        List<Claim> claims = job.changes().unclaimed().stream()
                .filter(task -> job.nodes().isEmpty()
                        || job.estimates().seconds(task.spec(), job.nodes().get(0)) < 10 * wait)
                .map(task -> Claim.start(task.id(), Target.ANY, job.tasks().size() + task.index()))
                .toList();
        return Decision.change(claims, List.of()).withCallAgainIn(wait);
    }

    /** A live job that has no plan worth the name gets one at once; the search follows in later calls. */
    private double share(boolean live) {
        if (live) {
            return stale ? 0 : 1;
        }
        return plans == 0 ? 1 : doubt.isHigh() ? 0 : REPLANNING_SHARE;
    }

    private double wait(JobView job, ClaimedPlan present) {
        double soonest = Math.max(notBefore, settledAt);
        boolean resting = job.now() < soonest && neighbours.any();
        double next =
                stale || resting || wantsSearch(job, present) ? soonest : Math.max(soonest, deadline(job, present));
        // A little late, so that rounding cannot bring the call back before it is due.
        return Math.max(0, next - job.now()) + 1e-6;
    }

    private double deadline(JobView job, ClaimedPlan present) {
        return Math.min(lookAgain, habits.follows() ? present.due(job) + tolerance : Double.POSITIVE_INFINITY);
    }

    private boolean wantsSearch(JobView job, ClaimedPlan present) {
        double roughFinish = Math.min(LONGEST_OUTLOOK, Math.max(0, present.finish() - job.now()));
        return job.budget().kind() == Budget.Kind.SLICE
                && fruitless < MOST_FRUITLESS
                && !doubt.isHigh()
                && searched + job.budget().amount() <= habits.effort() * (job.now() - began + roughFinish);
    }
}
