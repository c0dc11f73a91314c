package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.junit.jupiter.api.Test;

/** The counts and times that the dashboard and the command line show. */
class FiguresTest {
    private final Rig rig = new Rig();

    @Test
    void aJobThatStandsStillHasNoPredictedFinishAndItsSuspendedTasksAreCounted() {
        rig.node("n", 2).attachScheduler("ada");
        String job = rig.submitToScheduler("ada", task("a", 50).build());
        rig.run(1).predict(job, 2000);
        assertThat(rig.job(job).predictedFinish()).isZero();
        rig.claim(job, Claim.start("a", Target.ANY, 0));
        assertThat(rig.run(1).job(job).predictedFinish()).isEqualTo(2000);

        rig.ask("ada", new JobRequest.Suspend(job, ""));
        assertThat(rig.run(1).job(job).predictedFinish()).isZero();
        assertThat(rig.ask("ada", new DomainRequest.GetOverview()).suspendedTasks())
                .isEqualTo(1);
        assertThat(rig.ask("ada", new DomainRequest.ListUsers()).users().get(0).suspended())
                .isEqualTo(1);
    }

    @Test
    void whenANodeWasLastHeardOutlivesTheManager() {
        rig.node("n", 1).run(100).unplug("n");
        double heard = rig.run(600)
                .ask("ada", new DomainRequest.ListNodes())
                .nodes()
                .get(0)
                .lastHeard();
        rig.restartManager();
        NodeStatus node =
                rig.run(1).ask("ada", new DomainRequest.ListNodes()).nodes().get(0);
        assertThat(node.lastHeard()).isEqualTo(heard);
        assertThat(node.note()).startsWith("down; last heard 10m");
    }

    @Test
    void whatOwnersTookBackIsCountedAndKept() {
        rig.node("n", 4).submit("ada", task("a", 500).build());
        rig.run(10).sample("n", new Sample(0, 0, true, "someone is at it", false, false, false, 0));
        rig.run(30).sample("n", new Sample(0, 0, true, "memory is short", true, true, false, 0));
        rig.run(20).sample("n", Sample.IDLE);
        rig.run(60).restartManager();

        DomainRequest.Usage usage = rig.ask("ada", new DomainRequest.GetUsage(86_400, true));
        assertThat(usage.users().get(0).owners()).isEqualTo(new OwnerTime(4 * 50, 30, 10));
        assertThat(usage.hours().stream()
                        .mapToDouble(DomainRequest.HourUsage::yielded)
                        .sum())
                .isEqualTo(200);
    }

    @Test
    void theReasonsOfAPageCountOnlyTheHeadOfALongQueue() {
        String job = rig.node("n", 1).submit("ada", many("t", 600, 100));
        List<String> ids = rig.run(1).ask("ada", new JobRequest.GetStatus(job, "", List.of(), 0, 600)).tasks().stream()
                .map(TaskStatus::id)
                .toList();
        assertThat(rig.ask("ada", new JobRequest.GetReasons(job, List.of(ids.get(3), "none", ids.get(599))))
                        .tasks())
                .extracting(JobRequest.Reason::reason)
                .containsExactly(
                        "waits for room on any node, after 2 tasks of its job",
                        "waits for room on any node, after more than 500 tasks of its job");
    }
}
