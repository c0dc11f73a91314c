package org.dandori.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.internal.text.ShellWords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class LivePoliciesTest {
    private static final Path SAMPLES = Path.of(System.getProperty("dandori.root"), "samples", "policies");
    private static final String THREE = "tasks: [{id: 't{n}', each: {n: [1, 2, 3]}, run: 'echo {n} >> ran'}]";

    private final Lab lab;
    private final Account me;

    LivePoliciesTest(@TempDir Path folder) throws IOException {
        lab = new Lab(folder);
        me = lab.admin();
        lab.write("three.yaml", THREE);
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    private JsonNode run(String... options) {
        return me.run(Stream.concat(Stream.of("run", "three.yaml", "--json"), Stream.of(options))
                        .toArray(String[]::new))
                .succeeded()
                .json();
    }

    @Test
    void ownPoliciesServeByJobAndByUserAndFallBackInTheirOwnWords() throws IOException {
        String java = SAMPLES.resolve("MinMin.java").toString();
        String python = SAMPLES.resolve("longest_first.py") + ":choices=1";
        me.run("policy", "default", python).succeeded();
        assertThat(run().get("policyUsed").asText()).isEqualTo(python);
        assertThat(run("--policy", java).get("policyUsed").asText()).isEqualTo(java);

        lab.write("broken.py", "input()\nraise ValueError('no idea')\n");
        JsonNode job = run("--policy", "broken.py");

        assertThat(job.get("policyUsed").asText()).isEqualTo("fifo");
        org.dandori.cli.Result status = me.run("status", job.get("id").asText());
        assertThat(status.out() + status.err()).contains("ValueError: no idea");
        assertThat(lab.read("ran").lines()).hasSize(9);
    }

    @Test
    void aHangingPolicyHoldsUpOnlyItsJobAndCanBeSwappedAndMended() throws IOException {
        lab.write("mine.py", "import time\ntime.sleep(600)\n");
        String stuck = me.submit("three.yaml", "--policy", "mine.py:answerWithin=1h");

        assertThat(run().get("policyUsed").asText()).isEqualTo("auto");
        assertThat(me.status(stuck).get("state").asText()).isEqualTo("waiting");

        Files.copy(
                SAMPLES.resolve("longest_first.py"),
                lab.work().resolve("mine.py"),
                StandardCopyOption.REPLACE_EXISTING);
        me.run("policy", "set", stuck, "mine.py:answerWithin=1h").succeeded();

        me.awaitJob(stuck, "done");
        assertThat(me.status(stuck).get("policyUsed").asText()).contains("mine.py");
    }

    @Test
    void swappingUnderRunningTasksLosesNothing() throws IOException {
        String job = me.submitTable(THREE.replace("echo", "until [ -e go ]; do sleep 0.05; done; echo")
                .replace("run:", "exclusive: true, run:"));
        me.awaitJob(job, "running");

        for (String policy : List.of("random", "ordered", "fifo", "heft")) {
            me.run("policy", "set", job, policy).succeeded();
            Lab.until(
                    () -> assertThat(me.status(job).get("policyUsed").asText()).isEqualTo(policy));
        }
        lab.write("go", "");

        me.awaitJob(job, "done");
        assertThat(lab.read("ran").lines()).containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void runTimesOutliveTheSchedulerAndAJobCanBeReplayed() throws IOException {
        lab.write("three.yaml", "tasks: [{id: short, run: sleep 0.2}, {id: long, run: sleep 1.5}]");
        String job = run().get("id").asText();
        me.run("stop").succeeded();

        Map<String, Double> planned = new HashMap<>();
        for (JsonNode task : me.run("plan", "three.yaml", "--policy", "heft", "--json")
                .succeeded()
                .json()
                .get("tasks")) {
            planned.put(
                    task.get("id").asText(),
                    task.get("finish").asDouble() - task.get("start").asDouble());
        }
        assertThat(planned.get("long")).isGreaterThan(2 * planned.getOrDefault("short", 0.0));
        JsonNode replay = me.run("simulate", job, "--policy", "heft", "--json")
                .succeeded()
                .json();
        assertThat(replay.at("/policies/0/makespan").asDouble()).isGreaterThan(1);
    }

    @Test
    void theSampleSchedulerTakesThePlaceOfOurs() throws IOException, InterruptedException {
        me.run("nodes").succeeded();
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = List.of(java, "-cp", System.getProperty("java.class.path"), "org.dandori.cli.Main");
        Path dandori = lab.write("dandori", "#!/bin/sh\nexec " + ShellWords.join(command) + " \"$@\"\n");
        assertThat(dandori.toFile().setExecutable(true)).isTrue();
        ProcessBuilder sample = new ProcessBuilder("python3", SAMPLES + "/scheduler.py", "mine", dandori.toString())
                .redirectError(lab.work().resolve("errors").toFile());
        sample.environment().putAll(me.environment());
        Process scheduler = sample.start();
        try {
            Lab.until(() -> assertThat(
                            run("--scheduler", "mine").get("policyUsed").asText())
                    .isEqualTo("least-work-left"));
            assertThat(lab.read("errors")).isEmpty();
        } finally {
            scheduler.destroy();
            scheduler.waitFor();
        }
    }
}
