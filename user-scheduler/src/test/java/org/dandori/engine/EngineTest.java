package org.dandori.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.dandori.simulator.Worlds.task;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.estimates.History;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineTest {
    private static final double NOW = 1000;

    private final Map<String, Policy> policies = new HashMap<>();
    private Engine engine = new Engine(new TestSetup(policies, new History()));
    private long version;
    private double now = NOW;

    record TestSetup(Map<String, Policy> policies, History history, Budget each) implements Setup {
        TestSetup(Map<String, Policy> policies, History history) {
            this(policies, history, Budget.steps(0));
        }

        @Override
        public String defaultPolicy() {
            return "heft";
        }

        @Override
        public Policy load(String policy) {
            return policies.containsKey(policy) ? policies.get(policy) : Policies.create(policy);
        }

        @Override
        public Budget budget(double jobSeconds) {
            return each;
        }

        @Override
        public long seed(String job) {
            return 1;
        }

        @Override
        public @Nullable Estimates stated() {
            return null;
        }

        @Override
        public boolean predicts() {
            return true;
        }
    }

    @Test
    void fifoNeedsNoClaimsAndStillPredictsItsFinish() {
        show(opening("1", "fifo", 6000));

        assertThat(work())
                .containsExactly(
                        new FromScheduler.PolicyReport("1", "fifo", ""),
                        new FromScheduler.Plan("1", true, List.of(), List.of(), true, false),
                        new FromScheduler.Prediction("1", NOW + 6000 * 10 / 4.0, List.of()));
        assertThat(engine.seen()).contains(new FromScheduler.Seen(1));
        assertThat(engine.seen()).isEmpty();
    }

    @Test
    void autoClaimsALargeSweepInOrderAsItGoesAndPredictsAllOfIt() {
        engine = new Engine(new TestSetup(policies, new History(), Budget.slice(0.01)));
        int size = 9000;
        List<Task> sweep = new TaskPages(IntStream.range(0, size)
                .mapToObj(i -> task("t" + i, 10).values(Map.of("i", "" + i)).build())
                .toList());
        show(new ToScheduler.JobDelta(
                "1",
                JobSpec.plain("1", "auto", "s"),
                "auto",
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                false,
                false,
                TaskPages.packedIn(sweep)));
        List<FromScheduler> sent = work();
        assertThat(only(FromScheduler.Prediction.class, sent).get(0).finish())
                .isCloseTo(NOW + size * 10 / 4.0, within(1.0));
        now += 0.5;
        sent.addAll(work());
        assertThat(claimedInOrder(sent)).hasSizeBetween(6000, 7000);

        List<TaskStatus> done = IntStream.range(0, 3000)
                .mapToObj(index -> withoutAttempt(index, State.DONE))
                .toList();
        show(new ToScheduler.JobDelta("1", null, "auto", List.of(), done, List.of(), List.of(), false, false));
        sent.addAll(work());
        assertThat(claimedInOrder(sent).equals(sweep.stream().map(Task::id).toList()))
                .isTrue();
    }

    private static List<String> claimedInOrder(List<FromScheduler> sent) {
        return only(FromScheduler.Plan.class, sent).stream()
                .flatMap(plan -> plan.claims().stream())
                .sorted(Comparator.comparingDouble(FromScheduler.Wish::position))
                .map(FromScheduler.Wish::task)
                .distinct()
                .toList();
    }

    @Test
    void theTimeBetweenBriefTasksCountsInThePrediction() {
        show(opening("1", "fifo", 10_000));
        work();
        List<FromScheduler> sent = List.of();
        for (int second = 1; second <= 3; second++) {
            now = NOW + second;
            List<TaskStatus> done = IntStream.range(100 * second - 100, 100 * second)
                    .mapToObj(this::doneAtOnce)
                    .toList();
            show(new ToScheduler.JobDelta("1", null, "fifo", List.of(), done, List.of(), List.of(), false, false));
            sent = work();
        }

        assertThat(only(FromScheduler.Prediction.class, sent).get(0).finish()).isCloseTo(NOW + 100, within(15.0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "heft", "random"})
    void aReusedTaskThatMustRunAfterAllGetsAClaim(String policy) {
        show(opening("1", policy, 2), news(policy, withoutAttempt(0, State.DONE)));
        work();

        now += 1;
        show(news(policy, withoutAttempt(0, State.WAITING)));

        assertThat(only(FromScheduler.Plan.class, work()).stream().flatMap(plan -> plan.claims().stream()))
                .anyMatch(claim -> claim.task().equals("t0"));
    }

    private static ToScheduler.JobDelta news(String policy, TaskStatus status) {
        return new ToScheduler.JobDelta(
                "1", null, policy, List.of(), List.of(status), List.of(), List.of(), false, false);
    }

    private static TaskStatus withoutAttempt(int index, State state) {
        boolean done = state == State.DONE;
        return new TaskStatus(
                index, "t" + index, state, !done, 0, List.of(), done, "", false, false, "", "", 0, 0, null, null);
    }

    private TaskStatus doneAtOnce(int index) {
        List<Attempt.Placement> place = List.of(new Attempt.Placement("n", index));
        Attempt attempt = new Attempt(1, place, now, now, Ending.exited(0, 0.002), false, "", List.of(), false, 0);
        return new TaskStatus(
                index,
                "t" + index,
                State.DONE,
                false,
                1,
                List.of(attempt),
                false,
                "",
                false,
                false,
                "",
                "",
                0,
                0,
                null,
                null);
    }

    @Test
    void aLargePlanTravelsInPartsUnderTheDefaultPolicy() {
        show(opening("1", "", 4500));

        List<FromScheduler> sent = work();

        assertThat(sent).contains(new FromScheduler.PolicyReport("1", "heft", ""));
        List<FromScheduler.Plan> parts = only(FromScheduler.Plan.class, sent);
        assertThat(parts).extracting(FromScheduler.Plan::more).containsExactly(true, true, false);
        assertThat(parts.stream().flatMap(part -> part.claims().stream())).hasSize(4500);
    }

    @Test
    void nonsenseIsReportedAndTheJobGoesOnUnderFifo() {
        policies.put("odd", job -> Decision.replace(List.of(Claim.start("t0", Target.node("moon"), 0))));
        show(opening("1", "odd", 2));

        assertFellBack(work(), "the policy odd failed: it claimed the unknown node 'moon'");
    }

    @Test
    void soIsAPlanThatTheManagerRefuses() {
        show(opening("1", "heft", 2));
        work();

        engine.accept(new ToScheduler.PlanRefused("1", "a cycle"));

        assertFellBack(work(), "its plan was refused: a cycle");
    }

    @Test
    void aBusyJobKeepsItsNewsAndHoldsUpNoOther() {
        show(opening("1", "heft", 2));
        Engine.Turn thinking = engine.due(NOW).get(0);

        show(swap("1", "min-min"), opening("2", "fifo", 2));

        assertThat(only(FromScheduler.Plan.class, work()))
                .extracting(FromScheduler.Plan::job)
                .containsExactly("2");
        assertThat(thinking.run()).contains(new FromScheduler.PolicyReport("1", "min-min", ""));
    }

    @Test
    void theAnswerOfAPolicyThatWasSwappedMeanwhileIsDropped() {
        policies.put("late", job -> {
            show(swap("1", "fifo"));
            return Decision.replace(List.of(Claim.start("t0", Target.ANY, 0)));
        });
        show(opening("1", "late", 2));

        assertThat(work()).isEmpty();
        assertThat(work()).contains(new FromScheduler.PolicyReport("1", "fifo", ""));
    }

    @Test
    void aPolicySeesTheUsersOtherJobs() {
        List<String> seen = new ArrayList<>();
        policies.put("curious", job -> {
            job.otherJobs()
                    .forEach(other -> seen.add(other.id() + ":" + other.ready().size()));
            return Decision.keep();
        });
        show(opening("1", "fifo", 3), opening("2", "curious", 1));

        work();

        assertThat(seen).containsExactly("1:3");
    }

    private static void assertFellBack(List<FromScheduler> sent, String problem) {
        assertThat(only(FromScheduler.PolicyReport.class, sent)).singleElement().satisfies(report -> {
            assertThat(report.policyUsed()).isEqualTo("fifo");
            assertThat(report.problem()).contains(problem);
        });
        assertThat(only(FromScheduler.Plan.class, sent))
                .containsExactly(new FromScheduler.Plan("1", true, List.of(), List.of(), true, false));
    }

    private static <T> List<T> only(Class<T> type, List<FromScheduler> messages) {
        return messages.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private static ToScheduler.JobDelta opening(String job, String policy, int size) {
        List<Task> tasks = IntStream.range(0, size)
                .mapToObj(i -> task("t" + i, 10).build())
                .toList();
        return new ToScheduler.JobDelta(
                job, JobSpec.plain(job, policy, "s"), policy, tasks, List.of(), List.of(), List.of(), false, false);
    }

    private static ToScheduler.JobDelta swap(String job, String policy) {
        return new ToScheduler.JobDelta(job, null, policy, List.of(), List.of(), List.of(), List.of(), false, false);
    }

    private void show(ToScheduler.JobDelta... deltas) {
        List<ToScheduler.NodeView> nodes =
                version == 0 ? List.of(new ToScheduler.NodeView(Node.idle("n", 2, 2), 0)) : List.of();
        engine.accept(new ToScheduler.View(++version, now, nodes, List.of(), List.of(deltas), false));
    }

    private List<FromScheduler> work() {
        List<FromScheduler> sent = new ArrayList<>();
        for (Engine.Turn turn : engine.due(now)) {
            sent.addAll(turn.run());
            engine.finished(turn);
        }
        return sent;
    }
}
