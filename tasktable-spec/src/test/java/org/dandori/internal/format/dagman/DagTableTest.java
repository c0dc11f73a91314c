package org.dandori.internal.format.dagman;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.internal.format.Tables.READER;
import static org.dandori.internal.format.Tables.argv;
import static org.dandori.internal.format.Tables.ids;
import static org.dandori.internal.format.Tables.refused;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.Tables;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.table.Command;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DagTableTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(text.startsWith("#!")))
                .isTrue();
        return file;
    }

    private LoadedTable read(String dag) throws IOException {
        write("t.dag", dag);
        return new TableReader(folder, Map.of()).read(Path.of("t.dag"));
    }

    @Test
    void aScriptWithoutItsFirstLineGetsTheShellThatItNeeds() throws Exception {
        assertThat(write("go", "echo {1..3}\n").toFile().setExecutable(true)).isTrue();
        write("a.sub", "executable = go\nqueue\n");
        assertThat(Tables.run(read("JOB A a.sub").table().tasks().get(0), folder, 0))
                .isEqualTo("1 2 3\n");
    }

    @Test
    void nodesBecomeTasks() throws IOException {
        write("d/a.sub", """
                Executable = go
                more = $(word)
                more = $(more) 'b ''c''' ""
                arguments = "$(more) \\
                    $(JOB) $(Process) $Fn(file) $(other:none)"
                environment = "A='1 2'"
                request_memory = 512
                request_cpus = 2
                requirements = (Arch == "X86_64")
                queue file in (x/p.txt, q.txt)
                """);
        LoadedTable loaded = read("""
                parent A child B
                Job A a.sub DIR d
                JOB B gone.sub NOOP
                VARS ALL_NODES word="any"
                VARS A word="own"
                PRIORITY B 5
                RETRY B 2 UNLESS-EXIT 7
                MAXJOBS big 2
                """);
        List<Task> tasks = loaded.table().tasks();
        assertThat(ids(tasks)).containsExactly("A.0", "A.1", "B");
        assertThat(tasks.get(1).run()).isEqualTo(argv("./go", "own", "b 'c'", "\"", "A", "1", "q", "none"));
        assertThat(tasks.get(1))
                .extracting(Task::dir, Task::memory, Task::cpus, Task::env)
                .containsExactly("d", 512L << 20, 2, Map.of("A", "1 2"));
        assertThat(tasks.get(2))
                .extracting(Task::after, Task::order, Task::retries)
                .containsExactly(List.of("A.0", "A.1"), -5.0, 2);
        assertThat(loaded.warnings())
                .containsExactlyInAnyOrder(
                        "t.dag, line 7: 'UNLESS-EXIT 7' is not honoured: every failure is retried",
                        "t.dag, line 8: MAXJOBS is not honoured",
                        "d/a.sub, line 9: 'requirements' is not honoured");
    }

    @Test
    void splicesJoinAtTheirEnds() throws IOException {
        write("in/part.dag", "JOB X x NOOP\nJOB Y x NOOP\nPARENT X CHILD Y");
        write("end.dag", "JOB Z x DONE");
        List<Task> tasks =
                read("JOB A x NOOP\nSPLICE S part.dag DIR in\nINCLUDE end.dag\nPARENT A CHILD S\nPARENT S CHILD Z")
                        .table()
                        .tasks();
        assertThat(ids(tasks)).containsExactly("A", "S+X", "S+Y", "Z");
        assertThat(tasks).flatExtracting(Task::after).containsExactly("A", "S+X", "S+Y");
        assertThat(tasks.get(1).dir()).isEqualTo("in");
    }

    @Test
    void thePostScriptDecides() throws IOException, InterruptedException {
        write("say", "#!/bin/sh\nstatus=$1; shift; echo \"$@\"; exit $status");
        String job = "JOB A {\nexecutable = say\narguments = 3 job $(RETRY)\n}\n";
        Task judged = read(job + "SCRIPT PRE A say 0 pre $JOB\nSCRIPT POST A say 0 post $RETURN")
                .table()
                .tasks()
                .get(0);
        assertThat(Tables.run(judged, folder, 0)).isEqualTo("pre A\njob 0\npost 3\n");
        assertThat(Tables.run(
                        read(job + "SCRIPT PRE A say 4 pre").table().tasks().get(0), folder, 4))
                .isEqualTo("pre\n");
        assertThat(Tables.run(
                        read(job + "SCRIPT PRE A say 4 pre\nPRE_SKIP A 4")
                                .table()
                                .tasks()
                                .get(0),
                        folder,
                        0))
                .isEqualTo("pre\n");
    }

    @Test
    void transferredFilesMeetInASandbox() throws IOException, InterruptedException {
        write("run/data/in put", "text");
        write("go", "#!/bin/sh\ncp 'in put' result; mkdir -p plots; echo p > plots/p; echo s > spare; echo said");
        String common = """
                JOB A {
                executable = go
                initialdir = run
                output = log
                transfer_input_files = data/in put
                transfer_output_remaps = "result = out/$(JOB).txt"
                """;
        Task named = read(common + "transfer_output_files = result, plots\n}")
                .table()
                .tasks()
                .get(0);
        assertThat(named.inputs()).containsExactly("run/data/in put", "go");
        assertThat(named.outputs()).containsExactly("run/out/A.txt", "run/plots", "run/log");
        Tables.run(named, folder, 0);
        assertThat(folder.resolve("run/out/A.txt")).hasContent("text");
        assertThat(folder.resolve("run/plots/p")).hasContent("p");
        assertThat(folder.resolve("run/log")).hasContent("said");
        assertThat(folder.resolve("run/spare")).doesNotExist();

        Tables.run(read(common + "}").table().tasks().get(0), folder, 0);
        assertThat(folder.resolve("run/spare")).hasContent("s");
        assertThat(folder.resolve("run/in put")).doesNotExist();
        Tables.run(
                read(common + "transfer_output_files = never\n}")
                        .table()
                        .tasks()
                        .get(0),
                folder,
                1);
    }

    private Task only(String description) throws IOException {
        return read("JOB A {\n" + description + "\n}").table().tasks().get(0);
    }

    @Test
    void aJobThatAsksForTransferLeavesTheFolderAlone() throws IOException, InterruptedException {
        for (String name : List.of("kept", "edited", "renamed", "deleted", "notes", "d/flat", "whole/in")) {
            write(name, name + "\n");
        }
        write("job.sh", """
                ls | xargs; echo more >> edited; mv renamed 'new name'; rm -f deleted notes
                mkdir spare; echo > spare/x; echo > .hidden; touch -t 199001010000 ancient; echo oops >&2; exit 3""");
        Task task = only("""
                executable = job.sh
                error = logs/err
                transfer_input_files = kept, edited, renamed, deleted, d/, %s/whole""".formatted(folder));
        assertThat(task.folder()).isEqualTo(FolderUse.ANY);
        assertThat(task.inputs()).containsExactly("kept", "edited", "renamed", "deleted", "d", "whole", "job.sh");
        assertThat(Tables.run(task, folder, 3)).isEqualTo("deleted edited flat job.sh kept renamed whole\n");
        assertThat(folder.toFile().list())
                .containsExactlyInAnyOrder(
                        "t.dag",
                        "job.sh",
                        "kept",
                        "edited",
                        "renamed",
                        "deleted",
                        "notes",
                        "d",
                        "whole",
                        "new name",
                        ".hidden",
                        "ancient",
                        "logs");
        assertThat(folder.resolve("edited")).hasContent("edited\nmore");
        assertThat(folder.resolve("logs/err")).hasContent("oops");
        assertThat(folder.resolve("job.sh").toFile().canExecute()).isFalse();
    }

    @Test
    void whatIsAskedDecidesWhereAJobRuns() throws IOException, InterruptedException {
        write("where", "test -e t.dag && echo folder || echo scratch");
        write("here", "#!/bin/sh\ntest -e t.dag && echo folder || echo scratch");
        Map<String, String> places = Map.of(
                "executable = where", "folder",
                "executable = where\nshould_transfer_files = IF_NEEDED", "folder",
                "executable = here\nshould_transfer_files = NO\ntransfer_input_files = gone", "folder",
                "executable = here\nshould_transfer_files = YES\nuniverse = local", "folder",
                "executable = where\nshould_transfer_files = yes", "scratch",
                "executable = where\nwhen_to_transfer_output = ON_EXIT", "scratch",
                "executable = here\ntransfer_executable = false\ntransfer_output_files = \"\"", "scratch");
        for (Map.Entry<String, String> place : places.entrySet()) {
            assertThat(Tables.run(only(place.getKey()), folder, 0))
                    .as(place.getKey())
                    .isEqualTo(place.getValue() + "\n");
        }
    }

    @Test
    void relativePathsMayBePreserved() throws IOException, InterruptedException {
        write("a/x", "1");
        write("b/x", "2");
        write("go", "mkdir out; cat a/x b/x > out/sum");
        Task task = only("""
                executable = go
                preserve_relative_paths = true
                transfer_input_files = a/x, b/x
                transfer_output_files = out/sum""");
        Tables.run(task, folder, 0);
        assertThat(task.outputs()).containsExactly("out/sum");
        assertThat(folder.resolve("out/sum")).hasContent("12");
    }

    @Test
    void jobsThatFillOneFolderDoNotDeclareIt() throws IOException {
        assertThat(read("JOB A {\nexecutable = go\ntransfer_output_files = results\nqueue 2\n}")
                        .table()
                        .tasks())
                .hasSize(2)
                .allMatch(task -> task.outputs().isEmpty());
    }

    @Test
    void clustersDifferAcrossSubDagsAndRetries() throws IOException, InterruptedException {
        write("echo.sub", "executable = /bin/echo\narguments = $(Cluster)\nqueue");
        write("inner.dag", "JOB I echo.sub\nJOB J echo.sub\nRETRY J 1");
        List<String> clusters = new ArrayList<>();
        String dag = "JOB A echo.sub\nRETRY A 3\nSUBDAG EXTERNAL S inner.dag\nSUBDAG EXTERNAL T inner.dag\nRETRY T 1";
        for (Task outer : read(dag).table().tasks()) {
            for (Task task : outer.id().equals("A") ? List.of(outer) : spawnedBy(outer)) {
                for (int attempt = 1; attempt <= (outer.id().equals("S") && task.retries() == 0 ? 1 : 2); attempt++) {
                    String text = "DANDORI_ATTEMPT=" + attempt + "; " + CommandText.of(task.run());
                    clusters.add(Tables.run(
                                    task.toBuilder()
                                            .run(new Command.Shell(text))
                                            .build(),
                                    folder,
                                    0)
                            .strip());
                }
            }
        }
        assertThat(clusters).containsExactly("1", "101", "102", "202", "10202", "103", "10103", "203", "10203");
    }

    @Test
    void getenvPassesWhatItNamesAlsoToASubDag() throws IOException {
        write("in/a.sub", "executable = go\ngetenv = lab_token, AWS_*, !AWS_PASS\nenvironment = AWS_KEY=own\nqueue");
        write("in/inner.dag", "JOB I a.sub");
        write("t.dag", "JOB A a.sub DIR in\nSUBDAG EXTERNAL S inner.dag DIR in");
        Map<String, String> environment = Map.of("LAB_TOKEN", "t", "AWS_KEY", "k", "AWS_PASS", "p", "OTHER_TOKEN", "o");
        assertThat(new TableReader(folder, environment)
                        .read(Path.of("t.dag"))
                        .table()
                        .tasks())
                .extracting(Task::env)
                .containsExactly(Map.of("LAB_TOKEN", "t", "AWS_KEY", "own"), Map.of("LAB_TOKEN", "t", "AWS_KEY", "k"));
    }

    /** What the task would hand to {@code dandori spawn}, read as that would read it. */
    private List<Task> spawnedBy(Task task) throws IOException, InterruptedException {
        String command = ((Command.Shell) task.run()).text();
        assertThat(command).endsWith("| dandori spawn --wait -");
        Command printing =
                new Command.Shell(command.replaceAll("\\|.*", "; printf '\\\\0%s' \"\\$DANDORI_DAG_CLUSTERS\""));
        String[] printed =
                Tables.run(task.toBuilder().run(printing).build(), folder, 0).split("\0", -1);
        return new TableReader(folder, Map.of("DANDORI_DAG_CLUSTERS", printed[1]))
                .read(new ByteArrayInputStream(printed[0].getBytes(StandardCharsets.UTF_8)))
                .table()
                .tasks();
    }

    @Test
    void rowsThatAParentWritesAreReadLater() throws IOException, InterruptedException {
        write("b.sub", "executable = go\narguments = $(x) $(y) $(v) $(Cluster)\nqueue x,y from rows");
        Task later = read("JOB A x NOOP\nJOB B b.sub\nVARS B v=\"it's\"\nPARENT A CHILD B")
                .table()
                .tasks()
                .get(1);
        write("rows", "1, 2\n");
        assertThat(spawnedBy(later)).extracting(Task::run).containsExactly(argv("./go", "1", "2", "it's", "2"));
    }

    @Test
    void faultsNameTheLine() {
        refused("t.dag", "JOB A x NOOP\nPARNET A CHILD A", "line 2", "did you mean 'PARENT'");
        refused("t.dag", "JOB first x NOOP\nRETRY frist 1", "line 2", "did you mean 'first'");
        refused("t.dag", "JOB A x NOOP\nJOB B x NOOP\nPARENT A CHILD B\nPARENT B CHILD A", "A -> B -> A");
        refused("t.dag", "JOB A x NOOP\nJOB A x", "line 2", "repeated");
        refused("t.dag", "\nJOB A a.sub", "line 2", "no file 'a.sub'");
        refused("t.dag", "SERVICE A a.sub", "line 1", "cannot be honoured");
        for (String line : List.of(
                "universe = docker",
                "container_image = x",
                "if true",
                "queue x from ls |",
                "arguments = $$(Arch)",
                "arguments = $RANDOM_INTEGER(1,2)",
                "transfer_input_files = osdf:///x")) {
            refused("t.dag", "JOB A {\nexecutable = x\n" + line + "\n}", "line 3", "cannot be honoured");
        }
        refused("t.dag", "JOB A {\nexecutable = x\nqueue 999999999\n}", "line 3", "too many tasks");
        refused("t.dag", "JOB A {\nexecutable = $(a)\na = $(b)\nb = $(a)\n}", "too deeply");
        assertThatThrownBy(() -> read("SPLICE S t.dag")).hasMessageContaining("too deeply");
    }

    @Test
    void publishedWorkflowsAreRead() {
        Path data = Path.of(System.getProperty("dandori.root"), "..", "shared", "data", "dagman");
        assumeTrue(Files.isDirectory(data), "no published DAGs in " + data);
        Map.of(
                        "chtc-intro/my-first", 2,
                        "gw-statistics/workflow", 13,
                        "osg-retry/retry", 1,
                        "osg-splice/spliced", 12,
                        "osg-vars/diamond", 8,
                        "sin-cos/composetask", 4)
                .forEach((name, count) -> assertThat(
                                READER.read(data.resolve(name + ".dag")).table().tasks())
                        .as(name)
                        .hasSize(count));
    }
}
