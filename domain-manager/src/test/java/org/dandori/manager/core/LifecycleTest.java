package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

/** What becomes of tasks when they, their nodes or the manager fail, and when they are moved. */
class LifecycleTest {
    private static final Sample OWNER = new Sample(1, 0, true, "someone is typing", false, false, false, 0);

    private final Rig rig = new Rig();

    @Test
    void aFailureSkipsItsDependentsAndRetryRunsOnlyThose() {
        rig.node("n", 1).endings = (node, task) -> Ending.exited(task.id().equals("bad") ? 3 : 0, 1);
        String job = rig.submit(
                "ada",
                task("bad", 1).retries(1).build(),
                task("next", 1).after(List.of("bad")).build(),
                task("free", 1).build());
        rig.run(100).restartManager();
        assertThat(rig.job(job).state()).isEqualTo(State.FAILED);
        assertThat(rig.why(job, "bad")).startsWith("exit status 3 on n");
        assertThat(rig.why(job, "next")).startsWith("needs 'bad', which failed");
        rig.endings = (node, task) -> Ending.exited(0, 1);
        assertThat(rig.ask("ada", new JobRequest.Retry(job, "", "")).count()).isEqualTo(2);
        assertThat(rig.run(3).job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.begun.stream().map(Rig.Begun::task)).containsExactly("bad", "bad", "free", "bad", "next");
    }

    @Test
    void theTimeThatAJobLayEndedAddsUpOverRetriesAndRestarts() {
        rig.node("n", 2).endings = (node, task) -> Ending.exited(task.id().equals("bad") ? 3 : 0, 1);
        String job = rig.submit("ada", task("bad", 1).build(), task("long", 10).build());
        rig.run(5).ask("ada", new JobRequest.Retry(job, "", ""));
        assertThat(rig.job(job).idleSeconds()).as("it had not ended").isZero();
        rig.run(105).ask("ada", new JobRequest.Retry(job, "", ""));
        rig.restartManager();
        assertThat(rig.job(job).idleSeconds()).isEqualTo(100);
        rig.run(51).restartManager();
        rig.ask("ada", new JobRequest.Retry(job, "", ""));
        assertThat(rig.run(30).job(job).idleSeconds()).isEqualTo(150);
        assertThat(rig.job(job).ended() - rig.job(job).submitted()).isEqualTo(162);
    }

    @Test
    void aDeadNodesTaskRunsElsewhereOnlyAfterTheLeaseAndUsesNoRetry() {
        String job = rig.node("m", 2)
                .submit(
                        "ada",
                        task("t", 500).build(),
                        task("once", 500).migrate(Migrate.NEVER).build());
        rig.node("n", 2).unplug("m");
        assertThat(rig.run(119).runsOf("t")).hasSize(1);
        assertThat(rig.why(job, "t")).contains("m is down", "is given up in");
        assertThat(rig.run(600).status(job, "t").state()).isEqualTo(State.DONE);
        assertThat(rig.why(job, "once")).contains("lost on m", "migrate: never");
    }

    @Test
    void afterARestartNoNodeIsGivenUpWhileOthersAreStillReturning() {
        List<String> names =
                IntStream.range(0, 20).mapToObj(index -> "n" + index).toList();
        names.forEach(name -> rig.node(name, 1));
        rig.node("dead", 1).submit("ada", many("t", names.size() + 1, 5000));
        rig.run(1).node("spare", 30).unplug("dead");
        names.forEach(rig::silence);
        rig.restartManager();

        names.forEach(name -> rig.run(15).node(name, 1));
        assertThat(rig.begun).as("300 s after the restart").hasSize(names.size() + 1);
        assertThat(rig.run(60).begun).as("once the line has ended").hasSize(names.size() + 2);
    }

    @Test
    void aTaskThatKeepsKillingItsNodesFailsByName() {
        String job = rig.submit("ada", task("killer", 500).build());
        for (int round = 0; round < 6; round++) {
            rig.node("n" + round, 1).unplug("n" + round);
            rig.run(150);
        }
        assertThat(rig.why(job, "killer")).startsWith("its node went down 5 times");
    }

    @Test
    void aNodeThatFaultsIsRestedAndNoTaskIsCharged() {
        rig.node("broken", 1).node("good", 1).endings = (node, task) ->
                node.equals("broken") ? Ending.of(Ending.Kind.NODE_FAULT, "the disk is full", 0) : Ending.exited(0, 1);
        String job = rig.submit("ada", many("t", 20, 1));
        assertThat(rig.run(25).job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.notices).singleElement().asString().contains("broken is rested", "the disk is full");
        assertThat(rig.ask("ada", new DomainRequest.GetOverview()).notices()).hasSize(1);
    }

