package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Transport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which folder a task starts in, where the faster and larger of two nodes has another folder at the job's path. */
@Tag("system")
class StartingFolderTest {
    @TempDir
    static Path root;

    private static Islands islands;
    private static Lab lab;
    private static Account user;
    private static Host fast;

    @BeforeAll
    static void start() throws IOException {
        islands = new Islands(root);
        lab = islands.lab;
        user = islands.user;
        fast = islands.host("fast");
        islands.join(fast, Map.of());
        islands.join(islands.host("near", "--share", lab.work().toString()), Map.of());
        fast.run("mkdir -p " + lab.work() + " && echo impostor > " + lab.work() + "/data.txt");
        lab.write("data.txt", "real\n");
        lab.awaitNodes("fast", "near");
        user.run("node", "set", "fast", "--speed", "10", "--group", "far").succeeded();
    }

    @AfterAll
    static void stop() throws IOException {
        if (islands != null) {
            islands.close();
        }
    }

    @Test
    void aSingleCommandStaysByTheFolder() {
        Result listed =
                user.run("run", "--", "ls; echo attempt $DANDORI_ATTEMPT").succeeded();
        assertThat(listed.out().lines()).contains("data.txt", "attempt 1");
        assertThat(listed.err()).doesNotContain("empty folder");
        user.run("run", "--", "mkdir", "results").succeeded();
        assertThat(lab.work().resolve("results")).isDirectory();
        assertThat(user.run("run", "-n", "--", "ls").out()).contains("by the folder, if a node sees it");
    }

    @Test
    void soDoesALineOfTheShell() {
        user.pipe("mkdir line{} ::: 1 2 3\nmkdir line4 &\nwait\n", "shell").succeeded();
        assertThat(lab.work().toFile().list()).contains("line1", "line2", "line3", "line4");
    }

    @Test
    void aCommandThatMustOrMayLeaveSaysThatItsFolderIsEmpty() {
        for (String option : new String[] {"--requires=node=fast", "--requires=group=far"}) {
            Result result =
                    user.run("run", option, "--", "ls; echo $DANDORI_NODE").succeeded();
            assertThat(result.out()).as(option).isEqualTo("fast\n");
            assertThat(result.err()).as(option).containsOnlyOnce("starts in an empty folder on fast");
        }
        assertThat(user.run("run", "--folder=any", "--", "true").err()).contains("in an empty folder on fast");
        assertThat(user.run("run", "--", "echo", ":::", "1", "2", "3").err())
                .containsOnlyOnce("3 tasks declare no inputs, so they start in an empty folder on fast");
    }

    @Test
    void theTableChooses() throws IOException {
        Result result = islands.run("""
                - {id: shared, folder: shared, run: "n=data; cat $n.txt > shared.out", outputs: [shared.out]}
                - {id: private, folder: private, run: "ls > private.out", outputs: [private.out], requires: {node: near}}
                - {id: bare, folder: private, run: "rm -f data.txt", requires: {node: near}}
                - {id: any, folder: any, run: "grep -q real data.txt", requires: {node: fast}}
                - {id: parent, folder: shared, run: "dandori spawn --wait --folder shared -- mkdir spawned"}
                - {id: stuck, folder: shared, run: ls, requires: {node: fast}}
                """, "--json").exited(1);
        assertThat(result.json().get("tasks").findValuesAsText("state"))
                .containsExactly("done", "done", "done", "done", "done", "failed", "done");
        assertThat(lab.read("shared.out")).isEqualTo("real\n");
        assertThat(lab.read("private.out")).isEqualTo("private.out\n");
        assertThat(lab.read("data.txt")).isEqualTo("real\n");
        assertThat(lab.work().resolve("spawned")).isDirectory();
        assertThat(user.run("why", result.json().get("id").asText() + "/stuck").out())
                .contains("is not shared", "folder: shared");
    }

