package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.manager.core.Rig.task;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.input.Event;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job's tasks are told of its files, where other jobs, retries and lost copies come between. */
class CatalogTest {
    private static final String MARK = "boot 1:2";
    private static final Map<String, DataFile> TEMPORARY = Map.of("out", new DataFile(0, List.of(), true));
    private static final Ending DONE = Ending.exited(0, 1);

    private final Rig rig = new Rig().node("n1", 8);

    private Origin origin() {
        return new Origin(List.of(), Map.of(), new Origin.Reading(rig.now, "/lab", false, "", List.of(), false));
    }

    private String submit(Map<String, DataFile> files, Task... tasks) {
        return rig.submit(
                "ada",
                new JobSpec("job", "/lab", MARK, Map.of(), "", "", 0, List.of(), false, files, "desk", origin()),
                List.of(tasks));
    }

    private static Task maker(String id) {
        return task(id, 1000).outputs(List.of("out")).build();
    }

    private static Task reader() {
        return task("read", 1000).inputs(List.of("out")).after(List.of("make")).build();
    }

    private static FileEntry file(String path, String... holders) {
        return new FileEntry(path, Digests.of(path), 1, 0644, List.of(holders));
    }

    private ToAgent.Start lastStart(String task) {
        return rig.runsOf(task).get(rig.runsOf(task).size() - 1).start();
    }

    private void end(String task, Ending ending, FileEntry... files) {
        rig.run(1).say("n1", new FromAgent.Exited(lastStart(task).run(), ending, null, List.of(files)));
        rig.run(1);
    }

    @Test
    void theInputsOfATemporaryFileStayAsTheyAreWhileItMayHaveToBeMadeAgain() {
        submit(TEMPORARY, maker("make").toBuilder().inputs(List.of("in")).build(), reader());
        end("make", DONE, file("out", "n1"));
        submit(Map.of(), task("rewrite", 1).outputs(List.of("in")).build());
        assertThat(rig.run(10).runsOf("rewrite")).isEmpty();

        end("read", DONE);
        assertThat(rig.runsOf("rewrite")).hasSize(1);
    }

    @Test
    void aTemporaryFileLeavesTheFolderAlsoWhenItWasMadeAgainElsewhere() {
        submit(TEMPORARY, maker("make"), reader());
        String job = submit(TEMPORARY, maker("make"), reader());
        rig.tell(new Event.FolderSeen(job, "n1"));
        end("make", DONE, file("out", FileEntry.HOME));
        end("read", DONE);
        assertThat(rig.discarded).isEmpty();
        end("make", DONE, file("out", "n1"));
        end("read", DONE);

        assertThat(rig.job(job).state()).isEqualTo(State.DONE);
        assertThat(rig.discarded).anyMatch(FileEntry::isHome);
    }

    @Test
    void theReaderOfOnePieceOfASplitIsToldOfThatPieceAndOfTheFolders() {
        List<String> pieces = IntStream.range(0, 300).mapToObj(i -> "piece" + i).toList();
        submit(
                Map.of(),
                task("make", 1000)
                        .outputs(Stream.concat(pieces.stream(), Stream.of("folder"))
                                .toList())
                        .build(),
                reader().toBuilder().inputs(List.of("piece7")).build());
        end(
                "make",
                DONE,
                Stream.concat(pieces.stream(), Stream.of("folder/a"))
                        .map(path -> file(path, "n1", FileEntry.MANAGER))
                        .toArray(FileEntry[]::new));

        assertThat(lastStart("read").files().arriving())
                .extracting(FilePlan.Arriving::output)
                .containsExactly("piece7", "folder");
    }

    @Test
    void aReaderHearsOfAnOutputThatHasTurnedIntoAFolder() {
        String job = submit(
                Map.of(), task("make", 1000).outputs(List.of("out", "other")).build(), reader());
        end("make", DONE, file("out", "n1"), file("other", "n1"));
        assertThat(lastStart("read").files().arriving()).hasSize(1);

        end("read", Ending.of(Ending.Kind.INPUT_LOST, "", 0), file("out", "n1"));
        end("make", DONE, file("out", "n1"), file("other/a", "n1"));

        assertThat(rig.runsOf("make")).as(rig.why(job, "read")).hasSize(2);
        assertThat(lastStart("read").files().arriving())
                .extracting(FilePlan.Arriving::output)
                .containsExactly("out", "other");
    }

    @ParameterizedTest
    @ValueSource(strings = {"out/a", "out", "out/*", "o*", "."})
    void aTemporaryPieceStaysUntilItsLastReaderHoweverThatNamesIt(String name) {
        List<String> pieces = List.of("out/a", "out/b", "out/c", "out/d");
        List<Task> tasks = new ArrayList<>(List.of(
                task("make", 1000).outputs(pieces).build(),
                reader().toBuilder().inputs(List.of(name)).build()));
        pieces.forEach(piece ->
                tasks.add(reader().toBuilder().id(piece).inputs(List.of(piece)).build()));
        submit(TEMPORARY, tasks.toArray(Task[]::new));
        end("make", DONE, pieces.stream().map(piece -> file(piece, "n1")).toArray(FileEntry[]::new));

        end("out/a", DONE);
        assertThat(rig.discarded).isEmpty();
        end("read", DONE);
        assertThat(rig.discarded).extracting(FileEntry::path).containsExactly("out/a");
    }

