package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Transport;
import org.dandori.internal.wire.Welcome;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first release's real programs, stores and records among today's. */
@Tag("system")
class MixedReleasesTest {
    /** Uses nothing that the first release lacked. */
    private static final String RELEASED_TABLE = """
            tasks:
              - {id: upper, run: 'sed y/abc/ABC/ < in.txt > upper.txt', inputs: [in.txt], outputs: [upper.txt]}
              - {id: twice, run: 'cat upper.txt upper.txt > twice.txt', inputs: [upper.txt], outputs: [twice.txt]}
            """;

    private static String release;

    private Lab lab;
    private Account admin;

    @BeforeAll
    static void build() throws IOException, InterruptedException {
        release = FirstRelease.classPath();
    }

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        admin = lab.admin();
        lab.write("table.yaml", RELEASED_TABLE);
        lab.write("in.txt", "a\n");
        // Today's command finds that this script reads another, which the table does not say.
        lab.write("greet.sh", ". ./words.sh\necho $GREETING > \"$1\"\n");
        lab.write("words.sh", "GREETING=hello\n");
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    private static Result old(Account account, String... arguments) throws IOException, InterruptedException {
        return account.spawnFrom(release, arguments).finish();
    }

    private String invite() {
        return admin.run("node", "invite").succeeded().line();
    }

    private static void assertAllReused(Account account) {
        Result again = account.run("run", "table.yaml", "--json").succeeded();
        assertThat(again.json().get("tasks").findValuesAsText("reused"))
                .as(again.out())
                .containsExactly("true", "true");
    }

    private static void stop(Spawned process) throws InterruptedException {
        process.handle().destroy();
        process.finish();
    }

    @Test
    void todaysManagerServesTheReleasesAgentSchedulerAndCommand() throws IOException, InterruptedException {
        lab.startManager();
        Account node = lab.account("node");
        Spawned agent = node.spawnFrom(
                release,
                "agent",
                "--join",
                invite(),
                "--name",
                "old",
                "--dedicated",
                "--speed",
                "1",
                "--accept",
                "everyone-as-me");
        lab.awaitNodes("old");
        Account user = lab.addUser("bo");

        // This also starts the release's scheduler, which then holds all of this user's jobs.
        old(user, "run", "table.yaml").succeeded();
        assertThat(lab.read("twice.txt")).isEqualTo("A\nA\n");
        lab.write("in.txt", "b\n");
        user.run("run", "table.yaml").succeeded();
        assertThat(lab.read("twice.txt")).isEqualTo("B\nB\n");
        assertAllReused(user);

        JsonNode adapted = user.pipe("""
                        policy: heft
                        tasks:
                          - {id: found, run: sh greet.sh greeting, outputs: [greeting]}
                          - {id: shared, run: echo here > shared.txt, folder: shared}
                          - {id: private, run: 'rm -f *.txt; echo apart > own', folder: private, outputs: [own]}
                        """, "run", "-", "--json").succeeded().json();
        assertThat(adapted.get("policyUsed").asText()).isEqualTo("heft");
        assertThat(lab.read("greeting") + lab.read("shared.txt") + lab.read("own") + lab.read("in.txt"))
                .isEqualTo("hello\nhere\napart\nb\n");

        Result strict = user.run("submit", "--strict", "--policy", "heft", "--", "false | cat")
                .succeeded();
        String job = strict.line();
        assertThat(strict.err()).contains("the agent on old is too old");
        assertThat(old(user, "why", job).succeeded().out()).contains("upgrade");

        stop(agent);
        node.spawn("agent", "--name", "old");
        user.awaitJob(job, "failed");
        assertThat(user.status(job).get("policyUsed").asText()).isEqualTo("heft");
        assertThat(old(user, "status", job + "/1").out()).contains("false | cat", "exit status 1");

        // The manager keeps this packed, and spells it out for the release's scheduler and command.
        String sweep = user.run("submit", "--array", "1-2000", "--", "sleep", "600", "{}")
                .succeeded()
                .line();
        user.awaitJob(sweep, "running");
        assertThat(user.status(sweep).get("policyUsed").asText()).isEqualTo("auto");
        assertThat(old(user, "status", sweep + "/1500").out()).contains("sleep 600 1500");
    }

