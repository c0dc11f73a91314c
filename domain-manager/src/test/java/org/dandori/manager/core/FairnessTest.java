package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.State;
import org.dandori.table.Migrate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Room that is taken from those who are above their share. */
class FairnessTest {
    private static final double LONG = 1e6;

    private final Rig rig = new Rig();

    @Test
    void afterTenMinutesRoomIsTakenFromWhoeverHasMostUntilAllAreLevel() {
        rig.node("m", 4).node("n", 5).user("bo", 0).user("cy", 0);
        String some = rig.submit("cy", many("c", 3, LONG));
        String most = rig.submit("ada", many("a", 6, LONG));
        String late = rig.run(100).submit("bo", many("b", 9, LONG));

        assertThat(rig.run(60).why(late, "b2"))
                .contains("it should start in about 9m, when room is taken for it, as ada has more than their share");
        assertThat(rig.why(late, "b3")).contains("there is no estimate");
        assertThat(running(late, 539)).isZero();
        assertThat(running(late, 2)).isEqualTo(3);
        assertThat(running(some, 0)).isEqualTo(3);
        assertThat(rig.why(most, "")).contains("frozen on", "it gave way to bo, as ada has more than their share");

        // That is where it rests.
        assertThat(running(most, 7200)).isEqualTo(3);
        assertThat(rig.begun).hasSize(12);
    }

    @Test
    void aTaskThatGaveWayIsNeverStartedAfreshEvenByANewManager() {
        rig.node("n", 2).user("bo", 0);
        String first = rig.submit("ada", many("a", 2, 9000));
        rig.submit("bo", task("b", 5000).build());
        rig.run(700).restartManager();
        rig.node("idle", 4).run(14_000);

        assertThat(rig.job(first).state()).isEqualTo(State.DONE);
        assertThat(rig.job(first).lostSeconds()).isZero();
        assertThat(rig.begun).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({"1, 0.5", "3, 0.75"})
    void oneCpuIsSharedInTurnsThatFollowTheShares(double share, double due) {
        rig.node("n", 1).team("first", share, "bo").team("second", 1, "cy");
        String job = rig.submit("bo", task("b", LONG).build());
        rig.submit("cy", task("c", LONG).build());
        rig.run(4 * 3600);

        List<Attempt.Pause> pauses = rig.status(job, "b").attempts().get(0).pauses();
        double frozen = pauses.stream()
                .mapToDouble(pause -> (pause.end() == 0 ? rig.now : pause.end()) - pause.start())
                .sum();
        assertThat(1 - frozen / (4 * 3600)).isBetween(due - 0.05, due + 0.05);
        assertThat(pauses.subList(0, pauses.size() - 1))
                .allSatisfy(pause -> assertThat(pause.end() - pause.start()).isBetween(600.0, 660.0));
    }

    @Test
    void aGpuIsTakenOnlyFromATaskThatSavesItself() {
        rig.node("n", Inventories.plain(4, 16, 2, 1, "")).user("bo", 0);
        String first = rig.submit(
                "ada",
                task("plain", LONG).gpus(1).build(),
                task("saves", 2000).gpus(1).migrate(Migrate.CHECKPOINT).build());
        String second = rig.submit(
                "bo", task("b0", 100).gpus(1).build(), task("b1", 100).gpus(2).build());

        assertThat(running(second, 610)).isEqualTo(1);
        assertThat(rig.why(first, "saves")).contains("it gave way to bo", "is parked at the manager");
        rig.run(5000);
        assertThat(rig.runsOf("plain")).hasSize(1);
        assertThat(rig.runsOf("b1")).isEmpty();
        assertThat(rig.job(first).lostSeconds()).isZero();
    }

    @Test
    void aLargeTaskThatGaveWayGetsItsTurnBackFromAStreamOfSmallOnes() {
        rig.node("n", 8).user("bo", 0);
        String large = rig.submit("ada", task("large", 1500).cpus(8).build());
        rig.submit(
                "bo",
                IntStream.range(0, 400)
                        .mapToObj(
                                index -> task("s" + index, 100 + index % 7 * 13).build())
                        .toList());

        assertThat(running(large, 700)).isZero();
        assertThat(rig.why(large, "large")).contains("it should go on in about");
        assertThat(rig.run(2400).job(large).state()).isEqualTo(State.DONE);
        assertThat(rig.runsOf("large")).hasSize(1);
    }

    @Test
    void aMemberGetsTheirPartOfAFullTeamQuota() {
        rig.node("n", 16).team("optics", 1, "bo", "cy");
        rig.ask("ada", new DomainRequest.SetTeam("optics", false, null, new Quota(4, null, null, null)));
        String first = rig.submit("bo", many("b", 4, LONG));
        String second = rig.submit("cy", many("c", 4, LONG));

        assertThat(rig.why(second, "c0")).contains("team optics's quota is 4 CPUs", "it should start in about 10m");
        assertThat(running(second, 610)).isEqualTo(2);
        assertThat(running(first, 3000)).isEqualTo(2);
    }

    @Test
    void nothingIsTakenFromAHigherPriorityOrWhenAnAdminSaysNever() {
        rig.node("n", 4).user("boss", 1).user("bo", 0);
        rig.submit("boss", many("h", 2, LONG));
        String first = rig.submit("ada", many("a", 2, LONG));
        rig.ask("ada", new DomainRequest.SetFairAfter(0));
        String second = rig.submit("bo", many("b", 4, LONG));
        assertThat(running(second, 1500)).isZero();

        rig.ask("ada", new DomainRequest.SetFairAfter(60));
        assertThat(running(second, 500)).isEqualTo(1);
        assertThat(running(first, 0)).isEqualTo(1);
    }

    @Test
    void aStartIsEstimatedFromTheTasksThatHaveEnded() {
        rig.node("n", 2);
        String job = rig.submit("ada", many("a", 8, 600));
        assertThat(rig.run(900).why(job, "a7")).contains("it should start in about 15m, as the tasks in its way end");
        assertThat(rig.run(901).runsOf("a7").get(0).time()).isEqualTo(1000 + 1800);
    }

    private int running(String job, double later) {
        return rig.run(later).job(job).counts().running();
    }
}
