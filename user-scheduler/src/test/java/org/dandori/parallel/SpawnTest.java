package org.dandori.parallel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tasks that add tasks, on one node with one CPU: so every test also shows that a waiting parent lends it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("system")
class SpawnTest {
    private Lab lab;
    private Account user;
    private Spawned manager;

    @BeforeAll
    void open(@TempDir Path folder) throws IOException {
        lab = new Lab(folder);
        user = lab.admin();
        manager = lab.startManager();
        lab.startNode("only", "--cpus", "1", "--memory", "2G", "--speed", "1");
        lab.awaitNodes("only");
    }

    @AfterAll
    void close() throws IOException {
        lab.close();
    }

    /** A job whose one task, p, runs the script in a folder of its own. */
    private String submit(String folder, String fields, String script) throws IOException {
        lab.write(folder + "/parent.sh", script);
        lab.write(folder + "/t.yaml", "tasks: [{id: p, run: sh -e parent.sh, " + fields + "}]");
        return user.submit(folder + "/t.yaml");
    }

    private Result finish(String job, int status) {
        user.run("wait", job).exited(status);
        return user.run("logs", job + "/p").succeeded();
    }

    private List<String> tasks(String job) {
        List<String> all = new ArrayList<>();
        user.status(job)
                .get("tasks")
                .forEach(task -> all.add(
                        task.get("id").asText() + " " + task.get("state").asText() + " " + task.get("attemptCount")));
        return all;
    }

    @Test
    void childrenAreNumberedOrderedAndCollected() throws IOException {
        lab.write(
                "plain/sub/t.yaml",
                "tasks: [{id: b, run: cat a.txt > b.txt, inputs: [a.txt], outputs: [b.txt]}, {id: a, run: echo made > a.txt, outputs: [a.txt]}]");
        String job = submit("plain", "", """
                dandori spawn sub/t.yaml
                dandori spawn --collect --after p.b -- 'echo {} $(cat sub/b.txt)' ::: x 'y  z'
                """);

        assertThat(finish(job, 0).out()).isEqualTo("p.b\np.a\nx made\ny  z made\n");
        assertThat(tasks(job)).containsExactly("p done 1", "p.b done 1", "p.a done 1", "p.3 done 1", "p.4 done 1");
    }

    @Test
    void aRetriedParentGetsItsChildrenBackAndOnlyTheFailedRunAgain() throws IOException {
        String job = submit("retry", "retries: 1", """
                dandori spawn -- 'if [ {} = bad ] && mkdir once; then echo out of cheese >&2; exit 7; fi' ::: good bad
                dandori spawn --wait
                """);

        finish(job, 0);
        assertThat(tasks(job)).containsExactly("p done 2", "p.1 done 1", "p.2 done 2");
        assertThat(user.run("logs", job + "/p", "--attempt", "1").err())
                .contains(
                        "Task " + job + "/p.2 failed: exit status 7",
                        "| out of cheese",
                        "1 added task did not succeed: p.2");
    }

    @Test
    void aTypedCommandShowsItsOwnOutputAndItsChildrensFailures() {
        Result result = user.run(
                        "run",
                        "--",
                        "dandori spawn --collect -- echo ::: 1 2; dandori spawn -- 'echo stray; echo no cheese >&2; false'")
                .exited(1);

        assertThat(result.out()).isEqualTo("1\n2\n1.3\n");
        assertThat(result.err()).contains("| no cheese");
    }

    @Test
    void spawnOutsideATaskSaysSo() {
        assertThat(user.run("spawn", "--", "true").exited(2).err()).contains("only a running task");
    }

