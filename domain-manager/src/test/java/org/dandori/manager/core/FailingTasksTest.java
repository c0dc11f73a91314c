package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.task;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.FailureRules;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.State;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailingTasksTest {
    private final Rig rig = new Rig().node("n", 2);
    private boolean mended;

    FailingTasksTest() {
        rig.endings = (node, task) -> Ending.exited(task.id().startsWith("bad") && !mended ? 1 : 0, task.work());
    }

    private String submitWithReport() {
        return rig.submit(
                "ada",
                task("bad", 1).build(),
                task("good", 5).build(),
                task("next", 1).after(List.of("bad")).build(),
                task("report", 2).afterAny(List.of("good", "next")).build(),
                task("mail", 1).after(List.of("report")).build());
    }

    private static JobSpec spec(List<String> after, FailureRules rules) {
        return new JobSpec("", "/", "", Map.of(), "", "", 0, after, false, Map.of(), "").withFailureRules(rules);
    }

    @Test
    void aFollowerWaitsForAllAndIsToldWhichDidNotSucceed() {
        String job = submitWithReport();
        rig.run(2).restartManager();
        assertThat(rig.why(job, "report")).contains("waits for 1 task: 'good' (running; it need only end)");
        rig.run(20);
        assertThat(rig.runsOf("report")).singleElement().satisfies(run -> {
            assertThat(run.time()).isEqualTo(1005);
            assertThat(run.start().task().env()).containsEntry(TaskVariables.UNSUCCESSFUL, "next");
        });
        assertThat(rig.status(job, "mail").state()).isEqualTo(State.DONE);
        assertThat(rig.job(job).state()).isEqualTo(State.FAILED);
    }

    @Test
    void aRetryRunsAgainWhatWentAheadOnTheFailure() {
        String job = submitWithReport();
        rig.run(6);
        assertThatThrownBy(() -> rig.ask("ada", new JobRequest.Retry(job, "", "")))
                .hasMessageContaining("'report' has started");
        rig.run(20);
        mended = true;
        assertThat(rig.ask("ada", new JobRequest.Retry(job, "bad", "")).count()).isEqualTo(4);
        rig.restartManager();
        rig.run(20);
        assertThat(rig.job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.runsOf("report").get(1).start().task().env()).isEmpty();
        assertThat(rig.runsOf("mail")).hasSize(2);
        assertThat(rig.runsOf("good")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"bad,DONE,DONE", "good,DONE,SKIPPED"})
    void aJobMayFollowAnotherHoweverThatEnded(String first, State afterAny, State afterFailure) {
        List<String> earlier = List.of(rig.submit("ada", task(first, 5).build()));
        String any =
                rig.submit("ada", spec(earlier, new FailureRules(earlier, List.of(), 0, false)), Rig.many("a", 1, 1));
        String failure =
                rig.submit("ada", spec(earlier, new FailureRules(List.of(), earlier, 0, false)), Rig.many("f", 1, 1));
        assertThat(rig.run(4).begun).hasSize(1);
        rig.run(10);
        assertThat(rig.job(any).state()).isEqualTo(afterAny);
        assertThat(rig.job(failure).state()).isEqualTo(afterFailure);
    }

    @ParameterizedTest
    @CsvSource({"false,DONE", "true,CANCELLED"})
    void nothingStartsAfterTheLastFailureAllowed(boolean stopRunning, State ofRunning) {
        List<Task> tasks = new ArrayList<>(Rig.many("long", 1, 30));
        tasks.addAll(Rig.many("bad", 5, 1));
        String job = rig.submit("ada", spec(List.of(), new FailureRules(List.of(), List.of(), 2, stopRunning)), tasks);
        rig.run(5).restartManager();
        rig.run(60);
        assertThat(rig.begun).hasSize(3);
        assertThat(rig.job(job).state()).isEqualTo(State.FAILED);
        assertThat(rig.status(job, "long0").state()).isEqualTo(ofRunning);
        assertThat(rig.why(job, "bad4")).contains("its limit of 2 failed tasks");

        mended = true;
        rig.ask("ada", new JobRequest.Retry(job, "", ""));
        assertThat(rig.run(60).job(job).state()).isEqualTo(State.DONE);
    }
}
