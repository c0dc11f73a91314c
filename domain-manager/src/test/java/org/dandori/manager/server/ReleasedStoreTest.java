package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.internal.protocol.admin.UsageReport;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every release must open the stores of those before it. A fixture is a backup that {@link #write} made with that
 * release, and is never changed; its key and tokens belong to no real domain.
 */
class ReleasedStoreTest {
    private static final String RESULT = "42 variants\n";
    private static final FileEntry OUTPUT =
            new FileEntry("result", Digests.of(RESULT), RESULT.length(), 0644, List.of("b", FileEntry.MANAGER));

    @TempDir
    Path folder;

    private Bench open(String fixture) throws IOException {
        Home home = Home.at(folder, "here");
        try (ZipInputStream zip = new ZipInputStream(ReleasedStoreTest.class.getResourceAsStream(fixture))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                PrivateFiles.write(home.local("manager").resolve(entry.getName()), zip.readAllBytes());
            }
        }
        return new Bench(home, "");
    }

    @Test
    void theFirstReleasesUseCountsThoughItWasNotRecordedByJob() throws IOException {
        try (Bench bench = open("store-1.zip")) {
            assertThat(bench.admin
                            .call(new UsageReport.ReportUsage(0, 0, UsageReport.Grouping.JOB))
                            .rows())
                    .filteredOn(row -> !row.recorded())
                    .singleElement()
                    .satisfies(row -> assertThat(row.use().attempts()).isPositive());
        }
    }

    @Test
    void whatTheSecondReleaseAddedIsThere() throws IOException {
        try (Bench bench = open("store-2.zip")) {
            assertThat(bench.admin.call(new DomainRequest.ListTeams()).teams())
                    .singleElement()
                    .satisfies(team -> {
                        assertThat(team.profile().share()).isEqualTo(2);
                        assertThat(team.members()).containsExactly("bo");
                        assertThat(team.nodes()).containsExactly("b");
                    });
            assertThat(bench.admin.call(new DomainRequest.ListUsers()).users())
                    .filteredOn(DomainRequest.UserStatus::disabled)
                    .extracting(user -> user.profile().name())
                    .containsExactly("bo");
            assertThat(bench.admin.call(new DomainRequest.GetOverview()).resources())
                    .containsExactly(new DomainRequest.Resource("licence", 3, 0));
            assertThat(bench.admin
                            .call(new Audit.ListAudit("boss", "", "bo", 0, 0, 0, 10))
                            .entries())
                    .hasSizeGreaterThanOrEqualTo(2);

            List<FileEntry> waiting = bench.admin
                    .call(new FileRequest.ListFiles("3", "", FileRequest.Kind.WAITING, 0))
                    .tasks()
                    .get(0)
                    .files();
            assertThat(waiting).containsExactly(OUTPUT);
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            bench.admin.download(new FileRequest.GetContents("3", waiting), content);
            assertThat(content.toString(StandardCharsets.UTF_8)).isEqualTo(RESULT);

            assertThat(bench.admin.call(new JobRequest.GetTable("4", 1995, 10)).tasks())
                    .isEqualTo(sweep().subList(1995, 2000));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"store-1.zip", "store-2.zip"})
    void aReleasesStoreOpensAndItsWorkGoesOn(String fixture) throws IOException {
        try (Bench bench = open(fixture)) {
            Endpoint here = bench.manager.credential().endpoint();
            Client ana = bench.connect(Credential.of(here, "the token of the user ana"));
            assertThat(ana.call(new DomainRequest.ListUsers()).users().get(0).profile())
                    .isEqualTo(new UserProfile("ana", "ana", false, 2, 4, null, null));
            assertThat(ana.call(new DomainRequest.GetUsage(0, false)).users())
                    .singleElement()
                    .satisfies(usage -> assertThat(usage.attempts()).isPositive());
            assertThat(ana.call(new TokenRequest.ListTokens("", false)).tokens())
                    .hasSize(1);
            assertThat(bench.admin
                            .call(new ManagerRequest.Listen("127.0.0.1:0"))
                            .pin())
                    .isEqualTo(Files.readString(
                            bench.manager.context().folder("fixture").resolve("pin")));

            List<TaskStatus> ended = ana.call(new JobRequest.GetStatus("1", "", List.of(), 0, 10))
                    .tasks();
            assertThat(ended).extracting(TaskStatus::state).containsExactly(State.FAILED, State.SKIPPED);
            ByteArrayOutputStream log = new ByteArrayOutputStream();
            ana.download(
                    new Logs.ReadLog(
                            "1",
                            "a",
                            ended.get(0).attempts().get(0).placements().get(0).run(),
                            Logs.Stream.ERR,
                            0,
                            0,
                            0,
                            false,
                            0),
                    log);
            assertThat(log.toString(StandardCharsets.UTF_8)).isEqualTo("no such genome\n");

            List<TaskStatus> active = ana.call(new JobRequest.GetStatus("2", "", List.of(), 0, 10))
                    .tasks();
            assertThat(active).extracting(TaskStatus::state).containsExactly(State.DONE, State.RUNNING, State.WAITING);
            long run = active.get(1).attempts().get(0).placements().get(0).run();
            PretendNode node = bench.keep(new PretendNode(Credential.of(here, "the token of the node a")));
            node.connect(List.of(run));
            node.exit(run, 0);
            ToAgent.Start next = node.next(ToAgent.Start.class);
            assertThat(next.task()).isEqualTo(Bench.tasks(2, 3).get(0));
            node.exit(next.run(), 0);
            await().until(() -> bench.summary("2").state() == State.DONE);
        }
    }

    /** Writes this release's fixture: the arguments are an empty folder to work in, and the archive. */
    public static void main(String[] arguments) throws IOException {
        try (Bench bench = new Bench(Path.of(arguments[0]));
                OutputStream out = Files.newOutputStream(Path.of(arguments[1]))) {
            write(bench);
            writeAdditions(bench);
            bench.admin.download(new ManagerRequest.Backup(), out);
        }
    }

    private static List<Task> sweep() {
        return Bench.tasks(0, 2000).stream()
                .map(task -> task.toBuilder().values(Map.of("name", task.id())).build())
                .toList();
    }

    /** Job 3 has an output that is not home yet, and job 4 is a packed sweep that is held. */
    private static void writeAdditions(Bench bench) throws IOException {
        // Or the new node would take it.
        bench.admin.call(new JobRequest.Suspend("2", "t2"));
        PretendNode node = bench.addNode("b");
        bench.admin.call(Bench.job(
                "third",
                List.of(Bench.tasks(0, 1).get(0).toBuilder()
                        .outputs(List.of(OUTPUT.path()))
                        .build())));
        long run = node.next(ToAgent.Start.class).run();
        List<FileRequest.Content> contents = List.of(FileRequest.Content.of(OUTPUT));
        Client files = bench.connect(node.credential);
        files.call(new FileRequest.Lacking("3", FileRequest.FOR_JOB, contents));
        files.upload(
                new FileRequest.PutContents("3", FileRequest.FOR_JOB, contents),
                out -> out.write(RESULT.getBytes(StandardCharsets.UTF_8)));
        node.say(new FromAgent.Exited(run, Ending.exited(0, 1), null, List.of(OUTPUT)));
        await().until(() -> bench.summary("3").state() == State.DONE);
        bench.admin.call(new DomainRequest.DrainNode("b", true));
        bench.admin.call(new JobRequest.Resume("2", "t2"));

        List<AlikeTasks> packed = TaskPages.packedIn(new TaskPages(sweep()));
        assertThat(packed).hasSize(2);
        bench.admin.call(new Submission.AddTasks("fourth", List.of(), Map.of(), packed));
        bench.admin.call(Bench.job("fourth", List.of()));
        bench.admin.call(new JobRequest.Suspend("4", ""));

        bench.admin.call(new DomainRequest.SetTeam("vision", true, 2.0, null));
        bench.admin.call(new DomainRequest.SetUser("bo", true, null, null, null, null, null, null, "vision"));
        bench.admin.call(new DomainRequest.DisableUser("bo"));
        bench.admin.call(new DomainRequest.SetOwner("b", "vision"));
        bench.admin.call(new DomainRequest.SetResources(Map.of("licence", 3)));
    }

    private static void write(Bench bench) throws IOException {
        bench.admin.call(new DomainRequest.SetDomain(null, 1e10));
        bench.admin.call(new DomainRequest.SetUser("ana", true, null, null, 2, 4, null, null));
        Invite forAna = Invite.parse(
                bench.admin.call(new ManagerRequest.InviteUser("ana", 0, 0)).invite());
        Files.writeString(
                bench.manager.context().folder("fixture").resolve("pin"),
                forAna.endpoint().pin());
        Client ana =
                bench.connect(new Credential(forAna.endpoint(), "", "the token of the user ana", forAna.secret(), ""));
        PretendNode node = bench.keep(new PretendNode(new Credential(
                forAna.endpoint(),
                "",
                "the token of the node a",
                bench.nodeInvite(1).secret(),
                "a")));
        node.connect(List.of());

        ana.call(Bench.job(
                "first",
                List.of(
                        Bench.tasks(0, 1).get(0),
                        Bench.tasks(1, 2).get(0).toBuilder()
                                .after(List.of("t0"))
                                .build())));
        long failed = node.next(ToAgent.Start.class).run();
        node.exit(failed, 1);
        bench.connect(node.credential)
                .upload(
                        new Logs.KeepLog("1", failed, Logs.Stream.ERR),
                        out -> out.write("no such genome\n".getBytes(StandardCharsets.UTF_8)));
        ana.call(Bench.job("second", Bench.tasks(0, 3)));
        node.exit(node.next(ToAgent.Start.class).run(), 0);
        node.next(ToAgent.Start.class);
    }
}
