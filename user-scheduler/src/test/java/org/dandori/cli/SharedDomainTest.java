package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several users, each with a scheduler process of their own, on a node of four CPUs. */
@Tag("system")
class SharedDomainTest {
    static Lab lab;
    static Account admin;

    @BeforeAll
    static void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        admin = lab.admin();
        lab.startManager();
        lab.startNode("shared", "--cpus", "4", "--speed", "1", "--accept", "everyone-as-me");
        lab.awaitNodes("shared");
    }

    @AfterAll
    static void close() throws IOException {
        lab.close();
    }

    @AfterEach
    void cancelEverything() {
        for (String job :
                admin.run("jobs", "--everyone", "--json").succeeded().json().findValuesAsText("id")) {
            admin.run("cancel", job).succeeded();
            admin.run("wait", job);
        }
    }

    @Test
    void aHigherPriorityTakesOneCpuOfAFullDomainAndGivesItBack() {
        Account low = lab.addUser("low");
        Account high = lab.addUser("high", "--priority", "5");
        String filler = low.submit("--array", "1-4", "--", "while :; do :; done # {}");
        Lab.until(() ->
                assertThat(low.status(filler).at("/counts/running").asInt()).isEqualTo(4));
        String urgent = high.submit("--", "sleep", "600");
        high.awaitTask(urgent, "1", "running");
        assertThat(low.status(filler).at("/counts/running").asInt()).isEqualTo(3);
        high.run("cancel", urgent).succeeded();
        Lab.until(() ->
                assertThat(low.status(filler).at("/counts/running").asInt()).isEqualTo(4));
        assertThat(low.status(filler).findValuesAsText("attemptCount")).containsOnly("1");
    }

    @Test
    void equalUsersGetEqualSharesWhateverTheirPolicies() {
        Account ana = lab.addUser("ana");
        Account ben = lab.addUser("ben");
        String quick = ana.submit("--policy", "fifo", "--array", "1-3000", "--", "sleep", "0.1");
        String slow = ben.submit("--policy", "ordered", "--array", "1-3000", "--", "sleep", "0.3");
        Lab.until(() ->
                assertThat(ben.status(slow + "/1").at("/counts/done").asInt()).isGreaterThan(70));
        Map<String, Double> seconds = new HashMap<>();
        admin.run("usage", "--json")
                .succeeded()
                .json()
                .forEach(user -> seconds.put(
                        user.get("user").asText(), user.get("weightedSeconds").asDouble()));
        assertThat(seconds.get("ana") / (seconds.get("ana") + seconds.get("ben")))
                .isBetween(0.45, 0.55);
        assertThat(ana.status(quick + "/1").get("state").asText()).isEqualTo("running");
    }

    @Test
    void aQuotaHoldsAgainstAPolicyThatClaimsEverythingAndWhyNamesIt() throws IOException {
        Account greedy = lab.addUser("greedy", "--max-cpus", "2");
        String task =
                "echo + >> overlap; until test -e counted; do sleep 0.05; done; sleep 0.05; echo - >> overlap # {}";
        String first = greedy.submit("--policy", "fifo", "--array", "1-15", "--", task);
        String second = greedy.submit("--array", "1-15", "--", task);
        Lab.until(() -> assertThat(lab.read("overlap")).hasLineCount(2));
        assertThat(greedy.run("why", first).succeeded().out()).containsPattern("(?i)quota|limit");
        lab.write("counted", "");
        greedy.run("wait", first, second).succeeded();
        int running = 0;
        int most = 0;
        for (String event : lab.read("overlap").lines().toList()) {
            running += event.equals("+") ? 1 : -1;
            most = Math.max(most, running);
        }
        assertThat(most).isEqualTo(2);
    }

    @Test
    void usersSeeOnlyTheirOwnJobsAdministerNothingAndCanBeRemoved() {
        Account eve = lab.addUser("eve");
        String job = admin.submit("--", "echo", "private");
        admin.run("wait", job).succeeded();
        for (String command : List.of("status", "logs", "cancel", "why", "wait", "retry")) {
            Result result = eve.run(command, job);
            assertThat(result.status()).as(command).isIn(2, 3);
            assertThat(result.out()).isEmpty();
        }
        for (String typed : List.of(
                "node invite", "node drain shared", "user set eve --admin", "user add mallory", "domain stop")) {
            eve.run(typed.split(" ", -1)).exited(3);
        }
        admin.run("user", "remove", "eve").succeeded();
        eve.run("jobs").exited(3);
    }

    @Test
    void anAccountGoesToItsOwnDomainAndBack() {
        Account dana = lab.addUser("dana");
        dana.run("domain", "start").succeeded();
        assertThat(dana.run("run", "--", "echo $DANDORI_NODE").succeeded().line())
                .isNotEqualTo("shared");
        dana.run("login").succeeded();
        assertThat(dana.run("run", "--", "echo $DANDORI_NODE").succeeded().line())
                .isEqualTo("shared");
    }

    @Test
    void aNodeThatJoinsGetsWorkAndOneThatDiesLosesIt() throws Exception {
        admin.run("domain", "set", "--lease", "3s").succeeded();
        admin.run("node", "drain", "shared").succeeded();
        String job = admin.submit("--", "echo $DANDORI_NODE >> hosts; until test -e died; do sleep 0.05; done");
        Spawned late = lab.startNode("late", "--cpus", "1", "--speed", "1");
        Lab.until(() -> assertThat(lab.read("hosts")).isEqualTo("late\n"));
        late.kill();
        lab.write("died", "");
        admin.run("node", "resume", "shared").succeeded();
        admin.run("wait", job).succeeded();
        assertThat(lab.read("hosts")).isEqualTo("late\nshared\n");
        admin.run("domain", "set", "--lease", "2m").succeeded();
        admin.run("node", "remove", "late").succeeded();
        assertThat(admin.run("nodes", "--json").json().findValuesAsText("name")).containsExactly("shared");
    }
}
