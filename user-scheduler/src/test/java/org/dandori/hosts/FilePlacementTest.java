package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where tasks, their copies and their files go, among two nodes without the job's folder and one with it. */
@Tag("system")
class FilePlacementTest {
    @TempDir
    static Path root;

    private static Islands islands;
    private static Lab lab;
    private static Account user;
    private static Host a;
    private static Host b;

    @BeforeAll
    static void start() throws IOException {
        islands = new Islands(root);
        lab = islands.lab;
        user = islands.user;
        a = islands.host("a");
        b = islands.host("b");
        islands.join(a, Map.of());
        islands.join(b, Map.of());
        islands.join(islands.host("shared", "--share", lab.work().toString()), Map.of());
        // The same path there proves nothing.
        a.run("mkdir -p " + lab.work() + " && echo impostor > " + lab.work() + "/data.txt");
        lab.write("data.txt", "real\n");
        lab.write("other.txt", "declared\n");
        lab.awaitNodes("a", "b", "shared");
    }

    @AfterAll
    static void stop() throws IOException {
        if (islands != null) {
            islands.close();
        }
    }

    @Test
    void aTaskThatNamesFilesWithoutDeclaringThemStaysByTheFolder() throws IOException {
        Result result = islands.run("""
                - {id: far, run: echo far > far.txt, outputs: [far.txt], requires: {node: b}}
                - {id: "read-{n}", each: {n: {range: 1-4}}, run: "cat data.txt far.txt > copy{n}", outputs: ["copy{n}"], inputs: [other.txt], after: far}
                - {id: stuck, run: cat data.txt, requires: {node: a}}
                """, "--json").exited(1);
        assertThat(IntStream.rangeClosed(1, 4))
                .allSatisfy(n -> assertThat(lab.read("copy" + n)).isEqualTo("real\nfar\n"));
        assertThat(user.run("why", result.json().get("id").asText() + "/stuck").out())
                .contains("is not shared", "names 'data.txt' without declaring it");
    }

    @Test
    void aNodeWithoutTheSubmittersProgramIsPassedOver() throws IOException {
        Path conda = Files.createDirectories(root.resolve("conda"));
        Files.move(islands.writeScript("rev", "echo conda"), conda.resolve("rev"));
        Files.setPosixFilePermissions(
                lab.write("script", "#!/usr/bin/env rev\n"), PosixFilePermissions.fromString("rwx------"));
        b.run("mkdir -p " + conda + " && printf '#!/bin/sh\\necho conda\\n' > " + conda + "/rev && chmod +x " + conda
                + "/rev");
        Result result = user.with("PATH", conda + ":" + System.getenv("PATH"))
                .pipe("""
                - {id: "any-{n}", each: {n: {range: 1-4}}, run: "echo x | rev > rev{n}", outputs: ["rev{n}"]}
                - {id: stuck, run: echo x | rev, requires: {node: a}}
                - {id: "script-{n}", each: {n: {range: 5-8}}, run: "./script > rev{n}", outputs: ["rev{n}"]}
                """, "run", "-", "--json")
                .exited(1);
        assertThat(IntStream.rangeClosed(1, 8))
                .allSatisfy(n -> assertThat(lab.read("rev" + n)).isEqualTo("conda\n"));
        assertThat(user.run("why", result.json().get("id").asText() + "/stuck").out())
                .contains(conda + "/rev is missing");
    }

    @Test
    void theNextTasksInputsArriveWhileTheOneBeforeRuns() throws IOException {
        String digest = islands.writeRandom("next.bin", 2);
        String job = user.submitTable("""
                defaults: {requires: {node: a}}
                tasks:
                - {id: first, run: "until [ -e /tmp/go ]; do sleep 0.1; done", work: 5}
                - {id: second, run: wc -c < next.bin > next.size, inputs: [next.bin], outputs: [next.size], order: 2}
                """);
        user.awaitTask(job, "first", "running");
        Lab.until(() -> assertThat(Islands.caches(a, digest)).isTrue());
        assertThat(user.task(job, "second").get("state").asText()).isEqualTo("waiting");
        a.run("touch /tmp/go");
        user.run("wait", job).succeeded();
    }

    @Test
    void aPolicysReplicasArePlaced() throws IOException {
        String digest = islands.writeRandom("replica.bin", 1);
        lab.write("Spread.java", """
                import java.util.List;
                import org.dandori.policy.*;
                public class Spread implements Policy {
                    public Decision decide(JobView job) {
                        boolean placed = job.file("replica.bin").on().contains("a");
                        return Decision.replace(job.ready().stream().filter(task -> placed)
                                        .map(task -> Claim.start(task.id(), Target.node("b"), 0)).toList())
                                .withReplicas(List.of(new Decision.Replica("replica.bin", List.of("a"))))
                                .withCallAgainIn(0.2);
                    }
                }
                """);
        Result result = islands.run(
                        "- {run: wc replica.bin, inputs: [replica.bin]}", "--policy", "Spread.java", "--json")
                .succeeded();
        assertThat(result.json().get("tasks").get(0).get("nodes").get(0).asText())
                .isEqualTo("b");
        assertThat(Islands.caches(a, digest)).isTrue();
    }

    @Test
    void theFirstCopyToFinishWinsAndTheOtherIsStopped() throws IOException {
        Result result = islands.run("""
                - run: echo $DANDORI_ATTEMPT > winner; [ $DANDORI_ATTEMPT != 1 ] || exec sleep 612
                  outputs: [winner]
                  repeatable: true
                  work: 0.2
                  kind: straggler
                  requires: {node: [a, b]}
                """).succeeded();
        assertThat(lab.read("winner")).as(result.err()).isEqualTo("2\n");
        Lab.until(() -> assertThat(a.run("ps -eo args") + b.run("ps -eo args")).doesNotContain("sleep 612"));
    }

    @Test
    void whatACheckpointedTaskHasWrittenMovesWithIt() throws IOException {
        String job = user.submitTable("""
                - id: t
                  run: |
                    echo $DANDORI_NODE >> route
                    [ $(wc -l < route) -lt 3 ] || exit 0
                    trap 'exit 85' TERM; echo waiting $DANDORI_ATTEMPT; sleep 600 & wait
                  outputs: [route]
                  migrate: checkpoint
                """);
        List<String> route = new ArrayList<>();
        for (int attempt = 1; attempt <= 2; attempt++) {
            String said = "waiting " + attempt;
            Lab.until(() -> assertThat(user.run("logs", job).out()).contains(said));
            route.add(user.task(job, "t").get("nodes").get(0).asText());
            user.run("move", job + "/t", route.get(attempt - 1).equals("shared") ? "a" : "shared")
                    .succeeded();
        }
        user.run("wait", job).succeeded();
        route.add(user.task(job, "t").get("nodes").get(0).asText());
        assertThat(lab.read("route").lines()).containsExactlyElementsOf(route);
    }
}
