package org.dandori.cli.failures;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Failures with real processes, in one domain. */
@Tag("system")
class FailingJobsTest {
    @TempDir
    static Path root;

    private static Lab lab;
    private static Account user;

    @BeforeAll
    static void start() throws IOException {
        lab = new Lab(root);
        lab.startManager();
        lab.startNode("n", "--cpus", "2", "--accept", "everyone-as-me");
        lab.awaitNodes("n");
        user = lab.addUser("bo");
    }

    @AfterAll
    static void stop() throws IOException {
        lab.close();
    }

    @Test
    void whatFollowsAFailureIsNeverUpToDateAndSeesNoStaleOutput() throws IOException {
        lab.write("fits/table.yaml", """
    tasks:
      - {id: "fit-{n}", each: {n: [a, b]}, run: "grep good {n}.in > {n}.fit", inputs: ["{n}.in"], outputs: ["{n}.fit"]}
      - id: summary
        afterAny: ["fit-*"]
        run: (cat *.fit; echo "without $DANDORI_UNSUCCESSFUL") > summary.txt
        inputs: [a.fit, b.fit]
        outputs: [summary.txt]
    """);
        lab.write("fits/a.in", "good a\n");
        lab.write("fits/b.in", "good b\n");
        user.run("run", "fits/table.yaml").succeeded();

        lab.write("fits/b.in", "bad\n");
        String job = "";
        for (int run = 0; run < 2; run++) {
            job = user.submit("fits/table.yaml");
            assertThat(user.run("wait", job).status()).isEqualTo(1);
            assertThat(user.task(job, "summary").get("reused").asBoolean()).isFalse();
            assertThat(lab.read("fits/summary.txt")).isEqualTo("good a\nwithout fit-b\n");
        }

        lab.write("fits/b.in", "good b\n");
        user.run("retry", job).succeeded();
        user.run("wait", job).succeeded();
        assertThat(lab.read("fits/summary.txt")).isEqualTo("good a\ngood b\nwithout \n");
        assertThat(lab.work().resolve("fits/.dandori/replaced")).doesNotExist();
        assertThat(user.run("run", "--json", "fits/table.yaml")
                        .succeeded()
                        .json()
                        .at("/counts/reused")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void aTaskThatPassesItsMemoryGetsMore() {
        String job = user.submit(
                "--memory",
                "40M",
                "--memory-max",
                "80M",
                "--",
                "(head -c 120000000 /dev/zero; sleep 3) | tail >/dev/null");
        assertThat(user.run("wait", job).err()).contains("at attempt 2", "its memoryMax allows no more");
        user.run("retry", job, "--memory", "400M").succeeded();
        user.run("wait", job).succeeded();
        assertThat(user.task(job, "1").get("attemptCount").asInt()).isEqualTo(3);
    }

    @Test
    void aScriptThatGoesOnAfterAProgramWasKilledForMemoryFails() {
        assertThat(user.run(
                                "run",
                                "--memory",
                                "40M",
                                "--",
                                "(head -c 120000000 /dev/zero; sleep 3) | tail >/dev/null; true")
                        .status())
                .isEqualTo(1);
    }

    @Test
    void aRetryAndASweepSayWhatTheyDoNotRunAgain() throws IOException {
        lab.write("mixed/table.yaml", """
                params: {q: 1}
                tasks:
                  - {id: a, run: "echo {q} > a.txt", outputs: [a.txt]}
                  - {id: b, run: "false", inputs: [a.txt], outputs: [b.txt]}
                """);
        String job = user.submit("mixed/table.yaml");
        user.awaitJob(job, "failed");
        user.run("run", "mixed/table.yaml", "--set", "q=2", "--only", "a").succeeded();
        assertThat(user.run("retry", job).err()).contains("task 'a' stays done although");

        user.run("run", "--outputs", "{}.o", "--", "echo {} | tee {}.o", ":::", "u")
                .succeeded();
        assertThat(user.run("run", "--outputs", "{}.o", "--", "echo {} | tee {}.o", ":::", "u", "v")
                        .succeeded()
                        .err())
                .contains("are not run, and print nothing");
    }

    @Test
    void anEndIsReportedOnceTheSubmittersMachineIsBackAndAgainAfterARetry() throws IOException {
        String job = user.submit(
                "--on-end",
                "echo $DANDORI_JOB $DANDORI_STATE >> ends",
                "--",
                "until test -e go; do sleep 0.1; done; test -e mended");
        user.awaitJob(job, "running");
        user.run("stop", "--force").succeeded();
        lab.write("go", "");
        lab.admin().awaitJob(job, "failed");
        assertThat(lab.work().resolve("ends")).doesNotExist();

        user.run("jobs").succeeded();
        Lab.until(() -> assertThat(lab.work().resolve("ends")).hasContent(job + " failed"));
        lab.write("mended", "");
        user.run("retry", job).succeeded();
        Lab.until(() -> assertThat(lab.read("ends")).isEqualTo(job + " failed\n" + job + " done\n"));
    }

    @Test
    void anEndIsPostedUntilTheServerTakesIt() throws IOException {
        List<String> posts = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/hook", exchange -> {
            posts.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            exchange.sendResponseHeaders(posts.size() == 1 ? 503 : 204, -1);
            exchange.close();
        });
        server.start();
        try {
            String job = user.submit(
                    "--on-end", "http://127.0.0.1:" + server.getAddress().getPort() + "/hook", "--", "true");
            Lab.until(() -> assertThat(posts).hasSize(2));
            assertThat(posts.get(1)).contains("\"id\":\"" + job + "\"", "\"state\":\"done\"", "\"failed\":0");
            assertThat(user.run("jobs").err()).contains("answered with HTTP status 503");
        } finally {
            server.stop(0);
        }
        assertThat(user.run("submit", "--on-end", "ftp://127.0.0.1/x", "--", "true")
                        .status())
                .isEqualTo(2);
    }
}
