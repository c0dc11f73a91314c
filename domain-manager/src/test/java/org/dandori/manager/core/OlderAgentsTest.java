package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.manager.core.members.StartDeadlines;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.DataFile;
import org.dandori.table.FolderUse;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

/** Agents that lack an ability, or never take a start up. */
class OlderAgentsTest {
    private static final Inventory TODAYS = Inventories.plain(1, 16, 0, 1, "");
    private static final Inventory FIRST = Inventories.listing(List.of(), Inventories.plain(4, 16, 0, 1, "room"));

    private final Rig rig = new Rig();

    @Test
    void aStrictTaskWaitsForAnUpgradeAndKeepsNoOtherWaiting() {
        rig.node("old", FIRST);
        List<Task> tasks =
                List.of(task("strict", 1).strict(true).build(), task("plain", 1).build());
        String job = rig.submit("ada", tasks);
        rig.run(60);

        assertThat(rig.notes)
                .containsExactly(
                        "task 'strict' needs 'strict', which the agent on old is too old for; upgrade that node; it waits until then");
        assertThat(rig.status(job, "plain").state()).isEqualTo(State.DONE);
        assertThat(rig.why(job, "strict")).contains("upgrade that node", "old: its agent is too old for 'strict'");

        rig.node("old", TODAYS).run(2);
        assertThat(rig.job(job).state()).isEqualTo(State.DONE);
    }

    @Test
    void aPolicyThatChoosesAnOldNodeIsNotAtFaultAndTheTaskGoesElsewhere() {
        rig.node("old", FIRST).node("new", Inventories.listing(List.of("teleport", "strict"), TODAYS));
        rig.attachScheduler("ada");
        String job = rig.submitToScheduler(
                "ada",
                task("a", 1).strict(true).build(),
                task("b", 1).strict(true).build());
        rig.claim(job, Claim.start("a", Target.node("old"), 0), Claim.start("b", new Target.Group("room"), 1));
        rig.run(3);

        assertThat(rig.notes).isEmpty();
        assertThat(rig.toSchedulers).noneMatch(ToScheduler.PlanRefused.class::isInstance);
        assertThat(rig.begun).extracting(Rig.Begun::node).containsExactly("new", "new");
    }

    @Test
    void aTaskThatTodaysAgentsTurnDownWaitsForTheOldOne() {
        rig.node("old", FIRST).node("new", TODAYS);
        rig.endings = (node, task) -> Ending.of(Ending.Kind.UNFIT_ALIKE, "the folder is not shared", 0);
        String job = rig.submit("ada", task("a", 1).strict(true).build());
        rig.run(60);

        assertThat(rig.status(job, "a").state()).isEqualTo(State.WAITING);
        assertThat(rig.why(job, "a")).startsWith("it needs 'strict', which the agent on old is too old for");
    }

    @Test
    void anOldAgentGetsWhatCanBeSaidInItsTerms() {
        rig.node("old", FIRST);
        Task declared = task("found", 1).inputs(List.of("lib.py")).build();
        rig.submit(
                "ada",
                declared.toBuilder()
                        .found(List.of("lib.py"))
                        .folder(FolderUse.ANY)
                        .build(),
                task("shared", 1).folder(FolderUse.SHARED).build(),
                task("private", 1).folder(FolderUse.PRIVATE).build(),
                task("both", 1).folder(FolderUse.SHARED).repeatable(true).build());
        rig.run(5);

        assertThat(rig.begun).allMatch(run -> run.start().task().folder() == FolderUse.AUTO);
        assertThat(rig.runsOf("found").get(0).start().task()).isEqualTo(declared);
        assertThat(rig.runsOf("shared").get(0).start().task().requires().paths())
                .singleElement()
                .asString()
                .startsWith("folder:");
        assertThat(rig.runsOf("private").get(0).start().task().repeatable()).isTrue();
        assertThat(rig.runsOf("both")).isEmpty();
    }

    @Test
    void aJobThatKeepsOutputsMakesThemOnTodaysAgents() {
        rig.node("old", FIRST);
        Map<String, DataFile> files = Map.of("part", new DataFile(0, List.of(), false, true));
        String job = rig.submit(
                "ada",
                new JobSpec("job", "/", "", Map.of(), "", "", 0, List.of(), false, files, ""),
                List.of(
                        task("download", 1).outputs(List.of("part")).build(),
                        task("plain", 1).build()));
        rig.run(5);

        assertThat(rig.begun).extracting(Rig.Begun::task).containsExactly("plain");
        assertThat(rig.why(job, "download")).contains("needs 'keep'");
    }

    @Test
    void aStartThatIsAlwaysDroppedGoesElsewhereAtNoCost() {
        rig.node("deaf", 1).node("good", 1);
        rig.drops = (node, task) -> node.equals("deaf");
        String job = rig.submit(
                "ada",
                task("a", 1).migrate(Migrate.NEVER).build(),
                task("b", 30).build());
        rig.run(40);

        assertThat(rig.job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.runsOf("a")).extracting(Rig.Begun::node).containsExactly("good");
    }

    @Test
    void aStartThatNoNodeTakesUpFailsItsTaskWithTheReason() {
        rig.node("deaf", 1);
        rig.drops = (node, task) -> true;
        String job = rig.submit("ada", task("a", 1).build());
        rig.run(2 * StartDeadlines.DEADLINE + 1);

        assertThat(rig.job(job).state()).isEqualTo(State.FAILED);
        assertThat(rig.why(job, "a")).contains("on deaf, its agent did not take up the start within 10");
    }

    @Test
    void aLongRunIsAskedAfterOnceAndShortOnesNever() {
        rig.node("a", 2);
        String job = rig.submit("ada", task("long", 3600).build());
        rig.submit("ada", Rig.many("short", 50, 1));
        rig.run(3601);

        assertThat(rig.status(job, "long").state()).isEqualTo(State.DONE);
        assertThat(rig.runsOf("long")).hasSize(1);
        assertThat(rig.probes).isEqualTo(1);
    }
}
