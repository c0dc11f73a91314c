package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.internal.folder.Digests;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files arrive whole, through faults too. Two nodes lack the job's folder, and the submitter's machine is no node. */
@Tag("system")
class UnsharedFilesTest {
    private static final List<String> NAMES = List.of(
            "plain", "two words", "it's", "\"quoted\"", "a:b", "-dash", "é漢字", "star*[1]", "$HOME;x", "line\nbreak");

    private static final String WORD_COUNT = """
            files: {counts: {temporary: true}}
            tasks:
            - id: count-{f}
              each: {f: {glob: "texts/*"}}
              run: ./count < {f} > counts/{f}
              inputs: ["{f}"]
              outputs: ["counts/{f}"]
              requires: {node: [%s]}
            - id: merge
              run: cat counts/texts/* | awk '{n[$2] += $1} END {for (w in n) print w, n[w]}' | sort > out/totals
              inputs: [counts]
              outputs: [out/totals]
              requires: {node: [%s]}
            """;

    @TempDir
    static Path root;

    private static Islands islands;
    private static Lab lab;
    private static Account user;
    private static Host a;
    private static Host b;
    private static String totals;

    @BeforeAll
    static void start() throws IOException {
        islands = new Islands(root);
        lab = islands.lab;
        user = islands.user;
        a = islands.host("a");
        b = islands.host("b");
        islands.join(a, Map.of());
        islands.join(b, Map.of("DANDORI_FILE_PORT", "off", "DANDORI_CACHE", "3M"));
        islands.join(islands.host("shared", "--share", lab.work().toString()), Map.of());
        // The same path there proves nothing.
        a.run("mkdir -p " + lab.work() + " && echo impostor > " + lab.work() + "/data.txt");
        lab.write("data.txt", "real\n");
        islands.writeScript("count", "tr ' ' '\\n' | sort | uniq -c");
        Map<String, Integer> counts = new TreeMap<>();
        Random random = new Random(1);
        for (String name : NAMES) {
            List<String> words =
                    random.ints(3000, 0, 500).mapToObj(word -> "w" + word).toList();
            words.forEach(word -> counts.merge(word, 1, Integer::sum));
            lab.write("texts/" + name, String.join(" ", words) + "\n");
        }
        totals = counts.entrySet().stream()
                .map(each -> each.getKey() + " " + each.getValue() + "\n")
                .collect(Collectors.joining());
        lab.awaitNodes("a", "b", "shared");
    }

    @AfterAll
    static void stop() throws IOException {
        if (islands != null) {
            islands.close();
        }
    }

    private static Result countWords(String counters, String merger) throws IOException {
        Files.deleteIfExists(lab.work().resolve("out/totals"));
        return islands.run(WORD_COUNT.formatted(counters, merger), "--force", "--json")
                .succeeded();
    }

    @Test
    void aWordCountGivesTheSameBytesWhereverItsTasksRun() throws IOException {
        for (List<String> places :
                List.of(List.of("a, b", "b"), List.of("b, shared", "a"), List.of("a, b", "shared"))) {
            countWords(places.get(0), places.get(1));
            assertThat(lab.read("out/totals")).as("%s", places).isEqualTo(totals);
            assertThat(lab.work().resolve("counts/texts/plain")).doesNotExist();
        }
        Result again = islands.run(WORD_COUNT.formatted("a", "a"), "--json").succeeded();
        assertThat(again.json().get("tasks").findValues("reused"))
                .hasSize(NAMES.size() + 1)
                .allMatch(JsonNode::asBoolean);
    }

    @Test
    void filesLostWithTheirNodeAreMadeAgain() throws IOException {
        Host doomed = islands.host("doomed");
        islands.join(doomed, Map.of(), "--group", "counters");
        lab.awaitNodes("doomed");
        Files.deleteIfExists(lab.work().resolve("out/totals"));
        String table = WORD_COUNT.formatted("x", "later").replace("{node: [x]}", "{group: counters}");
        String job = user.pipe(table, "submit", "-", "--force", "--wait-for-nodes")
                .succeeded()
                .line();
        Lab.until(() -> assertThat(user.status(job).get("tasks").findValuesAsText("state"))
                .filteredOn("done"::equals)
                .hasSize(NAMES.size()));
        doomed.switchOff();
        Host later = islands.host("later");
        islands.join(later, Map.of(), "--group", "counters");
        JsonNode result = user.run("wait", job, "--json").succeeded().json();
        assertThat(lab.read("out/totals")).isEqualTo(totals);
        assertThat(result.get("tasks").get(0).get("attemptCount").asInt()).isEqualTo(2);
        user.run("node", "remove", "later").succeeded();
        user.run("node", "remove", "doomed");
    }

