package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that add tasks. */
class SpawningTest {
    private final Rig rig = new Rig();

    private List<String> spawn(String parent, String nonce, Task... tasks) {
        return rig.askAsTask(parent, new JobRequest.Spawn("1", "same", nonce, List.of(tasks), List.of(), List.of()))
                .get()
                .tasks();
    }

    private Supplier<JobRequest.Awaited> await(String parent) {
        return rig.askAsTask(parent, new JobRequest.Await("1", List.of(), 60));
    }

    @Test
    void aWaitingParentLendsItsOnlyCpuAndGetsItBackBeforeNewWork() {
        String job = rig.node("n", 1).submit("ada", task("main", 50).build());
        assertThat(spawn(
                        "main",
                        "x",
                        task("1", 2).build(),
                        task("2", 2).after(List.of("1")).build()))
                .containsExactly("main.1", "main.2");
        Supplier<JobRequest.Awaited> answer = await("main");
        rig.run(3).submit("ada", task("other", 1).build());
        assertThat(answer.get()).isNull();
        assertThat(rig.why(job, "main")).startsWith("waiting for the tasks it added");
        rig.run(1.5);
        assertThat(answer.get()).isEqualTo(new JobRequest.Awaited(true, 0, List.of()));
        assertThat(rig.runsOf("other")).isEmpty();
    }

    @Test
    void aRetriedParentGetsItsChildrenBackAlsoAfterARestart() {
        rig.node("n", 4).endings = (node, task) -> Ending.exited(task.id().equals("main") ? 1 : 0, 1);
        String job = rig.submit("ada", task("main", 10).retries(1).build());
        assertThat(spawn("main", "a", task("1", 1).build())).containsExactly("main.1");
        assertThat(spawn("main", "a", task("1", 1).build()))
                .as("a repeated request")
                .containsExactly("main.1");
        assertThat(spawn("main", "b", task("1", 1).build()))
                .as("the same work asked for twice")
                .containsExactly("main.2");
        rig.run(11).restartManager();
        assertThat(spawn("main", "c", task("1", 1).build())).containsExactly("main.1");
        assertThat(spawn("main", "d", task("1", 1).build())).containsExactly("main.2");
        assertThat(rig.run(20).job(job).counts().total()).isEqualTo(3);
        assertThat(rig.runsOf("main.1")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void ofTwoCopiesOfAParentTheFirstToAddTasksGoesOnAlone(int first) {
        rig.node("m", 1).node("n", 1).attachScheduler("ada");
        String job =
                rig.submitToScheduler("ada", task("main", 50).repeatable(true).build());
        rig.run(1).claim(job, Claim.start("main", Target.node("m"), 0));
        rig.run(1).claim(job, Claim.copy("main", Target.node("n"), 0));
        List<Rig.Begun> copies = rig.run(1).runsOf("main");
        for (Rig.Begun copy : List.of(copies.get(first), copies.get(1 - first))) {
            rig.tell(new Event.Asked(
                    0,
                    new Caller.OfTask(copy.node(), job, copy.start().run()),
                    new JobRequest.Spawn(
                            job, "same", copy.node(), List.of(task("1", 1).build()), List.of(), List.of())));
        }
        assertThat(rig.run(1).job(job).counts().total()).isEqualTo(2);
        assertThat(rig.why(job, "main"))
                .startsWith("running on " + copies.get(first).node())
                .doesNotContain("second copy");
    }

    @Test
    void aJobHasNoPredictedFinishOnceATaskHasAddedTasks() {
        rig.node("n", 2).attachScheduler("ada");
        String job = rig.submitToScheduler("ada", task("main", 5).build());
        rig.run(1).claim(job, Claim.start("main", Target.ANY, 0));
        rig.run(0.1).predict(job, 2000);
        assertThat(rig.job(job).predictedFinish()).isEqualTo(2000);

        spawn("main", "x", task("1", 50).build());
        assertThat(rig.job(job).predictedFinish()).isZero();
        rig.run(10).predict(job, 3000);
        assertThat(rig.status(job, "main").state().ended()).isTrue();
        assertThat(rig.job(job).predictedFinish())
                .as("the child may add tasks too")
                .isZero();
    }

    @Test
    void aChildThatCannotFitBesideItsParentFailsWithTheNumbers() {
        rig.node("n", 2).submit("ada", task("main", 50).memory(10).build());
        spawn("main", "x", task("big", 1).memory(8).build());
        Supplier<JobRequest.Awaited> answer = await("main");
        rig.run(2);
        assertThat(answer.get().examples().get(0).reason())
                .isEqualTo("it cannot fit beside its waiting parents: it needs 8B of memory, and on n they leave 6B");
    }

    @Test
    void parentsThatTogetherLeaveNoRoomDoNotWaitForEver() {
        rig.node("n", 2)
                .submit(
                        "ada",
                        task("p", 50).memory(7).build(),
                        task("q", 50).memory(7).build());
        spawn("p", "x", task("child", 1).memory(4).build());
        spawn("q", "y", task("child", 1).memory(4).build());
        List<Supplier<JobRequest.Awaited>> answers = List.of(await("p"), await("q"));
        rig.run(3);
        assertThat(answers.stream().map(Supplier::get).filter(Objects::nonNull))
                .singleElement()
                .matches(answer -> answer.unsuccessful() == 1);
    }

    @Test
    void waitingForAChildThatComesAfterTheParentIsRefused() {
        rig.node("n", 2).submit("ada", task("main", 50).build());
        spawn("main", "x", task("late", 1).after(List.of("main")).build());
        assertThatThrownBy(() -> await("main").get()).hasMessageContaining("wait for ever");
    }

    @Test
    void aTaskReachesNoOtherJobAndCancellingItCancelsItsChildren() {
        String job = rig.node("n", 3).submit("ada", task("main", 50).build());
        String other = rig.submit("ada", task("other", 50).build());
        assertThatThrownBy(() -> rig.askAsTask(
                                "main",
                                new JobRequest.Spawn(
                                        other, "", "x", List.of(task("1", 1).build()), List.of(), List.of()))
                        .get())
                .hasMessageContaining("no job");
        spawn("main", "x", task("1", 50).build());
        rig.ask("ada", new JobRequest.Cancel(job, "main"));
        assertThat(rig.job(job).counts().cancelled()).isEqualTo(2);
    }
}