    @Test
    void anOutputThatAnOldAgentCouldNotVerifyIsSaidToBeSo() {
        String verified = submit(Map.of(), maker("new"));
        end("new", DONE, file("out", FileEntry.HOME));
        rig.node("n1", Inventories.listing(List.of(), Inventories.plain(8, 16, 0, 1, "")));
        String unverified = submit(Map.of(), maker("old"));
        end("old", DONE, file("out", FileEntry.HOME));

        assertThat(remarksOf(verified)).isEmpty();
        assertThat(remarksOf(unverified)).singleElement().asString().contains("the agent on n1 is too old");
    }

    @Test
    void remarksBeyondTheFirstFewAreSaidToExist() {
        List<String> ids = List.of("a", "b", "c", "d", "e", "f", "g");
        String job = submit(
                Map.of(),
                ids.stream()
                        .map(id -> task(id, 1000).outputs(List.of(id)).build())
                        .toArray(Task[]::new));
        ids.forEach(id -> end(id, DONE.withRemark("it will not be reused"), file(id, FileEntry.HOME)));
        assertThat(remarksOf(job)).hasSize(6).last().asString().startsWith("there are more such warnings");
    }

    private List<String> remarksOf(String job) {
        return rig.ask("ada", new FileRequest.ListFiles(job, "", FileRequest.Kind.WAITING, 0))
                .remarks();
    }

    @Test
    void anotherJobsTemporaryFileDoesNotStandForAnOutputThatMustComeHome() {
        submit(TEMPORARY, maker("make"));
        submit(Map.of(), maker("keep"));
        end(
                "make",
                DONE,
                file("out", "n1"),
                new FileEntry(OutputRecord.expectationOf(maker("make")), Digests.of("same"), 0, 0, List.of()));
        assertThat(lastStart("keep").files().earlier()).isEmpty();
    }

    @Test
    void aRetryDoesNotMixWhatIsLeftInTheFolderIntoAnOutputThatIsOnItsWay() {
        String job = submit(Map.of(), maker("make"), reader());
        end("make", DONE, file("out/new", "n1", FileEntry.MANAGER));
        end("read", Ending.exited(1, 1));
        List<FileEntry> found = List.of(file("out/old", FileEntry.HOME, FileEntry.MANAGER));
        rig.ask("ada", new JobRequest.Retry(job, "", "", new JobRequest.Afresh(MARK, origin(), found, List.of())));
        assertThat(rig.run(1).runsOf("read")).hasSize(2);
        assertThat(lastStart("read").inputs()).extracting(FileEntry::path).containsExactly("out/new");
    }

    @Test
    void aTemporaryFolderIsNotMixedWithWhatAnotherJobLeftThereBeforeARetry() {
        String job = submit(TEMPORARY, maker("make"), reader());
        end("make", DONE, file("out/own", "n1"));
        end("read", Ending.exited(1, 1));
        rig.ask("ada", new JobRequest.Retry(job, "", ""));
        rig.tell(new Event.FilesFound(job, List.of(file("out/theirs", FileEntry.HOME)), 0));
        end("read", Ending.of(Ending.Kind.LOST, "", 0));
        assertThat(lastStart("read").inputs()).extracting(FileEntry::path).containsExactly("out/own");
    }

    @Test
    void aListingThatWasOvertakenByADeliveryDoesNotBringTheOldValueBack() {
        String job = submit(Map.of(), maker("make"), reader());
        FileEntry made = file("out/a", "n1", FileEntry.MANAGER);
        end("make", DONE, made);
        rig.ask("ada", new FileRequest.Delivered(job, List.of(made)));
        FileEntry old = made.withDigest(Digests.of("old")).withHolders(List.of(FileEntry.HOME));
        rig.tell(new Event.FilesFound(job, List.of(old, file("out/stale", FileEntry.HOME)), 0));
        end("read", Ending.of(Ending.Kind.LOST, "", 0));
        assertThat(lastStart("read").inputs()).containsExactly(made.alsoAt(FileEntry.HOME));
    }

    @Test
    void anInputThatTheManagerNoLongerHasFailsItsReaderByName() {
        String job = submit(Map.of(), task("read", 1000).inputs(List.of("in")).build());
        FileEntry input = file("in", FileEntry.HOME, FileEntry.MANAGER);
        rig.tell(new Event.FilesFound(job, List.of(input), 0));
        Ending lost = Ending.of(Ending.Kind.INPUT_LOST, "", 0);
        end("read", lost, input);
        end("read", lost, input.withDigest(""));
        assertThat(rig.job(job).state()).isEqualTo(State.FAILED);
        assertThat(rig.why(job, "read")).contains("'in' is no longer at the manager", "`dandori retry 1` on desk");
    }
}
