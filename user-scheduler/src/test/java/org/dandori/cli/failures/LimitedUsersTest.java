package org.dandori.cli.failures;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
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

/** An admin's limits, against real processes. */
@Tag("system")
class LimitedUsersTest {
    @TempDir
    static Path root;

    private static Lab lab;

    @BeforeAll
    static void start() throws IOException {
        lab = new Lab(root);
        lab.startManager();
        lab.startNode("always", "--cpus", "1", "--speed", "1", "--accept", "everyone-as-me");
        lab.startNode("night", "--cpus", "2", "--speed", "4", "--accept", "everyone-as-me");
        lab.awaitNodes("always", "night");
    }

    @AfterAll
    static void stop() throws IOException {
        lab.close();
    }

    @Test
    void aMemoryQuotaBindsWhatATaskTakesAndCountsSharedPagesOnce() {
        Account user = lab.addUser("bo", "--max-memory", "100M");
        Result hog = user.run("run", "--", "perl", "-e", "$x = 'a'; $x x= 600e6; sleep 100");
        assertThat(hog.status()).isEqualTo(1);
        assertThat(hog.err()).contains("bo's quota is 100M of memory, and it used");
        user.run("run", "--", "perl", "-e", "$x = 'a'; $x x= 50e6; fork; fork; sleep 3; wait; wait")
                .succeeded();
    }

    @Test
    void aTaskEndsAtTheDomainsLimitEvenIfItThenExitsWithZero() {
        lab.admin().run("domain", "set", "--max-time", "1s").succeeded();
        Result result = lab.admin().run("run", "--retries", "2", "--", "trap 'exit 0' TERM; sleep 100 & wait");
        lab.admin().run("domain", "set", "--max-time", "none").succeeded();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("it reached the domain's --max-time of 1s");
    }

    @Test
    void aDiskQuotaRefusesItsUserAloneAndForgetsMereCopies() throws IOException {
        Account user = lab.addUser("cy", "--max-disk", "3M");
        for (String name : List.of("a", "b")) {
            lab.write(name, name.repeat(2 << 20));
            user.run("run", "--folder", "private", "--inputs", name, "--", "wc", name)
                    .succeeded();
        }
        Result tasks = user.run("submit", "--array", "1-10000", "--", "true");
        assertThat(tasks.status()).isEqualTo(3);
        assertThat(tasks.err()).contains("cy's quota is 3M of the manager's disk");
        Result output = user.run("run", "--folder", "private", "--outputs", "o", "--", "head -c 4000000 /dev/zero > o");
        assertThat(output.status()).isEqualTo(1);
        assertThat(output.err()).contains("cy's quota is 3M of the manager's disk");
        lab.admin()
                .run("run", "--folder", "private", "--outputs", "o", "--", "head -c 4000000 /dev/zero > o")
                .succeeded();
        assertThat(user.run("users").succeeded().out()).containsPattern("cy .*/3M");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "fifo"})
    void aLongTaskPassesOverAFasterNodeThatClosesFirst(String policy) throws IOException {
        LocalTime now = LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MINUTES);
        Account user = lab.addUser(policy);
        lab.admin()
                .run("node", "set", "night", "--hours", now.minusHours(1) + "-" + now.plusMinutes(30))
                .succeeded();
        Lab.until(() -> assertThat(user.run("nodes", "night").out()).contains("closes in"));
        lab.write("long.yaml", "tasks: [{id: a, run: 'true', work: 10000}]");
        JsonNode job = user.run("run", "--json", "--policy", policy, "long.yaml")
                .succeeded()
                .json();
        assertThat(job.at("/tasks/0/nodes/0").asText()).isEqualTo("always");
    }
}
