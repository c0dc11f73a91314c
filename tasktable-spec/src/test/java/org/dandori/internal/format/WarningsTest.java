package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.sweep.Sweep;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarningsTest {
    @TempDir
    Path folder;

    private Map<String, String> environment = Map.of();

    private List<String> ofTable(String table) {
        return new TableReader(folder, environment).parse(table, "t.yaml").warnings();
    }

    private List<String> ofCommand(String... words) {
        return new Sweep(folder, environment).build(List.of(words)).warnings();
    }

    private static void isOne(List<String> warnings, String... parts) {
        assertThat(warnings).singleElement().asString().contains(parts);
    }

    @Test
    void failuresThatWouldGoUnseenAreNamedOnceForTheJob() {
        isOne(ofTable("""
                - {run: 'a | b > {n}', outputs: '{n}', each: {n: [1, 2]}}
                - {run: "a\\nb", outputs: o}
                """), "t.yaml, line 1", "pipeline", "strict: true");
        isOne(ofTable("- {run: \"a\\nb\"}"), "before its last");
        isOne(ofTable("- {run: a; b, outputs: o}"), "before its last");
        isOne(
                new Sweep(folder, environment)
                        .field("outputs", "o")
                        .build(List.of("a | b > o"))
                        .warnings(),
                "--strict");

        assertThat(ofTable("""
                - {run: a | b, outputs: a, strict: false}
                - {run: a | b, outputs: b, strict: true}
                - {run: "set -euo pipefail\\na | b", outputs: c}
                - {run: "# note\\na '|' \\\\\\n b &&\\n c || d\\n", outputs: d}
                - {run: "for f in a b; do\\n c\\ndone", strict: false}
                - {run: "cat <<END\\na | b\\nEND\\n", outputs: e}
                """)).isEmpty();
        assertThat(ofTable("{tasks: [{run: a | b, outputs: o}], defaults: {strict: false}}"))
                .isEmpty();
        assertThat(ofCommand("ls | wc")).isEmpty();
    }

    @Test
    void settingsThatWillBeOverridden() {
        isOne(ofTable("- {run: a, env: {CUDA_VISIBLE_DEVICES: 1}}"), "CUDA_VISIBLE_DEVICES", "gpus");
        isOne(ofTable("- {run: a, strict: true, shell: /bin/sh}"), "under bash");
        isOne(
                new Sweep(folder, environment)
                        .field("shell", "zsh")
                        .build(List.of("a", "b"))
                        .warnings(),
                "--shell");

        environment = Map.of("OMP_NUM_THREADS", "8");
        isOne(ofCommand("a", ":::", "1", "2"), "OMP_NUM_THREADS=8");
        assertThat(ofTable("[{run: a, cpus: 8}, {run: a, env: [OMP_NUM_THREADS]}]"))
                .isEmpty();
        environment = Map.of("CUDA_VISIBLE_DEVICES", "1");
        isOne(ofCommand("a"), "CUDA_VISIBLE_DEVICES=1");
        environment = Map.of("OMP_NUM_THREADS", "8", "DANDORI_TASK", "parent");
        assertThat(ofCommand("a")).isEmpty();
    }

    @Test
    void placeholdersThatAreMisspeltOrHaveNoValues() {
        isOne(
                ofTable("- {run: 'a {sample} > {sampel}.out', each: {sample: [x, y]}}"),
                "{sampel}",
                "did you mean {sample}");
        isOne(ofTable("- {run: 'a {s}', outputs: '{t}.o', each: {s: [x]}}"), "{t}", "declares {s}");
        isOne(ofTable("- {run: [a, '{s}.fq']}"), "{s}", "each");
        isOne(ofCommand("gzip", "{}"), "{}", ":::");
        isOne(ofCommand("a {1} {2}", ":::", "x"), "{2}");
        isOne(ofCommand("a > {name}.txt", ":::", "x"), "{name}");

        for (String text : List.of(
                "awk '{print}' a",
                "find . -exec rm {} +",
                "ls | xargs -I{} a {}",
                "echo ${HOME} \\{a}",
                "python -c \"print(f'{x}')\"",
                "grep -E 'a{2}' b",
                "jq '{name}' a",
                "git show HEAD@{1}")) {
            assertThat(ofCommand(text)).as(text).isEmpty();
        }
    }

    @Test
    void aBatchSystemsHeader() throws IOException {
        Files.writeString(folder.resolve("job.sh"), "#!/bin/sh\n#SBATCH --mem=8G\na\n");

        isOne(ofCommand("./job.sh", ":::", "1", "2"), "#SBATCH", "job.sh", "--memory");
        isOne(ofTable("- run: bash -l job.sh > log"), "#SBATCH", "job.sh");
        isOne(ofTable("- run: \"#SBATCH -c 4\\na\""), "#SBATCH");
        assertThat(ofCommand("sbatch", "job.sh")).isEmpty();
    }
}