    @Test
    void aTasksCredentialReachesItsOwnJobOnlyAndEndsWithIt() throws IOException {
        String other = user.submit("--", "true");
        user.run("wait", other).succeeded();
        String job = submit(
                "own",
                "",
                "echo $DANDORI_SOCKET $DANDORI_TASK_TOKEN > t; mv t token; until [ -e go ]; do sleep 0.05; done");
        Lab.until(() -> assertThat(lab.read("own/token")).isNotEmpty());
        String[] words = lab.read("own/token").strip().split(" ", -1);
        Account task = lab.account("inside").with("DANDORI_SOCKET", words[0]).with("DANDORI_TASK_TOKEN", words[1]);
        Endpoint socket = Endpoint.unix(Path.of(words[0]));

        assertThat(task.status(job).get("state").asText()).isEqualTo("running");
        assertThat(task.run("status", other).err()).contains("no job");
        assertThat(task.run("cancel", job).status()).isNotZero();
        assertThat(task.run("node", "invite").status()).isNotZero();
        assertThat(task.pipe("policy: fifo\ntasks: [{run: 'true'}]", "spawn", "-")
                        .exited(2)
                        .err())
                .contains("policy");
        try (Client client = Client.connect(Credential.of(socket, words[1]))) {
            assertThatThrownBy(() -> client.call(new FileRequest.Lacking(other, "", List.of())))
                    .hasMessageContaining("not yours");
            FileEntry foreign = new FileEntry("x", Digests.of("x"), 1, 0644, List.of());
            assertThatThrownBy(() -> client.call(new FileRequest.GetContents(job, List.of(foreign))))
                    .hasMessageContaining("own job only");
        }
        String usersToken = user.home().domain().orElseThrow().from(user.home()).token();
        assertThatThrownBy(
                        () -> Client.connect(Credential.of(socket, usersToken)).close())
                .hasMessageContaining("for running tasks");

        lab.write("own/go", "");
        finish(job, 0);
        assertThat(task.run("spawn", "--", "true").exited(3).err()).contains("has ended");
    }

    @Test
    void aRetryNeverSeesALaterIterationsOutputsOrMissesDeletedOnes() throws IOException {
        String job = submit("again", "retries: 1", """
                for i in 1 2; do
                    echo $i > in
                    dandori spawn --wait --inputs in --outputs out -- cp in out
                    cat out
                done
                dandori spawn --wait --outputs used -- 'echo 3 > used'
                cat used; rm used
                [ $DANDORI_ATTEMPT = 2 ]
                """);

        assertThat(finish(job, 0).out()).isEqualTo("1\n2\n3\n");
        assertThat(tasks(job)).hasSize(4);
    }

    @Test
    void aChildThatCannotFitBesideItsParentFailsWithTheNumbers() throws IOException {
        String job = submit("fit", "memory: 1536M", "dandori spawn --wait --memory 1G -- true");

        assertThat(finish(job, 1).err()).contains("cannot fit beside its waiting parents", "1G", "512M");
    }

    @Test
    void waitingAndSpawningRideOutAManagersDeath() throws Exception {
        String job = submit("restart", "", """
                dandori spawn --wait -- 'touch first; until [ -e go ]; do sleep 0.05; done'
                touch second; until [ -e on ]; do sleep 0.05; done
                dandori spawn --collect -- echo after
                """);
        Lab.until(() -> assertThat(lab.work().resolve("restart/first")).exists());
        manager.kill();
        lab.write("restart/go", "");
        manager = lab.startManager();
        Lab.until(() -> assertThat(lab.work().resolve("restart/second")).exists());
        manager.kill();
        lab.write("restart/on", "");
        manager = lab.startManager();

        assertThat(finish(job, 0).out()).isEqualTo("after\n");
        assertThat(tasks(job)).containsExactly("p done 1", "p.1 done 1", "p.2 done 1");
    }

    @Test
    void aDagReadsItsSubDagsAndLateQueuesWhenTheirTurnComes() throws IOException {
        lab.write(
                "dag/main.dag",
                "JOB plan plan.sub\nSUBDAG EXTERNAL inner inner.dag DIR sub\nJOB each each.sub\nPARENT plan CHILD inner\nPARENT inner CHILD each\n");
        lab.write("dag/plan.sub", "executable = /bin/sh\narguments = plan.sh\nqueue\n");
        lab.write("dag/plan.sh", "echo 'JOB list list.sub' > sub/inner.dag");
        lab.write("dag/sub/list.sub", "executable = /bin/sh\narguments = list.sh\nqueue\n");
        lab.write("dag/sub/list.sh", "printf 'a\\nb\\n' > ../names.txt");
        lab.write(
                "dag/each.sub",
                "executable = /bin/echo\narguments = hello $(name)\noutput = $(name).out\nqueue name from names.txt\n");

        user.run("run", "dag/main.dag").succeeded();
        assertThat(lab.read("dag/a.out") + lab.read("dag/b.out")).isEqualTo("hello a\nhello b\n");

        lab.write("dag/sub/list.sh", "exit 4");
        assertThat(user.run("run", "dag/main.dag", "--force").exited(1).err())
                .contains("inner.list", "exit status 4", "skipped");
    }
}
