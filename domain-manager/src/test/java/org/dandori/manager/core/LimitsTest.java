package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.policy.Claim;
import org.dandori.policy.Closure;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

/** The domain's limit on run time, quotas on measured memory, and nodes that close. */
class LimitsTest {
    private static final long MEBIBYTE = 1 << 20;
    private static final Sample CLOSES_IN_AN_HOUR = Sample.IDLE.withClosure(new Closure(3600, 40_000));

    private final Rig rig = new Rig();

    @Test
    void aTaskFailsAtTheDomainsLimitAcrossFreezingSavingAndARestart() {
        rig.node("n", 2);
        String job = rig.submit(
                "ada",
                task("long", 500).retries(3).migrate(Migrate.CHECKPOINT).build(),
                task("short", 90).build());
        rig.run(30).ask("ada", new DomainRequest.SetMaxTime(100));
        rig.ask("ada", new JobRequest.Suspend(job, ""));
        rig.run(300).restartManager();
        rig.ask("ada", new JobRequest.Resume(job, ""));
        assertThat(rig.run(60).why(job, "long")).contains("--max-time is 1m40s, so it may run for another 10s");
        rig.run(12);
        assertThat(rig.status(job, "short").state()).isEqualTo(State.DONE);
        assertThat(rig.status(job, "long").state()).isEqualTo(State.FAILED);
        assertThat(rig.why(job, "long")).contains("it reached the domain's --max-time of 1m40s");
    }

    @Test
    void aTaskThatAlonePassesTheQuotaFailsByItsNameOnceMeasuredExactly() {
        String job = submitUnderQuota(task("hog", 100).retries(2).build());
        measure("hog", 600, false);
        assertThat(rig.status(job, "hog").state()).isEqualTo(State.RUNNING);
        measure("hog", 600, true);
        assertThat(rig.status(job, "hog").state()).isEqualTo(State.FAILED);
        assertThat(rig.why(job, "hog")).contains("ada's quota is 100M of memory, and it used 600M");
    }

    @Test
    void ofTasksThatPassTheQuotaTogetherOneWaitsForTheOtherAndBothEnd() {
        String job = submitUnderQuota(task("a", 100).build(), task("b", 100).build());
        measure("a", 60, true);
        measure("b", 70, true);
        String left = rig.status(job, "a").state() == State.RUNNING ? "b" : "a";
        assertThat(rig.run(50).why(job, left)).contains("of 130M in all", "it is likely to take");
        assertThat(rig.runsOf(left)).hasSize(1);
        assertThat(rig.run(200).job(job).state()).isEqualTo(State.DONE);
    }

    @Test
    void measuredUseKeepsBackATaskThatAsksForMemory() {
        submitUnderQuota(task("a", 100).build());
        measure("a", 60, true);
        String job = rig.submit("ada", task("b", 1).memory(50 * MEBIBYTE).build());
        assertThat(rig.run(5).why(job, "b")).contains("quota is 100M of memory", "what is left is 40M");
    }

    @Test
    void aLongTaskWaitsForABusyNodeRatherThanStartOnOneThatClosesFirst() {
        rig.node("always", 1).submit("ada", task("blocker", 600).build());
        String job = submitTo("night", Map.of("long", 7200.0, "short", 60.0));
        assertThat(rig.run(100).why(job, "long")).contains("night: closes in", "it ends sooner elsewhere");
        rig.run(600);
        assertThat(rig.runsOf("short")).extracting(Rig.Begun::node).containsExactly("night");
        assertThat(rig.runsOf("long")).extracting(Rig.Begun::node).containsExactly("always");
    }

    @Test
    void itStartsThereAllTheSameWhenNothingElseEndsSooner() {
        rig.node("always", 1).submit("ada", task("blocker", 600).build());
        submitTo("night", Map.of("long", 7200.0));
        assertThat(rig.runsOf("long")).isEmpty();
        rig.ask("ada", new DomainRequest.DrainNode("always", true));
        assertThat(rig.run(61).runsOf("long")).extracting(Rig.Begun::node).containsExactly("night");
    }

    private String submitTo(String closing, Map<String, Double> lengths) {
        rig.node(closing, 1).sample(closing, CLOSES_IN_AN_HOUR);
        rig.attachScheduler("ada");
        List<String> ids = lengths.keySet().stream().sorted().toList();
        String job = rig.submitToScheduler(
                "ada", ids.stream().map(id -> task(id, lengths.get(id)).build()).toArray(Task[]::new));
        rig.tellAsScheduler(new FromScheduler.Lengths(job, lengths));
        rig.claim(
                job,
                ids.stream()
                        .map(id -> Claim.start(id, Target.node(closing), ids.indexOf(id)))
                        .toArray(Claim[]::new));
        rig.run(0);
        return job;
    }

    private String submitUnderQuota(Task... tasks) {
        rig.node("n", Inventories.plain(4, 1000 * MEBIBYTE, 0, 1, ""));
        rig.ask("ada", new DomainRequest.SetUser("ada", false, null, null, null, null, 100 * MEBIBYTE, null));
        return rig.submit("ada", tasks);
    }

    private void measure(String task, long mebibytes, boolean exact) {
        long run = rig.runsOf(task).get(0).start().run();
        rig.say(
                "n",
                new FromAgent.Heartbeat(
                        0,
                        Sample.IDLE,
                        null,
                        null,
                        List.of(new FromAgent.RunMemory(run, mebibytes * MEBIBYTE, exact))));
        rig.run(1);
    }
}