    @Test
    void aDiskThatFillsCostsTheJobNothing() throws IOException {
        Host small = islands.host("small");
        small.run("mkdir " + Islands.HOME + " && mount -t tmpfs -o size=200m disk " + Islands.HOME);
        islands.join(small, Map.of(), "--group", "filling");
        lab.awaitNodes("small");
        // There, the disk fills under a program that takes no notice, and exits with 0.
        islands.writeScript(
                "careless",
                "[ $DANDORI_NODE != small ] || cat /dev/zero > " + Islands.HOME
                        + "/filler\ntr ' ' '\\n' | sort | uniq -c\ntrue");
        Files.deleteIfExists(lab.work().resolve("out/totals"));
        String job = islands.run(
                        WORD_COUNT.formatted("small, a", "a").replace("./count", "./careless"),
                        "--force",
                        "--json",
                        "--policy",
                        "fifo")
                .succeeded()
                .json()
                .get("id")
                .asText();
        assertThat(lab.read("out/totals")).isEqualTo(totals);
        // The task may be sent to the full node again, until that is rested.
        assertThat(user.status(job).get("tasks").findValues("attemptCount")).anyMatch(count -> count.asInt() > 1);
        user.run("node", "remove", "small").succeeded();
    }

    @Test
    void aTaskThatWritesToALargeInputHarmsNoOtherReader() throws IOException {
        byte[] bytes = new byte[20 << 20];
        new Random(2).nextBytes(bytes);
        Files.write(lab.work().resolve("wide"), bytes);
        islands.run("""
                defaults: {inputs: [wide], requires: {node: a}}
                tasks:
                - {id: spoil, run: printf spoilt | dd of=wide conv=notrunc; cp wide spoilt, outputs: [spoilt], strict: true}
                - {id: read, run: sha256sum < wide > wide.sum, outputs: [wide.sum], after: [spoil]}
                """).succeeded();

        assertThat(lab.read("wide.sum")).startsWith(Digests.of(bytes));
        assertThat(Digests.of(Files.readAllBytes(lab.work().resolve("wide")))).isEqualTo(Digests.of(bytes));
        System.arraycopy("spoilt".getBytes(StandardCharsets.UTF_8), 0, bytes, 0, 6);
        assertThat(Digests.of(Files.readAllBytes(lab.work().resolve("spoilt")))).isEqualTo(Digests.of(bytes));
    }

    @Test
    void foldersModesAndLogsComeBack() throws IOException {
        String job = islands.run("""
                - run: mkdir -p made/deep/tree/empty; cd made/deep/tree; cp ../../../texts/pl* a; chmod 750 a; ln -s a link; echo said
                  inputs: ["texts/p*"]
                  outputs: [made/deep/tree]
                  requires: {node: a}
                """, "--json").succeeded().json().get("id").asText();
        Path tree = lab.work().resolve("made/deep/tree");
        assertThat(tree.resolve("empty")).isEmptyDirectory();
        assertThat(Files.getPosixFilePermissions(tree.resolve("a")))
                .isEqualTo(PosixFilePermissions.fromString("rwxr-x---"));
        assertThat(tree.resolve("link")).hasSameBinaryContentAs(lab.work().resolve("texts/plain"));
        assertThat(user.run("logs", job).out()).contains("said");
    }

