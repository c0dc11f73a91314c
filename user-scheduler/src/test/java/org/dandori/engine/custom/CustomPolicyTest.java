package org.dandori.engine.custom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.dandori.engine.PolicyFailure;
import org.dandori.planning.DescribedDomain;
import org.dandori.simulator.Conformance;
import org.dandori.simulator.Result;
import org.dandori.simulator.Worlds;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CustomPolicyTest {
    private static final Path SAMPLES = Path.of(System.getProperty("dandori.root"), "samples", "policies");
    private static final DescribedDomain DOMAIN =
            Worlds.domain("nodes: [{name: a, speed: 3, cpus: 2, bandwidth: 10M}, {name: b, count: 2, bandwidth: 5M}]");
    private static final TaskTable TABLE = Worlds.graph(1, 20, 2);

    @TempDir
    Path folder;

    private Result run(String typed) {
        return Worlds.run(DOMAIN, TABLE, PolicyChoice.resolve(typed, folder));
    }

    private void script(String text) throws IOException {
        assertThat(Files.writeString(folder.resolve("my policy"), "#!/bin/sh\n" + text + "\n")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
    }

    @Test
    void theSampleSourceFileEqualsTheBuiltInPolicy() {
        assertThat(run(SAMPLES.resolve("MinMin.java") + ":largest=true").spans())
                .isEqualTo(run("max-min").spans());
    }

    @Test
    void aJarIsSearchedForItsPolicy() throws IOException {
        String source = SAMPLES.resolve("MinMin.java").toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", folder.toString(), source))
                .isZero();
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve("mine.jar")))) {
            jar.putNextEntry(new JarEntry("MinMin.class"));
            Files.copy(folder.resolve("MinMin.class"), jar);
        }

        assertThat(run("mine.jar").spans()).isEqualTo(run("min-min").spans());
        assertThatThrownBy(() -> run("mine.jar:larges=1"))
                .hasMessageContaining("no parameter 'larges'; it takes largest");
    }

    @Tag("system")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            throw new IllegalStateException("no idea"); | IllegalStateException: no idea | My.java:3
            return Decision.kept();                     | it does not compile            | My.java:3
            System.out.println("bye"); System.exit(7); return null; | exited with status 7 | bye
            while (true) {}                             | no answer within               | My.java
            """)
    void aFaultInJavaIsReportedInItsOwnWords(String body, String cause, String place) throws IOException {
        Files.writeString(
                folder.resolve("My.java"),
                "import org.dandori.policy.*;\nclass Mine implements Policy {\npublic Decision decide(JobView job) {"
                        + body + "}}");

        assertThatThrownBy(() -> run("My.java" + (body.startsWith("while") ? ":answerWithin=1s" : "")))
                .isInstanceOf(PolicyFailure.class)
                .hasMessageContainingAll(cause, place);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            hello                                                | it is not JSON
            [1]                                                  | not a JSON object
            {"claims": [{"task": "t0", "node": "a"}]}            | the field 'node' is none of
            {"claims": [{"task": "t99"}]}                        | unknown task 't99'
            {"claims": [{"task": "t0", "group": "x"}]}           | there is no group 'x'
            {"claims": [{"task": "t0", "behind": ["t0"]}]}       | form a cycle
            {"claims": [{"task": "t0", "position": "first"}]}    | it answered
            {"callAgainIn": -1}                                  | callAgainIn must be 0 or more
            {"ask": "seconds", "tasks": ["nobody"]}              | no task nobody
            {"error": "I give up"}                               | I give up
            {}                                                   | placed no claim
            """)
    void nonsenseIsNamed(String answer, String complaint) throws IOException {
        script("while read -r call; do echo '" + answer + "'; done");

        assertThatThrownBy(() -> run("my policy"))
                .isInstanceOf(PolicyFailure.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void aProgramThatHangsIsKilledWithItsChildren() throws IOException {
        Path child = folder.resolve("child");
        script("sleep 600 & echo $! > '" + child + "'; echo thinking >&2; wait");

        assertThatThrownBy(() -> run("my policy:answerWithin=1s"))
                .hasMessageContainingAll("no answer within", "thinking");
        Path status = Path.of("/proc", Files.readString(child).strip(), "cmdline");
        await().ignoreExceptions().until(() -> !Files.exists(status) || Files.readAllBytes(status).length == 0);
    }

    @Test
    void aProgramThatEndsLeavingItsOutputOpenIsNotWaitedFor() throws IOException {
        script("sleep 3 & exit 4");

        assertThatThrownBy(() -> run("my policy:answerWithin=1h")).hasMessageContaining("exited with status 4");
    }

    @Test
    void choicesAreCheckedAndMadeAbsolute() throws IOException {
        Path file = Files.writeString(folder.resolve("p.pl"), "");

        assertThat(PolicyChoice.resolve(" HEFT ", folder)).isEqualTo("heft");
        assertThat(PolicyChoice.resolve("perl -w p.pl:a=1,b=x:y", folder)).isEqualTo("perl -w " + file + ":a=1,b=x:y");
        assertThatThrownBy(() -> PolicyChoice.resolve("p.pl", folder)).hasMessageContaining("not executable");
        assertThatThrownBy(() -> PolicyChoice.resolve("hefty", folder)).hasMessageContaining("did you mean heft?");
        assertThatThrownBy(() -> PolicyChoice.resolve("Gone.java", folder)).hasMessageContaining("no policy file");
        assertThatThrownBy(() -> PolicyChoice.resolve("auto:efort=1", folder))
                .hasMessageContaining("no parameter 'efort'");
    }

    @Tag("system")
    @ParameterizedTest
    @ValueSource(strings = {"MinMin.java", "longest_first.py:choices=2"})
    void theSamplesConform(String sample) {
        List<Conformance.Verdict> verdicts = new ArrayList<>();

        Conformance.check(
                PolicyChoice.resolve(sample, SAMPLES), name -> PolicyLoader.load(name, line -> {}), verdicts::add);

        assertThat(verdicts).hasSizeGreaterThan(10).allMatch(Conformance.Verdict::passed);
    }
}
