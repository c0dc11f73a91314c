package org.dandori.internal.folder.submission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.table.Command;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeclarationsTest {
    @TempDir
    Path folder;

    @BeforeEach
    void fill() throws IOException {
        for (String name : List.of("data.txt", "two words.txt", "job.py", "sub/inner.txt", "tool", "hello")) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.writeString(folder.resolve(name), name);
        }
        Disk.setMode(folder.resolve("tool"), 0755);
    }

    private static Task.Builder task(String id, String command) {
        return Task.builder(id, new Command.Shell(command));
    }

    private Declarations declare(Task.Builder... tasks) throws IOException {
        return new Declarations(
                folder,
                Map.of("PATH", "/usr/bin:/bin"),
                Stream.of(tasks).map(Task.Builder::build).toList());
    }

    @Test
    void aNamedFolderCountsWholeUnlessTheTablePicksFilesOfItWhichIsThenSaid() throws IOException {
        Task.Builder reader = task("t", "./tool sub > out").outputs(List.of("out"));
        Declarations all = declare(reader.inputs(List.of("sub/*.txt")));
        assertThat(all.tasks().get(0).inputs()).contains("sub");
        assertThat(all.doubt()).isEmpty();
        Declarations picked = declare(reader.inputs(List.of("sub/inner.txt")));
        assertThat(picked.tasks().get(0).inputs()).doesNotContain("sub");
        assertThat(picked.doubt()).contains("names the folder 'sub', but only the inputs");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cat data.txt",
                "wc < ./data.txt",
                "cat 'two words.txt'",
                "cat two\\ words.txt",
                "sort --files0-from=data.txt",
                "cat *.txt",
                "ls sub",
                "cd sub && cat inner.txt",
                "echo $(cat data.txt)",
                "sh -c 'true; cat data.txt'",
                "python3 -c \"open('data.txt')\"",
                "echo more >> data.txt",
                "dd if=data.txt",
                "find ."
            })
    void aCommandThatNamesAnUndeclaredFileStays(String command) throws IOException {
        assertThat(declare(task("t", command)).staying()).containsOnlyKeys("t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "echo hello",
                "echo new > data.txt",
                "cat absent.txt",
                "sleep 1 # data.txt",
                "cat /etc/hostname 2>&1",
                "cat $FILE",
                "date > hello; cat hello",
                "./tool",
                "python3 job.py"
            })
    void otherCommandsMayGoAnywhere(String command) throws IOException {
        assertThat(declare(task("t", command)).staying()).isEmpty();
    }

    @Test
    void aTaskThatChoosesToLeaveTheFolderIsGivenWhatItNames() throws IOException {
        for (FolderUse choice : List.of(FolderUse.PRIVATE, FolderUse.ANY)) {
            assertThat(declare(task("t", "cat data.txt").folder(choice))
                            .tasks()
                            .get(0)
                            .inputs())
                    .containsExactly("data.txt");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--outputs data.txt -- 'echo > data.txt'", "--wait --outputs=sub -- ./tool sub; cat sub/*"})
    void whatItsChildrenMadeLastTimeHoldsNoParentBack(String spawned) throws IOException {
        assertThat(declare(task("t", "dandori spawn " + spawned).outputs(List.of("plan")))
                        .staying())
                .isEmpty();
    }

    @Test
    void anEarlierOutputThatATaskWithoutOutputsNamesIsItsInput() throws IOException {
        Declarations declared = declare(
                task("make", "true").outputs(List.of("mid")),
                task("check", "cmp data.txt mid").inputs(List.of("data.txt")));
        assertThat(declared.tasks().get(1).inputs()).containsExactly("data.txt", "mid");
    }

    @Test
    void declaredFilesHoldNoTaskBackHoweverTheyAreSpelt() throws IOException {
        Declarations declared = declare(
                task("t", "cat data.txt sub/inner.txt *.py").inputs(List.of(folder + "/data.txt", "./sub/", "*.py")));
        assertThat(declared.staying()).isEmpty();
        assertThat(declared.tasks().get(0).inputs()).containsExactly("data.txt", "sub", "*.py");
    }

    @Test
    void aTaskThatAsksARepositoryStaysWithIt() throws IOException {
        Files.createDirectories(folder.resolve(".git"));
        Files.createDirectories(folder.resolve("sub/.git"));
        Declarations declared = declare(
                task("stamp", "echo $(git rev-parse HEAD) > a")
                        .inputs(List.of("data.txt"))
                        .outputs(List.of("a")),
                task("declares", "git -C sub log > b").inputs(List.of("sub")).outputs(List.of("b")),
                task("clones", "git clone https://example.org/c").outputs(List.of("c")));
        assertThat(declared.staying()).containsOnlyKeys("stamp");
        assertThatThrownBy(() -> declare(task("private", "git log").folder(FolderUse.PRIVATE)))
                .hasMessageContaining("has folder: private, but reads the repository '.git'");
        assertThat(declared.tasks().get(0).inputs()).containsExactly("data.txt");
    }

    @Test
    void whatCannotBeReachedFromAPrivateFolderKeepsATaskBack() throws IOException {
        Declarations declared = declare(
                task("absolute", "cat " + folder + "/data.txt").inputs(List.of("data.txt")),
                task("above", "true").inputs(List.of("../x")),
                task("outside", "true").outputs(List.of("/tmp/x")),
                task("system", "true").inputs(List.of("/etc/hostname")));
        assertThat(declared.staying()).containsOnlyKeys("absolute", "above", "outside");
    }

    @Test
    void programsInTheFolderAndOutputsOfEarlierTasksBecomeInputs() throws IOException {
        Declarations declared = declare(
                task("a", "timeout 5 python3 job.py | nice -n 1 ./tool > a.out").outputs(List.of("a.out")),
                task("b", "cat *.out").after(List.of("a")));
        assertThat(declared.tasks()).map(Task::inputs).containsExactly(List.of("job.py", "tool"), List.of("a.out"));
        assertThat(declared.staying()).isEmpty();
    }

    private static Task.Builder making(String id, String command) {
        return task(id, command).outputs(List.of(id + ".out"));
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
        Disk.setMode(folder.resolve(name), 0755);
    }

    @Test
    void aTaskWithOutputsIsGivenWhatItNames() throws IOException {
        write("main.py", "import job");
        Declarations declared = declare(
                making("a", "cd sub && cat inner.txt ../d*.txt > ../a.out"),
                making("b", "python3 main.py data.txt sub").inputs(List.of("hello")),
                task("c", "python3 main.py"));

        assertThat(declared.tasks())
                .map(Task::found)
                .containsExactly(
                        List.of("sub/inner.txt", "d*.txt"),
                        List.of("main.py", "job.py", "data.txt", "sub"),
                        List.of("main.py", "job.py"));
        assertThat(declared.tasks().get(1).inputs()).startsWith("hello").hasSize(5);
        assertThat(declared.named(1).files()).containsExactly("data.txt", "job.py", "main.py", "sub");
        assertThat(declared.staying()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "date >> data.txt",
                "sed -i.bak s/a/b/ data.txt",
                "perl -pi -e s/a/b/ data.txt",
                "gzip data.txt",
                "mv data.txt t.out",
                "rm -f *.txt",
                "sh change.sh",
                "samtools view a.bam chr1",
                "ls > t.out"
            })
    void whatACopyCannotStandForKeepsATaskWithOutputsBack(String command) throws IOException {
        write("change.sh", "rm data.txt");
        write("a.bam", "");
        write("a.bam.bai", "");
        assertThat(declare(making("t", command)).staying()).containsOnlyKeys("t");
    }

    @Test
    void aPrivateTaskThatListsItsDataIsGivenOnlyCodeBesides() throws IOException {
        write("all.sh", "cat *.txt; python3 job.py");
        Declarations declared =
                declare(making("t", "sh all.sh").inputs(List.of("data.txt")).folder(FolderUse.PRIVATE));
        assertThat(declared.tasks().get(0).found()).containsExactly("all.sh", "job.py");
    }

    @Test
    void namingAnEarlierOutputImpliesAfterButNeverACycle() throws IOException {
        Declarations declared = declare(
                making("a", "cat c.out b.out > a.out").after(List.of("c")).inputs(List.of("hello")),
                making("b", "cat a.out > b.out"),
                making("c", "cat a.out b.out > c.out"),
                making("d", "cat *.out > d.out"));

        assertThat(declared.tasks())
                .map(Task::after)
                .containsExactly(List.of("c"), List.of("a"), List.of(), List.of("a", "b", "c"));
        assertThat(declared.tasks())
                .map(Task::found)
                .containsExactly(List.of("c.out"), List.of("a.out"), List.of(), List.of("*.out"));
    }

    @Test
    void anEnvironmentInTheFolderIsNeverCopied() throws IOException {
        write(".venv/pyvenv.cfg", "");
        write(".venv/bin/python", "\0");
        write(".venv/bin/activate", "");
        write("script", "#!" + folder + "/.venv/bin/python\n");
        Declarations declared = declare(
                making("direct", ".venv/bin/python job.py"),
                task("timed", "timeout 5 .venv/bin/python job.py").folder(FolderUse.ANY),
                task("line", "./script"),
                task("setup", "python job.py").setup("source .venv/bin/activate"),
                task("path", "python job.py").env(Map.of("PATH", ".venv/bin:/bin")),
                task("maker", "python3 -m venv fresh"),
                task("user", "fresh/bin/python job.py").after(List.of("maker")),
                task("own", "python3 -m venv v && v/bin/python job.py"));

        assertThat(declared.staying()).containsOnlyKeys("direct", "timed", "line", "setup", "path", "maker", "user");
        assertThat(declared.tasks()).flatMap(Task::inputs).containsOnly("job.py", "script");
        assertThatThrownBy(() -> declare(task("t", ".venv/bin/python job.py").folder(FolderUse.PRIVATE)))
                .hasMessageContaining("works only where it lies");
    }

    @Test
    void aNodeMustHaveWhatIsNamedOutside(@TempDir Path far) throws IOException {
        write(far + "/env/pyvenv.cfg", "");
        write(far + "/env/bin/python", "\0");
        write(far + "/ref.fa", "");
        write(far + "/tools/sort", "\0");
        Declarations declared = declare(
                task("a", "python job.py").setup(". " + far + "/env/bin/activate"),
                making("b", "cat " + far + "/ref.fa " + far + "/absent"),
                making("c", "PATH=" + far + "/tools:$PATH sort"));

        assertThat(declared.tasks())
                .map(task -> task.requires().paths())
                .containsExactly(List.of(far + "/env"), List.of(far + "/ref.fa"), List.of(far + "/tools/sort"));
    }

    @Test
    void tasksThatPassAnUndeclaredFileBothStay() throws IOException {
        assertThat(declare(
                                task("a", "date > note"),
                                task("b", "cat note").after(List.of("a")),
                                task("c", "date > other"))
                        .staying())
                .containsOnlyKeys("a", "b");
    }
}
