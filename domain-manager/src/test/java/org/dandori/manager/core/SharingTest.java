package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who gets the room. */
class SharingTest {
    private final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "3, 1, 1", "3, 0.3, 2", "1, 0.02, 0.02", "4, 30, 200"})
    void equalUsersGetEqualShares(int cpus, double adaSeconds, double boSeconds) {
        double span = 200 * Math.max(0.1, Math.max(adaSeconds, boSeconds));
        rig.node("slow", cpus).node("fast", Inventories.plain(1, 16, 0, 4, "")).user("bo", 0);
        rig.submit("ada", many("a", (int) (span / adaSeconds * (cpus + 2)), adaSeconds));
        rig.run(1);
        rig.submit("bo", many("b", (int) (span / boSeconds * (cpus + 2)), boSeconds));
        rig.run(span);
        List<DomainRequest.UserUsage> usage =
                rig.ask("ada", new DomainRequest.GetUsage(0, false)).users();
        double ada = usage.get(0).weightedSeconds();
        assertThat(ada / (ada + usage.get(1).weightedSeconds())).isBetween(0.45, 0.55);
    }

    @Test
    void idleCapacityIsLentButAQuotaIsNamed() {
        rig.node("n", 4).user("bo", 0);
        String job = rig.submit("bo", many("b", 6, 100));
        assertThat(rig.job(job).counts().running()).isEqualTo(4);
        rig.ask("ada", new DomainRequest.SetUser("bo", false, null, null, null, 1, null, null));
        assertThat(rig.job(job).counts().running()).isEqualTo(1);
        assertThat(rig.job(job).counts().suspended()).isEqualTo(3);
        assertThat(rig.why(job, "b5")).contains("bo's quota is 1 CPU");
        assertThat(rig.run(601).job(job).state()).isEqualTo(State.DONE);
    }

    @Test
    void aHigherPriorityFreezesTheYoungestWorkWhichThenGoesBeforeNewWork() {
        rig.node("n", 2).user("boss", 5);
        String low = rig.submit(
                "ada",
                task("old", 1000).build(),
                task("brief", 10).build(),
                task("young", 100).build(),
                task("later", 1).build());
        rig.run(12);
        double asked = rig.now;
        rig.submit("boss", task("urgent", 5).build());
        rig.run(1);
        assertThat(rig.runsOf("urgent").get(0).time() - asked).isLessThan(1);
        assertThat(rig.status(low, "old").state()).isEqualTo(State.RUNNING);
        assertThat(rig.why(low, "young")).contains("frozen on n", "preempted", "boss");
        rig.run(6);
        assertThat(rig.status(low, "young").state()).isEqualTo(State.RUNNING);
        assertThat(rig.runsOf("young")).hasSize(1);
        assertThat(rig.runsOf("later")).isEmpty();
    }

    @Test
    void aVictimWhoseMemoryIsNeededIsStoppedAndItsLossCounted() {
        rig.node("n", 4).user("boss", 5);
        String low = rig.submit(
                "ada",
                task("small", 100).memory(2).build(),
                task("big", 100).memory(12).build());
        rig.run(10).submit("boss", task("urgent", 5).memory(8).build());
        rig.run(1);
        assertThat(rig.runsOf("urgent")).hasSize(1);
        assertThat(rig.status(low, "small").state()).isEqualTo(State.RUNNING);
        assertThat(rig.status(low, "big").state()).isEqualTo(State.SUSPENDED);
        assertThat(rig.job(low).lostSeconds()).isBetween(10.0, 11.0);
        assertThat(rig.run(200).job(low).state()).isEqualTo(State.DONE);
    }

    @Test
    void aFrozenTasksMemoryStillCounts() {
        rig.node("n", 2);
        String first = rig.submit("ada", task("frozen", 100).memory(12).build());
        rig.ask("ada", new JobRequest.Suspend(first, ""));
        String second = rig.submit("ada", task("next", 1).memory(8).build());
        assertThat(rig.run(50).why(second, "next")).contains("needs 8B of memory, free there: 4B");
        rig.ask("ada", new JobRequest.Cancel(first, ""));
        assertThat(rig.run(2).job(second).state()).isEqualTo(State.DONE);
        assertThat(rig.job(first).state()).isEqualTo(State.CANCELLED);
    }

    @Test
    void aStreamOfSmallTasksDoesNotKeepALargeOneOut() {
        rig.node("n", 4).user("bo", 0);
        rig.submit(
                "ada",
                IntStream.range(0, 2000)
                        .mapToObj(
                                index -> task("s" + index, 1 + index % 7 * 0.31).build())
                        .toList());
        String large = rig.run(5).submit("bo", task("large", 1).cpus(4).build());
        assertThat(rig.run(10).job(large).state()).isEqualTo(State.DONE);
    }

    @Test
    void workThatNeedsNoGpuPassesTasksThatWaitForOne() {
        rig.node("n", Inventories.plain(3, 16, 1, 1, ""));
        List<Task> tasks = new ArrayList<>(
                List.of(task("g1", 100).gpus(1).build(), task("g2", 1).gpus(1).build()));
        tasks.addAll(many("c", 40, 1));
        String job = rig.submit("ada", tasks);
        assertThat(rig.run(20.5).job(job).counts().done()).isEqualTo(40);
        assertThat(rig.run(81).job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.runsOf("g2").get(0).start().gpus()).containsExactly(0);
    }

    @Test
    void gangsThatEachNeedMostOfTheDomainBothRun() {
        rig.node("m", 2).node("n", 2).user("bo", 0).user("cy", 0);
        rig.submit(
                "cy",
                IntStream.range(0, 500)
                        .mapToObj(
                                index -> task("s" + index, 1 + index % 5 * 0.3).build())
                        .toList());
        String one = rig.submit("ada", task("one", 3).ranks(3).build());
        String other = rig.submit("bo", task("other", 3).ranks(4).build());
        rig.run(40);
        assertThat(List.of(rig.job(one).state(), rig.job(other).state())).containsOnly(State.DONE);
        assertThat(rig.runsOf("other").stream().map(Rig.Begun::time).distinct()).hasSize(1);
    }

    @Test
    void aSilentPolicyDelaysOthersOnlyBriefly() {
        rig.node("n", 1).user("bo", 0).attachScheduler("ada");
        rig.scheduler = null;
        String silent = rig.submitToScheduler("ada", task("mine", 1).build());
        String other = rig.submit("bo", many("b", 10, 1));
        assertThat(rig.run(12).job(other).state()).isEqualTo(State.DONE);
        assertThat(rig.why(silent, "mine")).contains("has not placed it yet");
        assertThat(rig.run(31).job(silent).policyUsed()).isEqualTo("fifo");
        assertThat(rig.job(silent).state()).isEqualTo(State.DONE);
    }

    @Test
    void aClaimBehindAnotherWaitsForItsStartAndACycleChangesNothing() {
        rig.node("m", 1).node("n", 1).attachScheduler("ada");
        String job = rig.submitToScheduler(
                "ada",
                task("a", 5).build(),
                task("b", 1).after(List.of("a")).build(),
                task("c", 1).build());
        rig.claim(
                job,
                Claim.start("c", Target.ANY, 0),
                Claim.start("a", Target.ANY, 1).behind(List.of("b")));
        rig.run(1);
        assertThat(rig.begun).isEmpty();
        assertThat(rig.toSchedulers)
                .contains(new ToScheduler.PlanRefused(
                        job, "the claims and the dependencies form a cycle: 'a' waits for 'b' waits for 'a'"));
        rig.claim(
                job,
                Claim.start("a", Target.node("n"), 0),
                Claim.start("b", Target.node("m"), 1),
                Claim.start("c", Target.node("m"), 2).behind(List.of("b")));
        rig.run(8);
        assertThat(rig.begun.stream().map(run -> run.task() + " on " + run.node()))
                .containsExactly("a on n", "b on m", "c on m");
    }

    @Test
    void shortTasksAreQueuedAheadAndGivenBackFromBehindALongOne() {
        rig.node("n", 2);
        List<Task> tasks = new ArrayList<>(many("a", 100, 0.002));
        tasks.add(task("stuck", 0.002).build());
        tasks.addAll(many("b", 100, 0.002));
        String job = rig.submit("ada", tasks);
        while (rig.runsOf("stuck").isEmpty()) {
            rig.run(0.001);
        }
        rig.ask("ada", new JobRequest.Suspend(job, "stuck"));
        rig.run(2);
        assertThat(rig.begun).anyMatch(run -> run.start().after() != 0);
        assertThat(rig.job(job).counts().done()).isEqualTo(200);
        assertThat(rig.begun).hasSize(201).allMatch(run -> run.start().attempt() == 1);
    }
}