    @Test
    void theReleasesManagerServesTodaysAgentAndCommandAndEachOpensTheOthersStore()
            throws IOException, InterruptedException {
        Spawned manager = admin.spawnFrom(
                release, "domain", "start", "--foreground", "--listen", "127.0.0.1:0", "--no-local-node");
        manager.awaitErr("is running");
        Account node = lab.account("node");
        Spawned agent =
                node.spawnFrom(release, "agent", "--join", invite(), "--name", "a", "--dedicated", "--speed", "1");
        lab.awaitNodes("a");
        old(admin, "run", "table.yaml").succeeded();
        stop(agent);
        node.spawn("agent", "--name", "a");

        assertAllReused(admin);
        admin.run("run", "--outputs", "greeting", "--", "sh", "greet.sh", "greeting")
                .succeeded();
        admin.run("run", "--", "dandori spawn --wait --outputs spawned -- sh greet.sh spawned")
                .succeeded();
        assertThat(lab.read("greeting") + lab.read("spawned")).isEqualTo("hello\nhello\n");
        assertThat(admin.run("run", "--strict", "--", "false | cat").exited(3).err())
                .contains("'strict'", "upgrade the manager");
        assertThat(admin.pipe("{tasks: [{run: touch part, outputs: [part]}], files: {part: {keep: true}}}", "run", "-")
                        .exited(3)
                        .err())
                .contains("'keep'", "upgrade the manager");

        String sweep = admin.submit("--array", "1-2000", "--", "sleep", "600", "{}");
        assertThat(old(admin, "status", sweep + "/1500").out()).contains("sleep 600 1500");
        admin.run("cancel", sweep).succeeded();
        admin.awaitJob(sweep, "cancelled");

        String across = submitWaitingFor("upgraded");
        stop(manager);
        manager = lab.startManager();
        lab.write("upgraded", "");
        assertRanOnce(across);
        assertAllReused(admin);
        lab.write("in.txt", "b\n");
        admin.run("run", "table.yaml").succeeded();
        assertThat(lab.read("twice.txt")).isEqualTo("B\nB\n");

        String back = submitWaitingFor("downgraded");
        stop(manager);
        admin.spawnFrom(release, "domain", "start", "--foreground").awaitErr("is running");
        lab.write("downgraded", "");
        assertRanOnce(back);
        lab.write("in.txt", "c\n");
        old(admin, "run", "table.yaml").succeeded();
        assertThat(lab.read("twice.txt"))
                .as("today's records hide no change from the release")
                .isEqualTo("C\nC\n");
    }

    private String submitWaitingFor(String file) {
        String job = admin.submit("--", "F=" + file + "; until [ -e $F ]; do sleep 0.05; done; sh greet.sh $F.out");
        admin.awaitJob(job, "running");
        return job;
    }

    private void assertRanOnce(String job) {
        admin.awaitJob(job, "done");
        assertThat(admin.task(job, "1").get("attemptCount").asInt()).isEqualTo(1);
    }

    @Test
    void theReleasesAgentAnswersAProbeForAStartThatItDroppedAndForNoOther() throws IOException {
        Path socket = admin.home().socket("scripted");
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket));
            String invite = new Invite(Endpoint.unix(socket), "secret").text();
            lab.account("node")
                    .spawnFrom(release, "agent", "--join", invite, "--name", "old", "--dedicated", "--speed", "1");
            try (Link link = new Link(Transport.of(listener.accept()))) {
                link.closeAfter(Lab.PATIENCE);
                link.receive(Hello.class);
                Task.Builder task = Task.builder("t", new Command.Shell("until [ -e go ]; do sleep 0.05; done"));
                for (Object message : List.of(
                        new Welcome("domain", 1, "ann", false, "old", ""),
                        new ToAgent.Registered("old", "ann", 120, 5, OwnerRules.DEFAULTS, null),
                        new ToAgent.JobContext("1", "ann", "", JobSpec.plain("job", "", "")),
                        start(1, task.dir(lab.work().toString()).build()),
                        start(2, task.strict(true).build()),
                        ToAgent.Start.probe(1),
                        ToAgent.Start.probe(2))) {
                    link.send(message);
                }
                link.flush();

                assertThat(nextExit(link))
                        .extracting(FromAgent.Exited::run, exit -> exit.ending().kind())
                        .containsExactly(2L, Ending.Kind.LOST);
                lab.write("go", "");
                assertThat(nextExit(link))
                        .extracting(FromAgent.Exited::run, exit -> exit.ending().kind())
                        .containsExactly(1L, Ending.Kind.DONE);
            }
        }
    }

    private static ToAgent.Start start(long run, Task task) {
        return new ToAgent.Start(run, "1", task, 1, 1, List.of(), 0, 0, List.of(), null, List.of(), null);
    }

    private static FromAgent.Exited nextExit(Link link) throws IOException {
        while (true) {
            if (link.receive(FromAgent.class) instanceof FromAgent.Exited exit) {
                return exit;
            }
        }
    }
}