    @Test
    void missingAndUndeclaredFilesAreNamedAndHalvesNeverArrive() throws IOException {
        Result result = islands.run("""
                defaults: {requires: {node: a}}
                tasks:
                - {id: typo, run: echo 1 > one; echo 2 > twoo, outputs: [one, two]}
                - {id: killed, run: echo half > half; kill -9 $$, outputs: [half]}
                - {id: next, run: cp half whole, inputs: [half], outputs: [whole]}
                - {id: thief, run: ln -s /etc/hostname stolen, outputs: [stolen]}
                - {id: untidy, run: echo mine > data.txt; echo 3 > three, outputs: [three]}
                """, "--json").exited(1);
        assertThat(result.err()).contains("declared output 'two'", "'twoo'", "'stolen' is a link that leads out");
        assertThat(result.json().get("tasks").findValuesAsText("state"))
                .containsExactly("failed", "failed", "skipped", "failed", "done");
        assertThat(List.of("one", "half", "whole", "stolen", "twoo"))
                .noneMatch(name -> Files.exists(lab.work().resolve(name), LinkOption.NOFOLLOW_LINKS));
        assertThat(user.run("fetch", result.json().get("id").asText())
                        .succeeded()
                        .out())
                .isEqualTo("one.partial\ntwoo\nhalf.partial\ndata.txt.untidy\n");
        assertThat(lab.read("twoo") + lab.read("data.txt") + lab.read("data.txt.untidy"))
                .isEqualTo("2\nreal\nmine\n");
    }

    /** Without a scheduler nothing is delivered, so the old library stays in the folder. */
    @Test
    void aFileThatAScriptFirstNamesAtItsStartIsNotReadInItsOldVersion() throws IOException {
        lab.write("late-library.sh", "word=old\n");
        String table = """
                - {id: library, run: echo word=new > late-library.sh, outputs: [late-library.sh], requires: {node: a}}
                - id: script
                  run: printf '. ./late-%s.sh; echo $word\\n' library > late.sh
                  outputs: [late.sh]
                  requires: {node: shared}
                - id: use
                  run: sh late.sh > late.txt
                  inputs: [late.sh]
                  outputs: [late.txt]
                  after: [library]
                  folder: private
                  requires: {node: shared}
                """;
        String job =
                user.pipe(table, "submit", "-", "--scheduler", "").succeeded().line();
        user.awaitJob(job, "done");
        user.run("fetch", job).succeeded();
        assertThat(lab.read("late.txt")).isEqualTo("new\n");
    }

    @Test
    void outputsWaitForASubmitterWhoIsAway() throws IOException {
        // With no scheduler of the user's at work, nothing of the submitter's runs.
        String job = user.pipe(
                        "- {run: cp data.txt later.txt, inputs: [data.txt], outputs: [later.txt], requires: {node: a}}",
                        "submit",
                        "-",
                        "--scheduler",
                        "")
                .succeeded()
                .line();
        user.awaitJob(job, "done");
        assertThat(lab.work().resolve("later.txt")).doesNotExist();
        assertThat(user.run("fetch", job).succeeded().line()).isEqualTo("later.txt");
        assertThat(lab.read("later.txt")).isEqualTo("real\n");

        user.submitTable("- {run: echo hello > unasked.txt, outputs: [unasked.txt], requires: {node: a}}");
        Lab.until(() -> assertThat(lab.read("unasked.txt")).isEqualTo("hello\n"));
    }

    @Test
    void aFileLargerThanHeapAndCachePassesAndADamagedCopyIsCaught() throws IOException {
        islands.run("""
                files: {big: {temporary: true}}
                tasks:
                - {run: head -c 70000000 /dev/zero > big, outputs: [big], requires: {node: a}}
                - {run: wc -c < big > size, inputs: [big], outputs: [size], requires: {node: b}}
                """).succeeded();
        assertThat(lab.read("size")).isEqualTo("70000000\n");
        Lab.until(() -> assertThat(Long.parseLong(b.run("du -sm " + Islands.HOME + " | cut -f1")))
                .isLessThan(20));
        String zeros = Digests.of(new byte[70_000_000]);
        Lab.until(() -> assertThat(Islands.caches(a, zeros)).isFalse());
        Lab.until(() -> assertThat(Tools.run("find", user.home().local().toString(), "-name", zeros))
                .isEmpty());

        String digest = islands.writeRandom("cached.bin", 2);
        String table =
                "- {run: sha256sum < cached.bin > sum, inputs: [cached.bin], outputs: [sum], requires: {node: a}}";
        islands.run(table).succeeded();
        a.run("printf damage | dd conv=notrunc of=$(find " + Islands.HOME + " -name " + digest + ")");
        islands.run(table, "--force").succeeded();
        assertThat(lab.read("sum")).startsWith(digest);
    }
}
