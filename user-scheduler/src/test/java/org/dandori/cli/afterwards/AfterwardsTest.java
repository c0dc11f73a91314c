package org.dandori.cli.afterwards;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("system")
class AfterwardsTest {
    private static Lab lab;
    private static Account user;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        user = lab.admin();
    }

    @AfterAll
    static void stop() throws IOException {
        lab.close();
    }

    private static String run(String... arguments) {
        String job = user.submit(arguments);
        user.run("wait", job).succeeded();
        return job;
    }

    private static JsonNode results(String job) {
        return user.run("results", job, "--json").succeeded().json();
    }

    @ParameterizedTest
    @ValueSource(strings = {"shared", "private"})
    void aReusedTaskKeepsTheMetricsAndTheLogOfTheRunThatMadeIt(String folder) throws IOException {
        lab.write(folder + "/in", "1");
        lab.write(folder + "/t.yaml", """
defaults: {folder: %s}
tasks:
- id: fit-{n}
  each: {n: ['007', '=1+1']}
  run: |
    echo "in job $DANDORI_JOB"; cat in > out-{n}
    echo "{\\"job\\": $DANDORI_JOB, \\"loss\\": -0.50}" > "$DANDORI_METRICS"
  inputs: [in]
  outputs: ["out-{n}"]
- id: always
  run: 'true'
- id: late
  after: [always]
  run: 'cat in > late; echo "{\\"job\\": $DANDORI_JOB}" > "$DANDORI_METRICS"'
  inputs: [in]
  outputs: [late]
""".formatted(folder));
        String first = run(folder + "/t.yaml");
        String second = run(folder + "/t.yaml");
        String third = run(folder + "/t.yaml", "--force");

        JsonNode rows = results(second);
        assertThat(rows.get(0).get("values").toString()).isEqualTo("{\"n\":\"007\"}");
        for (JsonNode row : List.of(rows.get(0), rows.get(3))) {
            assertThat(row.get("reused").asBoolean()).isTrue();
            assertThat(row.at("/metrics/job").asText()).isEqualTo(first);
            assertThat(row.get("seconds").asDouble()).isPositive();
        }
        assertThat(results(third).at("/3/metrics/job").asText()).isEqualTo(third);
        assertThat(user.run("results", second, "--csv").out().lines().toList())
                .startsWith("id,n,state,node,seconds,peakMemory,reused,job,loss")
                .anyMatch(
                        line -> line.startsWith("fit-=1+1,'=1+1,done,") && line.endsWith(",true," + first + ",-0.50"));
        assertThat(user.run("logs", second + "/fit-007").succeeded().out()).isEqualTo("in job " + first + "\n");
        assertThat(user.run("logs", "-f", second + "/fit-007").succeeded().out())
                .isEqualTo("in job " + first + "\n");
        assertThat(lab.read(folder + "/.dandori/.gitignore")).isEqualTo("*\n");

        Account stranger = lab.account("without-a-domain");
        JsonNode origin =
                stranger.run("origin", folder + "/late", "--json").succeeded().json();
        assertThat(List.of("job", "task", "changed").stream()
                        .map(name -> origin.get(name).asText()))
                .containsExactly(third, "late", "false");
        assertThat(origin.get("command").asText()).startsWith("cat in > late");
        lab.write(folder + "/late", "2");
        lab.write(folder + "/in", "2");
        assertThat(stranger.run("origin", folder + "/late").succeeded().out())
                .contains("It has changed since", "in  (changed or deleted since)");
        assertThat(stranger.run("origin", folder + "/in").err()).contains("no record");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shared", "private"})
    void aFileThatCannotBeReusedHasAnOriginToo(String folder) throws IOException {
        Path input = lab.write(folder + ".txt", "text");
        String job = run(
                "--folder",
                folder,
                "--inputs",
                folder + ".txt",
                "--outputs",
                folder + ".copy",
                "--",
                "cat $(echo " + input.getFileName() + ") > " + folder + ".copy; rm " + folder
                        + ".txt; eval \"$EMPTY\"");
        assertThat(user.run("origin", folder + ".copy", "--json")
                        .succeeded()
                        .json()
                        .get("job")
                        .asText())
                .isEqualTo(job);
    }

    @Test
    void badMetricsAreNamedAndFailNothing() {
        Result results =
                user.run("results", run("--", "echo loss=1 > $DANDORI_METRICS")).succeeded();
        assertThat(results.err()).contains("task '1'", "is not JSON");
    }

    @Test
    void theFirstRankReportsForAll() {
        String[] gang = {
            "--ranks",
            "2",
            "--outputs",
            "gang",
            "--",
            "if [ $DANDORI_RANK = 0 ]; then touch gang; else sleep 0.3; fi; echo \"{\\\"rank\\\": $DANDORI_RANK}\" > $DANDORI_METRICS"
        };
        for (int round = 0; round < 2; round++) {
            JsonNode row = results(run(gang)).get(0);
            assertThat(row.get("reused").asBoolean()).isEqualTo(round == 1);
            assertThat(row.get("metrics").toString()).isEqualTo("{\"rank\":0}");
        }
    }

    @Test
    void aNameThatTwoJobsHaveIsNeverGuessedAtToStopOne() {
        String older = user.submit("--name", "twin", "--", "sleep", "600");
        String newer = user.submit("--name", "twin", "--", "sleep", "601");
        Result refused = user.run("cancel", "twin");
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(older + " (", newer + " (");
        assertThat(user.run("jobs").out())
                .contains("sleep 600", "sleep 601", lab.work().toString());
        Result looked = user.run("status", "twin", "--json").succeeded();
        assertThat(looked.json().get("id").asText()).isEqualTo(newer);
        assertThat(looked.err()).contains("the latest");

        user.run("cancel", newer).succeeded();
        user.awaitJob(newer, "cancelled");
        user.run("cancel", "twin/1").succeeded();
        user.awaitJob(older, "cancelled");
        assertThat(user.run("retry", "twin").status()).isEqualTo(2);
        assertThat(user.run("status", "nobody").err()).contains("nobody");
    }

    @Test
    void cleanFreesWhatIsSpareAndKeepsResultsReusable() throws IOException {
        lab.write("mine", "the user's own");
        String[] making = {"--folder", "private", "--outputs", "mine", "--", "head -c 100000 /dev/zero > mine"};
        run(making);
        user.run("run", "--outputs", "half", "--", "echo half > half; false");
        Lab.until(() -> assertThat(user.run("clean", "--dry-run", "--json")
                        .succeeded()
                        .json()
                        .get("bytes")
                        .asLong())
                .isGreaterThan(200_000));
        assertThat(lab.read(".dandori/failed/half")).isEqualTo("half\n");

        user.run("clean").succeeded();
        assertThat(lab.work().resolve(".dandori/failed")).doesNotExist();
        assertThat(user.run("clean", "--json").json().get("bytes").asLong()).isLessThan(100_000);
        assertThat(lab.read(".dandori/replaced/mine")).isEqualTo("the user's own");
        assertThat(results(run(making)).at("/0/reused").asBoolean()).isTrue();
    }
}
