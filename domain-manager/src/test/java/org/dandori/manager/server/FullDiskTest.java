package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.dandori.manager.server.Bench.refused;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.wire.Client;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.table.Task;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manager on a small file system of its own, which the test fills to the last block. */
@Tag("system")
class FullDiskTest {
    @TempDir
    Path folder;

    private boolean mounted;
    private Bench bench;
    private Path reserve;
    private PretendNode node;
    private String job;

    private static boolean run(String... command) throws IOException, InterruptedException {
        return new ProcessBuilder(command).inheritIO().start().waitFor() == 0;
    }

    @BeforeEach
    void start() throws Exception {
        mounted = run("mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder.toString());
        assertThat(mounted || !"true".equals(System.getenv("CI")))
                .as("CI can mount a tmpfs")
                .isTrue();
        assumeTrue(mounted, "needs root, to mount a small file system");
        bench = new Bench(folder.resolve("home"));
        reserve = bench.home.local("manager").resolve("reserve");
        new ManagerDisk(bench.home.local("manager")).refillReserve();
        node = bench.addNode("a");
        job = Bench.submit(bench.admin, 500);
    }

    @AfterEach
    void stop() throws Exception {
        if (mounted) {
            try {
                bench.close();
            } finally {
                run("umount", "--lazy", folder.toString());
            }
        }
    }

    private void fill() {
        assertThatThrownBy(() -> {
                    try (OutputStream out = Files.newOutputStream(
                            folder.resolve("filler"), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                        while (true) {
                            out.write(new byte[1 << 16]);
                        }
                    }
                })
                .isInstanceOf(IOException.class);
        assertThat(folder.toFile().getUsableSpace()).isZero();
    }

    @Test
    void refusesNewWorkRecordsExitsAndCancelsAndRecovers() throws IOException {
        long whole = Files.size(reserve);
        fill();
        assertThat(refused(Code.UNAVAILABLE, () -> Bench.submit(bench.admin, 1)))
                .hasMessageContaining("disk is full");
        for (int i = 0; i < 300; i++) {
            long run = node.next(ToAgent.Start.class).run();
            fill();
            node.exit(run, 0);
        }
        long last = node.next(ToAgent.Start.class).run();
        bench.admin.call(new JobRequest.Cancel(job, ""));
        node.say(FromAgent.Exited.of(last, Ending.of(Ending.Kind.STOPPED, "", 1)));
        await().until(() -> bench.summary(job).ended() > 0);

        bench.close();
        fill();
        bench.start("");
        assertThat(bench.summary(job).state()).isEqualTo(State.CANCELLED);
        assertThat(bench.summary(job).counts().done()).isEqualTo(300);
        await().untilAsserted(() -> assertThat(
                        bench.admin.call(new DomainRequest.GetOverview()).notices())
                .anyMatch(text -> text.contains("disk is full")));

        Files.delete(folder.resolve("filler"));
        assertThat(Bench.submit(bench.admin, 1)).isNotEqualTo(job);
        await().atMost(Duration.ofSeconds(30)).until(() -> Files.size(reserve) >= whole);
    }

    @Test
    void anOutputWaitsForRoomAndWhySaysSo() throws Exception {
        String task = node.next(ToAgent.Start.class).task().id();
        Client agent = bench.connect(node.credential);
        fill();
        FileRequest.Content output = new FileRequest.Content(Digests.of("output"), 6);
        ExecutorService thread = Executors.newSingleThreadExecutor();
        Future<Done> sent = thread.submit(() -> agent.upload(
                new FileRequest.PutContents(job, FileRequest.FOR_JOB, List.of(output)),
                out -> out.write("output".getBytes(StandardCharsets.UTF_8))));
        thread.shutdown();
        await().untilAsserted(() -> assertThat(bench.admin
                        .call(new JobRequest.Why(job, task))
                        .tasks()
                        .get(0)
                        .details())
                .anyMatch(line -> line.contains("files wait on a") && line.contains("disk is low")));
        assertThat(sent).isNotDone();

        Files.delete(folder.resolve("filler"));
        sent.get(60, TimeUnit.SECONDS);
        assertThat(bench.admin
                        .call(new JobRequest.Why(job, task))
                        .tasks()
                        .get(0)
                        .details())
                .isEmpty();
        List<FileRequest.Content> huge = List.of(new FileRequest.Content(Digests.of("huge"), 1L << 30));
        assertThat(refused(
                        Code.BAD_INPUT,
                        () -> agent.upload(new FileRequest.PutContents(job, FileRequest.FOR_JOB, huge), out -> {})))
                .hasMessageContaining("can never fit");
    }

    @Test
    void withNoReserveLeftNothingUncommittedLeavesAndNothingIsLost() throws Exception {
        ToAgent.Start first = node.next(ToAgent.Start.class);
        Files.delete(reserve);
        fill();
        // Larger than the blocks that the store has already, so that this commit cannot succeed.
        List<Task> many = Bench.tasks(1000, 60_000);
        ExecutorService thread = Executors.newSingleThreadExecutor();
        Future<JobRequest.Spawned> spawned = thread.submit(() -> bench.manager
                .context()
                .ask(
                        new Caller.OfTask("a", job, first.run()),
                        new JobRequest.Spawn(job, "f", "n", many, List.of(), List.of())));
        thread.shutdown();
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(refused(Code.UNAVAILABLE, () -> bench.summary(job)))
                        .hasMessageContaining("disk is full"));
        assertThat(spawned).isNotDone();

        Files.delete(folder.resolve("filler"));
        assertThat(spawned.get(60, TimeUnit.SECONDS).tasks()).hasSameSizeAs(many);
        bench.restart();
        assertThat(bench.summary(job).counts().total()).isEqualTo(500 + many.size());
    }
}
