package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.dandori.manager.server.Bench.refused;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.dandori.internal.json.Json;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Welcome;
import org.dandori.manager.server.transport.Connections;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class SubmissionTest extends WithBench {
    @Test
    void aLargeJobAppearsAtOnceAndOnlyOnce() throws IOException {
        bench.addNode("a");
        bench.admin.call(new Submission.AddTasks("k", Bench.tasks(0, 7000)));
        assertThat(bench.admin.call(new DomainRequest.ListJobs(true, true, 0)).jobs())
                .isEmpty();
        String job = bench.admin.call(Bench.job("k", Bench.tasks(7000, 11_000))).job();
        assertThat(bench.admin.call(Bench.job("k", Bench.tasks(0, 11_000))).job())
                .isEqualTo(job);
        assertThat(bench.connect(bench.addUser("ana"))
                        .call(Bench.job("k", Bench.tasks(0, 1)))
                        .job())
                .isNotEqualTo(job);
        bench.restart();
        assertThat(bench.admin.call(Bench.job("k", Bench.tasks(0, 11_000))).job())
                .isEqualTo(job);
        assertThat(bench.summary(job).counts().total()).isEqualTo(11_000);
        assertThat(bench.admin.call(new JobRequest.GetTable(job, 4999, 2)).tasks())
                .isEqualTo(Bench.tasks(4999, 5001));
    }

    @Test
    void aPackedSweepIsStoredAndReadBackTaskByTask() throws IOException {
        PretendNode node = bench.addNode("a");
        List<Task> tasks = new TaskPages(Bench.tasks(0, 3010).stream()
                .map(task -> task.toBuilder().values(Map.of("name", task.id())).build())
                .toList());
        bench.admin.call(
                new Submission.AddTasks("k", List.of(), Map.of(), TaskPages.packedIn(TaskPages.part(tasks, 0, 0))));
        Submission.Submit last = Bench.job("k", tasks.subList(3000, 3010));
        String job = bench.admin.call(last).job();
        assertThat(node.next(ToAgent.Start.class).task()).isEqualTo(tasks.get(0));

        bench.restart();
        assertThat(bench.admin
                        .call(new JobRequest.GetTable(job, 0, 5000))
                        .tasks()
                        .equals(tasks))
                .isTrue();
        assertThat(bench.admin
                        .call(new JobRequest.GetStatus(job, "t2345", List.of(), 0, 10))
                        .tasks())
                .singleElement()
                .satisfies(task -> assertThat(task.index()).isEqualTo(2345));
    }

    @Test
    void partsSentAheadKeepTheirOrderAndARefusalLeavesTheConnectionInStep() throws IOException {
        bench.addNode("a");
        Submission.AddTasks keyless = new Submission.AddTasks("", Bench.tasks(0, 1));
        assertThat(refused(Code.BAD_INPUT, () -> bench.admin.callEach(List.of(keyless, keyless, keyless))))
                .hasMessageContaining("needs a key");
        bench.admin.callEach(List.of(
                new Submission.AddTasks("k", Bench.tasks(0, 2)),
                new Submission.AddTasks("k", Bench.tasks(2, 4)),
                new Submission.AddTasks("k", Bench.tasks(4, 6))));
        String job = bench.admin.call(Bench.job("k", Bench.tasks(6, 7))).job();
        assertThat(bench.admin.call(new JobRequest.GetTable(job, 0, 10)).tasks())
                .isEqualTo(Bench.tasks(0, 7));
    }

    @Test
    void aBadJobLeavesNothingAndTheConnectionGoesOn() throws IOException {
        bench.addNode("a");
        refused(
                Code.BAD_INPUT,
                () -> bench.admin.call(Json.read(
                        "{\"key\":\"k\",\"spec\":{},\"tasks\":[{\"id\":\"a\",\"run\":\"pwd\"}]}",
                        Submission.Submit.class)));
        bench.admin.call(new Submission.AddTasks("k", Bench.tasks(0, 2)));
        assertThat(refused(Code.BAD_INPUT, () -> bench.admin.call(Bench.job("k", Bench.tasks(1, 3)))))
                .hasMessageContaining("'t1' is used twice");
        assertThat(bench.summary(bench.admin
                                .call(Bench.job("k", Bench.tasks(0, 3)))
                                .job())
                        .counts()
                        .total())
                .isEqualTo(3);
    }

    @Test
    void aRunningTaskOutlivesTheManagerAndAnEndedJobIsReadBack() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = Bench.submit(bench.admin, 1);
        long run = node.next(ToAgent.Start.class).run();
        bench.restart();
        node.connect(List.of(run));
        node.exit(run, 3);
        node.next(ToAgent.Acknowledge.class);
        bench.restart();
        JobRequest.Page page = bench.admin.call(new JobRequest.GetStatus(job, "", List.of(), 0, 10));
        assertThat(page.summary().state()).isEqualTo(State.FAILED);
        assertThat(page.tasks().get(0).attempts())
                .singleElement()
                .satisfies(attempt -> assertThat(attempt.ending().exit()).isEqualTo(3));
    }

    @Test
    void aFaultInTheCoreCostsItsConnectionsAndNoJob() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = Bench.submit(bench.admin, 1);
        refused(
                Code.UNAVAILABLE,
                () -> bench.manager.context().query(domain -> {
                    throw new IllegalStateException("planted by a test");
                }));
        await().until(() -> !node.link.isOpen());
        assertThat(bench.summary(job).state()).isEqualTo(State.RUNNING);
    }

    @Test
    void aMalformedRequestIsRefusedAndTheNextIsServed() throws IOException {
        Link link = bench.keep(Link.connect(bench.manager.credential(), Role.CLIENT));
        for (String line :
                List.of("{", "[]", "{\"nothing\":{}}", "{\"cancel\":{\"job\":7}}", "{\"submit\":{}}", "\u00ff\0")) {
            byte[] bytes = (line + "\n").getBytes(StandardCharsets.ISO_8859_1);
            link.raw().write(bytes, 0, bytes.length);
            refused(Code.BAD_INPUT, () -> link.receive(Done.class));
        }
        link.send(new ManagerRequest.GetInfo());
        link.flush();
        assertThat(link.receive(name -> ManagerRequest.Info.class)).hasFieldOrPropertyWithValue("founder", "boss");
    }

    @Test
    void anOversizedGreetingIsRefusedUnread() throws IOException {
        Link link = bench.keep(new Link(Dialer.dial(bench.manager.credential().endpoint())));
        link.send(new Hello(1, Role.CLIENT, "x".repeat(Connections.HELLO_BYTES), "", "", "", ""));
        link.flush();
        assertThat(refused(Code.BAD_INPUT, () -> link.receive(Welcome.class))).hasMessageContaining("limit");
    }

    @Test
    void oneUserAtTheConnectionLimitKeepsNobodyElseOut() throws IOException {
        Credential ana = bench.addUser("ana");
        for (int i = 1; i < Connections.MOST_PER_CALLER; i++) {
            bench.connect(ana);
        }
        assertThat(refused(Code.UNAVAILABLE, () -> bench.connect(ana))).hasMessageContaining("limit");
        assertThat(bench.connect(bench.addUser("bo"))
                        .call(new DomainRequest.ListUsers())
                        .users())
                .hasSize(3);
    }
}
