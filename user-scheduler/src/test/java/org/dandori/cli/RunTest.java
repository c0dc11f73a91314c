package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.text.Sizes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user types and sees, on a real private domain. */
class RunTest {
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

    @Test
    void aCommandFeelsLocal() {
        Result result =
                me.run("run", "--", "sh", "-c", "echo out; echo err >&2").succeeded();
        assertThat(result.out()).isEqualTo("out\n");
        assertThat(result.err()).isEqualTo("err\n");
    }

    @Test
    void eachTaskOfASweepIsPrintedWhole() {
        String out = me.run("run", "--", "for i in 1 2 3; do echo {}$i; sleep 0.02; done", ":::", "a", "b", "c")
                .succeeded()
                .out();
        assertThat(out).contains("a1\na2\na3\n", "b1\nb2\nb3\n", "c1\nc2\nc3\n").hasLineCount(9);
    }

    @Test
    void aFailureIsExplainedItsDependentsAreSkippedAndOnlyTheyAreRetried() throws IOException {
        lab.write("pipeline.yaml", """
                tasks:
                  - {id: fine, run: "echo ran >> fine.count"}
                  - {id: broken, run: "test -e mended || { echo no such genome >&2; exit 7; }"}
                  - {id: later, run: "true", after: broken}
                  - {id: shot, run: "test -e mended || kill -9 $$"}
                """);
        Result result = me.run("run", "pipeline.yaml", "--json").exited(1);
        String node = result.json().at("/tasks/1/nodes/0").asText();
        assertThat(result.err())
                .contains("broken failed on " + node + ": exit status 7", "| no such genome", "signal 9");
        JsonNode tasks = result.json().get("tasks");
        assertThat(tasks.findValuesAsText("state")).containsExactly("done", "failed", "skipped", "failed");
        assertThat(tasks.findValuesAsText("exit")).containsExactly("0", "7", "null", "null");
        assertThat(tasks.findValuesAsText("signal")).containsExactly("null", "null", "null", "9");

        String job = result.json().get("id").textValue();
        assertThat(me.run("status", job + "/broken").succeeded().out()).contains("exit status 7", "no such genome");
        assertThat(me.run("why", job + "/later").succeeded().out()).contains("broken");
        lab.write("mended", "");
        assertThat(me.run("retry", job).succeeded().err()).contains("3 tasks");
        assertThat(me.run("wait", job, "--json").succeeded().json().get("tasks").findValuesAsText("attemptCount"))
                .containsExactly("1", "2", "1", "2");
        assertThat(lab.read("fine.count")).isEqualTo("ran\n");
    }

    @Test
    void jsonHasTheNamesAndTypesThatScriptsRelyOn() {
        JsonNode job = me.run("run", "--json", "--policy", "fifo", "--", "echo", "not JSON")
                .succeeded()
                .json();
        assertThat(job.get("id").isTextual()).isTrue();
        assertThat(job.get("state").textValue()).isEqualTo("done");
        assertThat(job.get("policyUsed").textValue()).isEqualTo("fifo");
        JsonNode task = job.at("/tasks/0");
        assertThat(task.get("id").textValue()).isEqualTo("1");
        assertThat(task.get("attemptCount").intValue()).isEqualTo(1);
        assertThat(task.get("reused").isBoolean()).isTrue();
        assertThat(task.get("signal").isNull()).isTrue();

        JsonNode node = me.run("nodes", "--json").succeeded().json().get(0);
        assertThat(node.get("name")).isEqualTo(task.at("/nodes/0"));
        assertThat(node.get("state").textValue()).isEqualTo("up");
        assertThat(node.get("admission").textValue()).isEqualTo("open");
        assertThat(node.get("ownerActive").isBoolean()).isTrue();
        assertThat(node.get("arch").isTextual()).isTrue();
        assertThat(List.of("cpus", "gpus", "memory", "speed", "load"))
                .allMatch(name -> node.get(name).isNumber());
        for (String command : List.of("jobs", "users", "usage", "why", "logs", "domain status")) {
            assertThat(me.run((command + " --json").split(" ", -1))
                            .succeeded()
                            .json()
                            .isContainerNode())
                    .as(command)
                    .isTrue();
        }
    }

    @Test
    void tasksGetTheSubmittersVariablesButNoSecretsUnlessNamed() {
        Account user = me.with("PROJECT", "maize").with("API_TOKEN", "hush").with("SSH_AUTH_SOCK", "/tmp/agent");
        assertThat(user.run("run", "--", "env").succeeded().out())
                .contains("PROJECT=maize", "DANDORI_ATTEMPT=1", "DANDORI_TASK=1", "DANDORI_CPUS=1", "OMP_NUM_THREADS=1")
                .doesNotContain("hush", "SSH_AUTH_SOCK");
        assertThat(user.run("run", "--env", "API_TOKEN", "--", "env")
                        .succeeded()
                        .out())
                .contains("API_TOKEN=hush");
        assertThat(user.run("run", "--", "echo $API_TOKEN").succeeded().out()).isEqualTo("hush\n");
    }