    @Test
    void oneUsersFailuresNeverRestANode() {
        rig.node("n", 1).endings = (node, task) -> Ending.exited(1, 0);
        String job = rig.submit("ada", many("t", 50, 0));
        assertThat(rig.run(1).job(job).counts().failed()).isEqualTo(50);
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void aNodeThatLacksTheProgramIsPassedOverAndNamedIfItIsTheLast() {
        rig.node("bare", 1).endings = (node, task) -> node.equals("bare")
                ? Ending.of(Ending.Kind.UNFIT_ALIKE, "there is no /opt/work", 0)
                : Ending.exited(0, 1);
        String alone = rig.submit("ada", many("a", 3, 0));
        assertThat(rig.run(1).why(alone, "a2")).startsWith("no node can run it: on bare, there is no /opt/work");
        String job = rig.node("full", 1).submit("ada", many("t", 5, 1));
        assertThat(rig.run(7).job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.begun).filteredOn(run -> run.node().equals("bare")).hasSize(2);
    }

    @Test
    void aTaskThatNoNodeFitsIsRefusedWithBothNumbersUnlessItMayWait() {
        rig.node("n", Inventories.plain(4, 15_700L << 20, 0, 1, ""));
        List<Task> tasks = List.of(task("big", 1).memory(16L << 30).build());
        assertThatThrownBy(() -> rig.submit("ada", tasks))
                .hasMessageContainingAll("'big' needs 16G of memory", "has 15.3G");
        String job =
                rig.submit("ada", new JobSpec("", "/", "", Map.of(), "", "", 0, List.of(), true, Map.of(), ""), tasks);
        assertThat(rig.node("large", Inventories.plain(1, 32L << 30, 0, 1, ""))
                        .run(2)
                        .job(job)
                        .state())
                .isEqualTo(State.DONE);
    }

    @Test
    void aDrainedCheckpointIsParkedThroughARestartAndResumesOnANewNode() {
        String job = rig.node("m", 1)
                .submit("ada", task("t", 100).migrate(Migrate.CHECKPOINT).build());
        rig.run(10).ask("ada", new DomainRequest.DrainNode("m", false));
        rig.run(1).restartManager();
        assertThat(rig.run(1).why(job, "t")).contains("parked at the manager", "m: drained");
        assertThat(rig.node("n", 1).runsOf("t").get(1).start().saved()).isNotNull();
        assertThat(rig.job(job).lostSeconds()).isZero();
    }

    @Test
    void aTaskThatIsSuspendedWhileItsNodeIsTakenBackStillLeaves() {
        String job = rig.node("m", 1).submit("ada", task("t", 100).build());
        rig.ask("ada", new DomainRequest.DrainNode("m", false));
        rig.ask("ada", new JobRequest.Suspend(job, "t"));
        assertThat(rig.run(1)
                        .ask("ada", new DomainRequest.ListNodes())
                        .nodes()
                        .get(0)
                        .running())
                .isEmpty();
    }

    @Test
    void aTaskThatIsKilledAlongWithItsLeavingAgentIsNotCharged() {
        rig.node("m", 1).endings = (node, task) -> Ending.exited(node.equals("m") ? 143 : 0, 0.2);
        String job = rig.submit("ada", task("t", 0.2).build());
        rig.say("m", new FromAgent.Leaving("its allocation was cancelled"));
        assertThat(rig.run(1).node("n", 1).run(1).job(job).state()).isEqualTo(State.DONE);
    }

    @Test
    void theSchedulerChoosesWhereADrainedTaskGoes() {
        rig.node("m", 1).node("n", 1).node("o", 1).attachScheduler("ada");
        String job = rig.submitToScheduler("ada", task("t", 100).build());
        rig.claim(job, Claim.start("t", Target.node("m"), 0));
        rig.scheduler = view -> view.jobs().stream()
                .flatMap(delta -> delta.updates().stream())
                .filter(TaskStatus::leaving)
                .forEach(task -> rig.claim(job, Claim.move(task.id(), Target.node("o"))));
        rig.run(5).ask("ada", new DomainRequest.DrainNode("m", false));
        assertThat(rig.run(1).runsOf("t").stream().map(Rig.Begun::node)).containsExactly("m", "o");
    }

    @Test
    void schedulersHearOnlyOfLoadThatSpareCpusCannotTake() {
        Sample loaded = new Sample(3.5, 0, false, "", false, false, false, 0);
        rig.node("roomy", 1).sample("roomy", loaded.withSpareCpus(7));
        rig.node("tight", 1).sample("tight", loaded.withSpareCpus(3));
        rig.node("whole", 1).sample("whole", loaded);
        rig.attachScheduler("ada");
        rig.submitToScheduler("ada", task("a", 1).build());
        rig.run(1);
        assertThat(rig.toSchedulers.stream()
                        .filter(ToScheduler.View.class::isInstance)
                        .flatMap(view -> ((ToScheduler.View) view).nodes().stream())
                        .map(view -> view.node().name() + " " + view.node().load()))
                .containsOnly("roomy 0.0", "tight 0.5", "whole 3.5");
    }

    @Test
    void manySchedulersHearOfFreeRoomLaterButOfADrainAtOnce() {
        for (int node = 0; node < 500; node++) {
            rig.node("n" + node, 1);
        }
        for (int user = 0; user < 20; user++) {
            rig.user("u" + user, 0).attachScheduler("u" + user);
        }
        rig.attachScheduler("ada");
        String job = rig.submitToScheduler("ada", task("t", 100).build());
        rig.claim(job, Claim.start("t", Target.node("n0"), 0));
        rig.run(0).toSchedulers.clear();
        rig.submit("u0", task("other", 100).build());
        rig.ask("ada", new DomainRequest.DrainNode("n499", false));
        rig.run(1);
        assertThat(nodesHeardOf()).containsOnly("n499");
        rig.run(2);
        assertThat(nodesHeardOf()).contains(rig.runsOf("other").get(0).node());
    }

    private List<String> nodesHeardOf() {
        return rig.toSchedulers.stream()
                .filter(ToScheduler.View.class::isInstance)
                .flatMap(view -> ((ToScheduler.View) view).nodes().stream())
                .map(view -> view.node().name())
                .toList();
    }

    @Test
    void tasksFreezeForTheOwnerAndMoveOnlyIfTheOwnerStays() {
        String job = rig.node("desk", 1).submit("ada", task("t", 1000).build());
        rig.node("spare", 1).run(200).sample("desk", OWNER);
        assertThat(rig.run(30).why(job, "t")).contains("frozen on desk", "someone is typing");
        rig.sample("desk", Sample.IDLE);
        assertThat(rig.run(40).status(job, "t").state()).isEqualTo(State.RUNNING);
        assertThat(rig.runsOf("t")).hasSize(1);
        rig.sample("desk", OWNER);
        assertThat(rig.run(62).runsOf("t").stream().map(Rig.Begun::node)).containsExactly("desk", "spare");
    }

    @Test
    void usageIsCountedOnceThroughCrashes() {
        rig.node("n", 2)
                .submit("ada", task("long", 100).build(), task("short", 10).build());
        for (int crash = 0; crash < 2; crash++) {
            rig.run(14).restartManager();
        }
        rig.run(45).restartManager();
        rig.run(100);
        DomainRequest.UserUsage used =
                rig.ask("ada", new DomainRequest.GetUsage(0, false)).users().get(0);
        assertThat(used.cpuSeconds()).isBetween(109.9, 110.1);
        assertThat(used.attempts()).isEqualTo(2);
    }

    @Test
    void quotasDrainsAndSuspensionsSurviveARestart() {
        rig.node("m", 4).node("n", 4).ask("ada", new DomainRequest.DrainNode("m", false));
        rig.ask("ada", new DomainRequest.SetUser("ada", false, null, null, null, 2, null, null));
        String held = rig.submit("ada", task("held", 5).build());
        rig.ask("ada", new JobRequest.Suspend(held, ""));
        rig.restartManager();
        String job = rig.submit("ada", many("t", 8, 100));
        assertThat(rig.run(50).job(job).counts().running()).isEqualTo(2);
        assertThat(rig.begun).allMatch(run -> run.node().equals("n"));
        assertThat(rig.job(held).state()).isEqualTo(State.SUSPENDED);
    }

    @Test
    void aJobComesAfterAnotherAndIsSkippedIfThatFails() {
        rig.node("n", 4).endings = (node, task) -> Ending.exited(task.id().equals("second") ? 1 : 0, 1);
        String last = rig.submit("ada", task("first", 5).build());
        for (String name : List.of("second", "third")) {
            last = rig.submit(
                    "ada",
                    new JobSpec("", "/", "", Map.of(), "", "", 0, List.of(last), false, Map.of(), ""),
                    List.of(task(name, 5).build()));
        }
        assertThat(rig.run(11).job(last).state()).isEqualTo(State.SKIPPED);
        assertThat(rig.begun.stream().map(run -> run.task() + " at " + run.time()))
                .containsExactly("first at 1000.0", "second at 1005.0");
    }

    @Test
    void hoursThatNoAgentCouldReadAreRefused() {
        OwnerRules rules = new OwnerRules(null, null, null, null, null, "evenings");
        assertThatThrownBy(() -> rig.ask("ada", new DomainRequest.SetGroup("", rules)))
                .hasMessageContaining("evenings");
    }

    @Test
    void historyIsPrunedByItsSetting() {
        String job = rig.node("n", 1).submit("ada", task("t", 1).build());
        rig.ask("ada", new DomainRequest.SetDomain(null, 100.0));
        assertThat(rig.run(90).job(job).state()).isEqualTo(State.DONE);
        assertThatThrownBy(() -> rig.run(200).job(job)).hasMessageContaining("no job");
        assertThat(rig.store.jobs).isEmpty();
    }

    @Test
    void anotherUsersJobLooksLikeNoJob() {
        String job = rig.node("n", 1).user("bo", 0).submit("ada", task("t", 100).build());
        assertThatThrownBy(() -> rig.ask("bo", new JobRequest.Cancel(job, ""))).hasMessage("you have no job '1'");
        assertThatThrownBy(() -> rig.ask("bo", new JobRequest.Cancel("2", ""))).hasMessage("you have no job '2'");
        assertThat(rig.ask("bo", new DomainRequest.ListNodes()).nodes().get(0).running())
                .containsExactly(new NodeStatus.Running("ada", "", "", 1, false, List.of()));
    }
}
