package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.dandori.files.manager.FileService;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.wire.Client;
import org.dandori.manager.store.Store;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the manager may evict from its store of contents, through restarts. A content here is its own short text. */
class PinsTest extends WithBench {
    private static final List<String> CONTENTS = List.of("input", "output", "stray", "first", "second");

    private static FileEntry entry(String text, String... holders) {
        return new FileEntry(text, Digests.of(text), text.length(), 0644, List.of(holders));
    }

    private static void upload(Client client, String job, String hold, String text) throws IOException {
        List<FileRequest.Content> contents = List.of(FileRequest.Content.of(entry(text)));
        client.call(new FileRequest.Lacking(job, hold, contents));
        client.upload(
                new FileRequest.PutContents(job, hold, contents),
                out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
    }

    private Path shelf() throws IOException {
        return bench.manager
                .context()
                .folder("files/contents")
                .resolve("of-" + HexFormat.of().formatHex("boss".getBytes(StandardCharsets.UTF_8)));
    }

    private List<String> pinned() throws IOException {
        Server server = (Server) bench.manager.context();
        Path shelf = shelf();
        return CONTENTS.stream()
                .filter(text -> !server.isDispensable(shelf.resolve(Digests.of(text))))
                .toList();
    }

    /** One task makes an output from an input, and then another runs. */
    private String submit() throws IOException {
        Task make = Task.builder("make", new Command.Shell("true"))
                .inputs(List.of("input"))
                .outputs(List.of("output"))
                .build();
        Task then = Task.builder("then", new Command.Shell("true"))
                .after(List.of("make"))
                .build();
        List<FileEntry> files = List.of(entry("input", FileEntry.HOME, FileEntry.MANAGER));
        return bench.admin
                .call(new Submission.Submit("key", JobSpec.plain("job", "", ""), List.of(make, then), files, List.of()))
                .job();
    }

    private static void made(PretendNode node, long run) throws IOException {
        node.say(
                new FromAgent.Exited(run, Ending.exited(0, 1), null, List.of(entry("output", "a", FileEntry.MANAGER))));
    }

    @Test
    void aFailedJobKeepsOnlyTheOutputsThatAreNotHome() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = submit();
        assertThat(pinned()).containsExactly("input");

        long run = node.next(ToAgent.Start.class).run();
        upload(bench.connect(node.credential), job, FileRequest.FOR_JOB, "output");
        upload(bench.connect(node.credential), job, FileRequest.FOR_JOB, "stray");
        bench.restart();
        assertThat(pinned()).containsExactly("input", "output", "stray");

        node.connect(List.of(run));
        made(node, run);
        long then = node.next(ToAgent.Start.class).run();
        assertThat(pinned()).containsExactly("input", "output");

        node.exit(then, 1);
        node.next(ToAgent.ForgetJob.class);
        bench.restart();
        assertThat(pinned()).containsExactly("output");

        bench.admin.call(new JobRequest.Retry(job, "", ""));
        assertThat(pinned()).containsExactly("input", "output");

        bench.admin.call(new JobRequest.Cancel(job, ""));
        bench.admin.call(new FileRequest.Delivered(job, List.of(entry("output"))));
        assertThat(pinned()).isEmpty();
    }

    @Test
    void aLargeOutputIsSummedAndPinnedByTheManagerUnlessItMayBeThere(@TempDir Path root) throws IOException {
        PretendNode node = bench.addNode("a");
        String job = submit();
        node.next(ToAgent.Start.class);
        byte[] bytes = new byte[(int) Uploads.UNSUMMED_BYTES + 1];
        bytes[bytes.length - 1] = 1;
        Files.write(root.resolve("large"), bytes);
        Folder folder = new Folder(root, Rights.OWN);
        FileEntry file = folder.list("large").get(0);
        Client agent = bench.connect(node.credential);

        assertThat(Uploads.sendUnsummed(agent, job, FileRequest.FOR_JOB, folder, file, () -> {}))
                .contains(new FileRequest.Content(Digests.of(bytes), bytes.length));
        assertThat(((Server) bench.manager.context()).isDispensable(shelf().resolve(Digests.of(bytes))))
                .isFalse();
        assertThat(Uploads.sendUnsummed(agent, job, FileRequest.FOR_JOB, folder, file, () -> {}))
                .isEmpty();
    }

    @Test
    void aSavedStateIsKeptUntilANewerOneIsReportedOrItsTaskIsDone() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = submit();
        long run = node.next(ToAgent.Start.class).run();
        Client agent = bench.connect(node.credential);
        upload(agent, job, new StateUpload("make", Digests.of("first")).asHold(), "first");
        node.say(new FromAgent.Checkpointed(run, new SavedState(Digests.of("first") + ":5", 5, false, 1)));
        node.say(new FromAgent.Heartbeat(1, Sample.IDLE));
        node.next(ToAgent.Renew.class);
        upload(agent, job, new StateUpload("make", Digests.of("second")).asHold(), "second");
        assertThat(pinned()).containsExactly("input", "first", "second");

        node.say(new FromAgent.Checkpointed(run, new SavedState(Digests.of("second") + ":6", 6, false, 2)));
        await().untilAsserted(() -> assertThat(pinned()).containsExactly("input", "second"));

        made(node, run);
        node.next(ToAgent.Start.class);
        assertThat(pinned()).containsExactly("input", "output");
    }

    @Test
    void aNodeThatReturnsIsToldOfItsSoleCopiesUntilTheJobEnds() throws IOException {
        PretendNode node = bench.addNode("a");
        String job = submit();
        FileEntry sole = entry("output", "a");
        node.say(new FromAgent.Exited(node.next(ToAgent.Start.class).run(), Ending.exited(0, 1), null, List.of(sole)));
        long then = node.next(ToAgent.Start.class).run();
        bench.restart();
        assertThat(node.connect(List.of(then)).soleCopies().jobs())
                .singleElement()
                .satisfies(kept -> assertThat(kept.files()).containsExactly(sole));

        bench.restart();
        bench.admin.call(new JobRequest.Cancel(job, ""));
        assertThat(node.connect(List.of()).soleCopies().jobs()).isEmpty();
    }

    @Test
    void theFirstReleasesHoldFilesCountUntilTheCoreHasTakenThemOver() throws Exception {
        PretendNode node = bench.addNode("a");
        String job = submit();
        made(node, node.next(ToAgent.Start.class).run());
        node.exit(node.next(ToAgent.Start.class).run(), 1);
        node.next(ToAgent.ForgetJob.class);
        Path holds = bench.manager.context().folder("files/holds/" + job);
        bench.close();
        try (java.sql.Connection store = java.sql.DriverManager.getConnection(
                        "jdbc:sqlite:" + bench.home.local("manager").resolve(Store.FILE));
                java.sql.Statement statement = store.createStatement()) {
            statement.execute("DROP TABLE pins");
        }
        Files.writeString(
                holds.resolve("any"),
                "\n{\"user\":\"boss\",\"name\":\"job\",\"digests\":[\"%s\",\"%s\"]}"
                        .formatted(Digests.of("input"), Digests.of("output")));
        FileService files = new FileService();
        bench.manager =
                Manager.start(ManagerOptions.of(bench.home, List.of(files)).withFounder("boss"));
        assertThat(pinned()).containsExactly("input", "output");

        files.tidy();
        assertThat(holds).doesNotExist();
        bench.restart();
        assertThat(pinned()).containsExactly("output");
    }
}