    @Test
    void aDagsNewFilesComeBackFromANodeWithoutTheFolder() throws IOException {
        lab.write("dag/in/seed", "seed\n");
        lab.write("dag/a.sh", "cat seed > \"it's new\"; echo $DANDORI_NODE; rm -f seed");
        lab.write("dag/b.sh", "cat \"it's new\" a.out > sum; echo try $1 >&2; [ $1 = 1 ]");
        lab.write("dag/w.dag", """
                JOB A {
                executable = a.sh
                transfer_input_files = in/seed
                output = logs/a.out
                }
                JOB B {
                executable = b.sh
                arguments = $(RETRY)
                transfer_input_files = it's new, logs/a.out
                transfer_output_files = sum
                error = b.err
                }
                JOB C {
                executable = /bin/sh
                arguments = "-c 'cat sum; echo broken >&2; exit 3'"
                transfer_input_files = sum
                transfer_output_files = never
                output = c.out
                error = c.err
                }
                RETRY B 1
                PARENT A CHILD B
                PARENT B CHILD C
                """);
        user.run("node", "pause", "near").succeeded();
        Result result;
        try {
            result = user.run("run", "dag/w.dag").exited(1);
        } finally {
            user.run("node", "resume", "near").succeeded();
        }
        assertThat(Stream.of("it's new", "logs/a.out", "sum", "b.err", "c.out", "c.err", "in/seed"))
                .as(result.err())
                .extracting(name -> lab.read("dag/" + name))
                .containsExactly("seed\n", "fast\n", "seed\nfast\n", "try 1\n", "seed\nfast\n", "broken\n", "seed\n");
        assertThat(result.err()).doesNotContain("not declared");
    }

    @Test
    void aFileThatADagNodeRewritesInPlaceIsNotReplacedByItsParentsLateOne() throws IOException {
        lab.write("late/w.dag", """
                JOB A {
                executable = /bin/sh
                arguments = "-c 'echo early $DANDORI_NODE > x'"
                transfer_output_files = x
                }
                JOB B {
                executable = /bin/sh
                arguments = "-c 'echo late $DANDORI_NODE > x'"
                should_transfer_files = YES
                transfer_input_files = w.dag
                }
                PARENT A CHILD B
                """);
        JsonNode table = user.run("check", "--json", "late/w.dag").succeeded().json();
        table.withObject("/tasks/0/requires").put("node", "fast");
        table.withObject("/tasks/1/requires").put("node", "near");
        lab.write("late/w.json", table.toString());
        // With no scheduler, nothing comes home until the job has ended.
        String job = user.submit("--scheduler", "", "late/w.json");
        user.awaitJob(job, "done");
        user.run("wait", job).succeeded();
        assertThat(lab.read("late/x")).isEqualTo("late near\n");
    }

    @Test
    void aJobFromHttpRunsOnlyWhereItsFolderIs() throws IOException {
        JsonNode answer = submitOverHttp(lab.work().toString(), """
                {"id": "a", "run": "cat data.txt > http.out", "inputs": ["data.txt"], "outputs": ["http.out"]},
                {"id": "b", "run": "cat <(cat data.txt) > http.more"}""");
        user.awaitJob(answer.get("job").asText(), "done");
        assertThat(lab.read("http.out") + lab.read("http.more")).isEqualTo("real\nreal\n");
        assertThat(fast.run("ls -A " + lab.work())).isEqualToIgnoringWhitespace("data.txt");

        Path missing = root.resolve("missing");
        String task = "{\"id\": \"a\", \"run\": \"echo > out/x\", \"outputs\": [\"out/x\"]}";
        user.awaitJob(submitOverHttp(missing.toString(), task).get("job").asText(), "failed");
        assertThat(fast.run("test -e " + missing + " || echo absent")).contains("absent");
    }

    @Test
    void aFolderThatOnlyANodeHasIsTakenFromThere() throws IOException {
        Path there = root.resolve("there");
        fast.run("mkdir -p " + there);
        JsonNode answer = submitOverHttp(there.toString(), "{\"id\": \"a\", \"run\": \"echo made > x\"}");
        assertThat(answer.get("notes").toString()).contains("as fast sees it");
        user.awaitJob(answer.get("job").asText(), "done");
        assertThat(fast.run("cat " + there + "/x")).contains("made");
    }

    private static JsonNode submitOverHttp(String folder, String tasks) throws IOException {
        String body =
                "{\"key\": \"%s\", \"spec\": {\"folder\": \"%s\"}, \"tasks\": [%s]}".formatted(folder, folder, tasks);
        byte[] request =
                "POST /api/v1/submit HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
                        .formatted(user.run("token").succeeded().line(), body.length(), body)
                        .getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        try (Transport transport =
                Dialer.dial(user.home().domain().orElseThrow().from(user.home()).endpoint())) {
            transport.write(request, 0, request.length);
            byte[] buffer = new byte[8192];
            for (int count = 0; count >= 0; count = transport.read(buffer, 0, buffer.length)) {
                response.write(buffer, 0, count);
            }
        }
        String[] parts = response.toString(StandardCharsets.UTF_8).split("\r\n\r\n", 2);
        assertThat(parts[0]).as(parts[1]).contains(" 200 ");
        return new ObjectMapper().readTree(parts[1]);
    }
}
