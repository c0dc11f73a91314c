package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

/** Jobs that use the same files take turns. */
class OverlapsTest {
    private final Rig rig = new Rig().node("n1", 8);

    private String submit(String folder, String within, Task.Builder task) {
        Origin origin = new Origin(
                List.of("n1"), Map.of(), new Origin.Reading(rig.now, folder, false, within, List.of(), false));
        JobSpec spec = new JobSpec("job", folder, "", Map.of(), "", "", 0, List.of(), false, Map.of(), "desk");
        return rig.submit("ada", spec.withOrigin("boot 1:2", origin), List.of(task.build()));
    }

    private String submit(Task.Builder task) {
        return submit("/lab", "", task);
    }

    private double startOf(String task) {
        return rig.runsOf(task).get(0).time() - 1000;
    }

    @Test
    void theLaterWriterWaitsThroughARestartAndWhyNamesTheOther() {
        submit(task("first", 10).outputs(List.of("out")));
        String second = submit(task("second", 10).outputs(List.of("out/part")));
        submit(task("apart", 10).outputs(List.of("other")));
        assertThat(rig.notes).containsExactly("job 2 waits for job 1, whose task 'first' (running) writes 'out'");
        rig.run(3).restartManager();
        assertThat(rig.run(3).why(second, "second")).contains("waits for job 1", "'first'", "'out'");
        rig.run(30);
        assertThat(startOf("apart")).isZero();
        assertThat(startOf("second")).isEqualTo(10);
    }

    @Test
    void aReaderWaitsForAWriterAndAWriterForAReaderButReadersGoTogether() {
        submit(task("make", 10).outputs(List.of("sub/a.txt")));
        submit("/lab/sub", "", task("read", 10).inputs(List.of("*.txt")));
        submit(task("also", 10).inputs(List.of(".")));
        submit("/lab/else", "", task("remake", 10).outputs(List.of("../sub/a.txt")));
        rig.run(60);
        assertThat(List.of(startOf("read"), startOf("also"), startOf("remake"))).containsExactly(10.0, 10.0, 20.0);
    }

    @Test
    void aRetriedJobWaitsForANewerOneThatIsUnderWay() {
        rig.endings = (node, task) -> Ending.exited(rig.now < 1005 ? 1 : 0, task.work());
        String old = submit(task("old", 1).outputs(List.of("out")));
        rig.run(2);
        submit(task("new", 10).outputs(List.of("out")));
        rig.ask("ada", new JobRequest.Retry(old, "", ""));
        rig.run(1).restartManager();
        rig.run(30);
        assertThat(rig.runsOf("old")).extracting(run -> run.time() - 1000).containsExactly(0.0, 12.0);
    }

    @Test
    void aJobThatATaskSubmitsDoesNotWaitForThatTask() {
        String outer = submit(task("outer", 100).outputs(List.of("results")));
        submit(task("rival", 1).outputs(List.of("results")));
        submit("/lab", outer, task("inner", 1).outputs(List.of("results/one")));
        rig.run(200);
        assertThat(List.of(startOf("inner"), startOf("rival"))).containsExactly(0.0, 100.0);
    }
}