    @Test
    void namesArriveUnchanged() {
        List<String> names = List.of("two words", "it's", "\"q\"", "a:b", "-rf", "é段", "$HOME;`id`", "@file", "{}");
        for (List<String> command : List.of(List.of("printf", "%s\\n", "{}"), List.of("printf '%s\\n' {}"))) {
            List<String> arguments = new ArrayList<>(List.of("run", "--"));
            arguments.addAll(command);
            arguments.add(":::");
            arguments.addAll(names);
            assertThat(me.with("LC_ALL", "C")
                            .run(arguments.toArray(String[]::new))
                            .succeeded()
                            .out()
                            .lines())
                    .containsExactlyInAnyOrderElementsOf(names);
        }
    }

    @Test
    void aTaskThatNoNodeFitsIsRefusedByLineWithBothNumbers() throws IOException {
        lab.write("huge.yaml", "tasks:\n  - run: touch started\n  - {run: 'true', memory: 900T}\n");
        String has =
                Sizes.format(me.run("nodes", "--json").json().at("/0/memory").asLong());
        assertThat(me.run("run", "huge.yaml").exited(2).err()).contains("huge.yaml, line 3", "900T", has);
        assertThat(lab.work().resolve("started")).doesNotExist();

        String job = me.submit("--wait-for-nodes", "--memory", "900T", "--", "true");
        assertThat(me.run("why", job).succeeded().out()).contains("900T");
        me.run("cancel", job).succeeded();
        me.run("wait", job).exited(1);
    }

    @Test
    void jobsFollowOneAnotherAndKeepToTheirLimit() throws IOException {
        String first = me.submit(
                "-j", "1", "--array", "1-4", "--", "mkdir alone && sleep 0.05 && rmdir alone && echo {} >> order");
        me.run("run", "--after", first, "--", "echo last >> order").succeeded();
        assertThat(lab.read("order")).hasLineCount(5).endsWith("last\n");
    }

    @Test
    void aTimeoutFailsTheTaskAfterItsRetries() {
        Result result = me.run("run", "--json", "--timeout", "200ms", "--retries", "1", "--", "sleep", "600")
                .exited(1);
        assertThat(result.json().at("/tasks/0/attemptCount").intValue()).isEqualTo(2);
        assertThat(result.err()).containsIgnoringCase("time");
    }

    @Test
    void aLargeJobIsSummarised() {
        String job = me.submit("--array", "1-100", "--", "test", "{}", "-ne", "77");
        me.run("wait", job).exited(1);
        assertThat(me.run("status", job).succeeded().out())
                .contains("99 done, 1 failed", "77 ")
                .hasLineCount(9);
        assertThat(me.run("status", job, "--all").succeeded().out().lines().count())
                .isGreaterThan(100);
    }

    @Test
    void logsFollowARunningTask() throws Exception {
        String job = me.submit("--", "echo first; until test -e go-on; do sleep 0.05; done; echo second");
        Spawned logs = me.spawn("logs", "-f", job);
        Lab.until(() -> assertThat(logs.out()).isEqualTo("first\n"));
        lab.write("go-on", "");
        assertThat(logs.finish().succeeded().out()).isEqualTo("first\nsecond\n");
    }

    @Test
    void millionsOfLinesGoToFilesAndComeBackWhole() {
        String job = me.submit("--", "seq", "2000000");
        me.run("wait", job).succeeded();
        assertThat(me.run("status", job, "--json").out()).hasSizeLessThan(2000);
        String log = me.run("logs", job).succeeded().out();
        assertThat(log.length()).isEqualTo(14_888_896);
        assertThat(me.run("logs", job, "--tail", "2").succeeded().out()).isEqualTo("1999999\n2000000\n");
    }

    @Test
    void mistakesExitTwoWithoutAStackTrace() {
        for (String typed : List.of(
                "status 99999",
                "cancel 99999",
                "node drain nowhere",
                "run --policy fofi -- true",
                "run -j many -- true",
                "logs /")) {
            Result result = me.run(typed.split(" ", -1)).exited(2);
            assertThat(result.err()).as(typed).startsWith("dandori: ").doesNotContain("Exception", "\tat ");
            assertThat(result.out()).isEmpty();
        }
    }
}
