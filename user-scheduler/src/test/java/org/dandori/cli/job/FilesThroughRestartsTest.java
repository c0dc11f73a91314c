package org.dandori.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Context;
import org.dandori.cli.Lab;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.Spawned;
import org.dandori.cli.output.Terminal;
import org.dandori.cli.run.JobOptions;
import org.dandori.cli.run.Submitter;
import org.dandori.cli.run.TableOptions;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.format.TableReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class FilesThroughRestartsTest {
    @TempDir
    Path root;

    private static boolean caches(Account account, String text) throws IOException {
        try (Stream<Path> files = Files.walk(account.home().local())) {
            return files.anyMatch(file -> file.endsWith(Digests.of(text)));
        } catch (UncheckedIOException changedMeanwhile) {
            return caches(account, text);
        }
    }

    @Test
    void inputsAreSentAgainIfTheManagerLosesThemBeforeTheSubmission() throws Exception {
        try (Lab lab = new Lab(root)) {
            Spawned manager = lab.startManager();
            Account user = lab.admin();
            lab.write("in", "the input");
            Path table = lab.write("t.yaml", "[{run: cat in, inputs: [in]}]");
            PrintStream silent = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
            Context context = new Context(
                    InputStream.nullInputStream(),
                    silent,
                    silent,
                    lab.work(),
                    user.environment(),
                    Terminal.NONE,
                    new Signals());
            JobOptions options = new JobOptions();
            options.scheduler = "none";
            Submitter submitter = new Submitter(
                    context, new TableOptions.Tasks(TableReader.here().read(table), false), options, List.of());
            try (Session session = context.connect()) {
                session.rideOutRestarts(notice -> {});
                submitter.prepare(session);
                manager.kill();
                Disk.deleteTree(user.home().local("manager").resolve("data/files/contents"));
                lab.startManager();
                submitter.submit(session);
            }
            assertThat(caches(user, "the input")).isTrue();
        }
    }

    @Test
    void aSoleCopyOutlivesItsAgentAndGoesWithItsJob() throws Exception {
        try (Lab lab = new Lab(root)) {
            lab.startManager();
            Account user = lab.admin();
            Account node = lab.account("node").with("DANDORI_CACHE", "1B");
            String invite = user.run("node", "invite").succeeded().line();
            Spawned agent =
                    node.spawn("agent", "--join", invite, "--name", "a", "--dedicated", "--speed", "1", "--cpus", "2");
            // A repeatable task has a private folder, so its temporary output stays in the node's cache.
            String table = """
                    files: {X: {temporary: true}}
                    tasks:
                      - {id: make, run: printf X > X, outputs: [X], repeatable: true}
                      - {id: gate, run: "until test -e go-X; do sleep 0.1; done", after: [make], inputs: [in]}
                      - {id: use, run: cat X > out-X, inputs: [X], outputs: [out-X], after: [gate]}
                    """;
            lab.write("in", "");
            String kept = user.submitTable(table.replace("X", "kept"));
            String cancelled = user.submitTable(table.replace("X", "cancelled"));
            user.awaitTask(kept, "make", "done");
            user.awaitTask(cancelled, "make", "done");
            agent.kill();
            assertThat(caches(node, "cancelled")).isTrue();

            user.run("cancel", cancelled).succeeded();
            agent = node.spawn("agent", "--name", "a");
            Lab.until(() -> assertThat(caches(node, "cancelled")).isFalse());
            lab.write("go-kept", "");
            user.run("wait", kept).succeeded();
            assertThat(lab.read("out-kept")).isEqualTo("kept");
            assertThat(user.task(kept, "make").get("attemptCount").asInt()).isEqualTo(1);

            // One in the job's folder is made again if it vanishes, even for a reader that would not miss it.
            user.pipe("""
                    files: {mid: {temporary: true}}
                    tasks:
                      - {id: make, run: printf whole > mid, outputs: [mid]}
                      - {id: lose, run: "rm m?d", after: [make], inputs: [in]}
                      - {id: use, run: "cat mid > out; true", inputs: [mid], outputs: [out], after: [lose]}
                    """, "run", "-").succeeded();
            assertThat(lab.read("out")).isEqualTo("whole");

            // A task that is up to date runs after all if its reader does, so its inputs must be within every node's
            // reach.
            String chain = """
                    files: {mid: {temporary: true}}
                    tasks:
                      - {id: make, run: cat source > mid, inputs: [source], outputs: [mid]}
                      - {id: other, run: cat in > copy, inputs: [in], outputs: [copy]}
                      - {id: use, run: cat mid copy > both, inputs: [mid, copy], outputs: [both]}
                    """;
            lab.write("source", "the source");
            user.pipe(chain, "run", "-").succeeded();
            agent.kill();
            Lab.until(() -> assertThat(user.run("nodes", "--json")
                            .json()
                            .get(0)
                            .get("state")
                            .asText())
                    .isEqualTo("down"));
            lab.write("in", "edited");
            assertThat(user.task(user.submitTable(chain), "make").get("reused").asBoolean())
                    .isTrue();
            assertThat(caches(user, "the source")).isTrue();
        }
    }
}
