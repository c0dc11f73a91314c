package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.paths.FileNames;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a task gets of the terminal that it was typed in, on a real private domain. */
@Tag("system")
class AsMeantTest {
    static Lab lab;
    static Account me;

    @BeforeAll
    static void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        me = lab.admin();
    }

    @AfterAll
    static void close() throws IOException {
        lab.close();
    }

    /** Runs bash text in which {@code "$@"} is the command. */
    private static Result typed(String text) throws IOException, InterruptedException {
        return me.spawnUnder(List.of("bash", "-c", text, "bash")).finish();
    }

    @Test
    void aBashRedirectionWaitsForTheWork() throws IOException {
        me.run("run", "--", "sh -c 'sleep 0.2; echo made' &> {}.log", ":::", "a")
                .succeeded();

        assertThat(lab.read("a.log")).isEqualTo("made\n");
    }

    @Test
    void aStrictPipelineThatFailedIsNotReused() {
        String text = "cat absent | sort > sorted";
        assertThat(me.run("run", "--outputs", "sorted", "--", text).succeeded().err())
                .contains("--strict");

        for (int i = 0; i < 2; i++) {
            assertThat(me.run("run", "--strict", "--outputs", "strictly", "--", "cat absent | sort > strictly")
                            .exited(1)
                            .err())
                    .contains("exited with 1 0");
        }
    }

    @Test
    void standardInputReachesEveryAttemptInAnyFolder() throws IOException {
        String input = "a line\0\n".repeat(500_000);
        String text = "n=$(wc -c); [ $DANDORI_ATTEMPT = 2 ] && echo $n";
        Files.createDirectories(lab.work().resolve("below"));

        assertThat(me.pipe(input, "run", "--stdin", "--retries", "1", "--folder", "private", "--", text)
                        .succeeded()
                        .line())
                .isEqualTo("4000000");
        assertThat(me.pipe("b\na\n", "run", "--stdin", "--dir", "below", "--", "sort")
                        .succeeded()
                        .out())
                .isEqualTo("a\nb\n");
        assertThat(lab.work()).isDirectoryNotContaining("glob:**/.dandori-stdin-*");
        assertThat(me.pipe("", "run", "--stdin", "--", "cat", ":::", "a")
                        .exited(2)
                        .err())
                .contains("one command");
    }

    @Test
    void standardInputCountsForReuse() throws IOException {
        String[] copy = {"run", "--json", "--stdin", "--outputs", "copy", "--", "cat > copy"};
        me.pipe("one", copy).succeeded();

        assertThat(me.pipe("one", copy).succeeded().json().at("/tasks/0/reused").asBoolean())
                .isTrue();
        me.pipe("two", copy).succeeded();
        assertThat(lab.read("copy")).isEqualTo("two");
    }

    @Test
    void aPipeStaysUnreadAndVariablesAndFunctionsArriveWhole() throws IOException, InterruptedException {
        Result result = typed("""
                show() { printf %s "$V" | od -An -tx1; }; export -f show
                echo rest | { V=$'g\\xf6' "$@" run -- show; cat; }""").succeeded();

        assertThat(result.out()).isEqualTo(" 67 f6\nrest\n");
        assertThat(result.err()).contains("--stdin");
    }

    @Test
    void anArgumentOrFolderThatIsNotUtf8IsRefusedByName() throws IOException, InterruptedException {
        assertThat(typed("\"$@\" run -- cat ::: $'gr\\xf6sse'").exited(2).err()).contains("gr\\xf6sse");
        assertThat(typed("mkdir $'d\\xf6'; (cd $'d\\xf6'; \"$@\" run -- true); s=$?; rmdir $'d\\xf6'; exit $s")
                        .exited(2)
                        .err())
                .contains("d\\xf6");
    }

    @Test
    void aNameThatCannotLeaveAPrivateFolderFailsItsTask() {
        String text = "mkdir odd && touch odd/$'gr\\xf6sse'";

        assertThat(me.run("run", "--folder", "private", "--outputs", "odd", "--", text)
                        .exited(1)
                        .err())
                .contains("gr\\xf6sse");
        assertThat(me.run("run", "--folder", "private", "--", text).exited(1).err())
                .contains("gr\\xf6sse");
    }

    @Test
    void outputsAndTheirFoldersFollowTheUmask() throws IOException {
        Account sharing = me.with(ProcessSettings.VARIABLE, "umask=0007");
        for (String folder : List.of("shared", "private")) {
            String output = folder + "/deep/file";
            sharing.run("run", "--folder", folder, "--outputs", output, "--", "touch", output)
                    .succeeded();

            assertThat(modeOf(output)).isEqualTo("rw-rw----");
            assertThat(modeOf(folder)).as(folder).isEqualTo("rwxrwx---");
            assertThat(modeOf(folder + "/deep")).as(folder).isEqualTo("rwxrwx---");
        }
    }

    private static String modeOf(String path) throws IOException {
        return PosixFilePermissions.toString(
                Files.getPosixFilePermissions(lab.work().resolve(path)));
    }

    @Test
    void aNameThatIsNotUtf8FailsAnOutputFolderAndTheEarlierResultIsPutBack() throws IOException {
        me.run("run", "--outputs", "made", "--", "mkdir made && echo first > made/a")
                .succeeded();
        lab.write("made/mine", "notes");
        Result failed = me.run("run", "--outputs", "made", "--", "echo second > made/a && touch made/$'gr\\xf6sse'")
                .exited(1);

        assertThat(failed.err()).contains("gr\\xf6sse");
        assertThat(lab.read("made/a")).isEqualTo("first\n");
        assertThat(lab.work().resolve("made").toFile().list()).containsExactlyInAnyOrder("a", "mine");
        assertThat(lab.work().resolve(".dandori/failed/made").resolve(FileNames.decode("gr%F6sse")))
                .exists();
    }
}
