package org.dandori.internal.format.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.internal.format.Tables.READER;
import static org.dandori.internal.format.Tables.argv;
import static org.dandori.internal.format.Tables.ids;
import static org.dandori.internal.format.Tables.refused;
import static org.dandori.internal.format.Tables.yaml;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.value.Limits;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocumentTableTest {
    @Test
    void readsAWholeTable(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("samples.txt"), "\uFEFFa\r\n\r\nb c\r\n");
        Files.writeString(folder.resolve("t.yaml"), """
                tasktable: 1
                name: align
                policy: auto
                defaults: {retries: 1}
                tasks:
                  - id: index
                    run: ./index ref.fa
                    memory: 2G
                    outputs: [ref.idx]
                  - id: align-{s}
                    each: {s: {lines: samples.txt}}
                    run: ./align {s}.fq > {s}.bam
                    inputs: [./ref.idx, "{s}.fq"]
                  - id: merge
                    run: [./merge, all.bam]
                    after: ["align-*"]
                files:
                  ref.idx: {size: 1K, on: big, temporary: yes}
                """);
        LoadedTable loaded = READER.read(folder.resolve("t.yaml"));
        List<Task> tasks = loaded.table().tasks();
        assertThat(ids(tasks)).containsExactly("index", "align-a", "align-b c", "merge");
        assertThat(tasks.get(2))
                .isEqualTo(Task.builder("align-b c", new Command.Shell("./align 'b c'.fq > 'b c'.bam"))
                        .kind("align")
                        .retries(1)
                        .inputs(List.of("./ref.idx", "b c.fq"))
                        .after(List.of("index"))
                        .values(Map.of("s", "b c"))
                        .build());
        assertThat(tasks.get(3).after()).containsExactly("align-a", "align-b c");
        assertThat(loaded.table().policy()).isEqualTo("auto");
        assertThat(loaded.table().files()).isEqualTo(Map.of("ref.idx", new DataFile(1024, List.of("big"), true)));
        assertThat(loaded.folder()).isEqualTo(folder);
        assertThat(loaded.locationOf("align-a").line()).isEqualTo(10);
        assertThat(loaded.warnings()).isEmpty();
    }

    @Test
    void textStaysAsTyped() {
        List<Task> tasks = yaml("""
                - {id: no, run: true}
                - {id: 010, run: [echo, 0x10, null, 1e3, ""]}
                - {id: 1.10, run: x, after: 010}
                - {id: null, run: x, after: }
                - {run: x}
                """);
        assertThat(ids(tasks)).containsExactly("no", "010", "1.10", "null", "5");
        assertThat(tasks.get(0).run()).isEqualTo(new Command.Shell("true"));
        assertThat(tasks.get(1).run()).isEqualTo(argv("echo", "0x10", "null", "1e3", ""));
        assertThat(tasks.get(2).after()).containsExactly("010");
    }

    @Test
    void aCharacterMayStraddleAnyBuffer() {
        for (String pad : List.of("", "x")) {
            String text = pad + Character.toString(0x1f600).repeat(3000);
            assertThat(yaml("- run: " + text).get(0).run()).isEqualTo(new Command.Shell(text));
        }
    }

    @Test
    void anchorsAndMerges() {
        List<Task> tasks = yaml("""
                common: &common {cpus: 2, run: &command ./go}
                x-big: &big {cpus: 8, memory: 1G}
                tasks:
                  - <<: *common
                  - {retries: 3, cpus: 4, <<: [*big, *common]}
                  - {<<: [*big, *common], run: *command}
                ---
                """);
        assertThat(tasks).extracting(Task::cpus).containsExactly(2, 4, 8);
        assertThat(tasks).extracting(Task::kind).containsOnly("go");
    }

    @Test
    void defaultsMayComeLastAndMappingsAddUp() {
        List<Task> tasks = yaml("""
                tasks:
                  - {id: first}
                  - {env: {B: 3, TOKEN: }, requires: {os: linux}}
                defaults: {run: x, env: [A=1, B=2], requires: {labels: [a, b]}, after: first}
                """);
        assertThat(tasks.get(0).after()).isEmpty();
        assertThat(tasks.get(1).after()).containsExactly("first");
        assertThat(tasks.get(1).env()).isEqualTo(Map.of("A", "1", "B", "3", "TOKEN", "secret"));
        assertThat(tasks.get(1).requires().labels()).containsExactly("a", "b");
        assertThat(tasks.get(1).requires().os()).containsExactly("linux");
    }

    @Test
    void eachMultipliesAndReplacesOnlyItsNames() {
        List<Task> tasks = yaml("""
                defaults: {memory: "{n}G"}
                tasks:
                  - id: "{s}-{n}"
                    each: {s: [a, b], n: {range: "08-12:4"}}
                    run: X=1 bin/awk '{print}' ${HOME} ${s} {s}
                    work: "{n}"
                """);
        assertThat(ids(tasks)).containsExactly("a-08", "a-12", "b-08", "b-12");
        assertThat(tasks.get(3).run()).isEqualTo(new Command.Shell("X=1 bin/awk '{print}' ${HOME} ${s} b"));
        assertThat(tasks).extracting(Task::work).containsExactly(8.0, 12.0, 8.0, 12.0);
        assertThat(tasks.get(1).memory()).isEqualTo(12L << 30);
        assertThat(tasks.get(0).kind()).isEqualTo("awk");
        assertThat(READER.parse("- {each: {n: [1]}, run: 'x {m}'}", "t.yaml").warnings())
                .containsExactly(
                        "t.yaml, line 1: {m} has no values, and stays as it is; 'each' declares {n}",
                        "t.yaml, line 1: each declares 'n' but no field uses {n}");
        assertThat(READER.parse("- {each: {n: 1-5}, run: 'x {n}'}", "t.yaml").warnings())
                .singleElement()
                .asString()
                .contains("one value of 'n'", "{range: 1-5}");
    }

    @Test
    void aWildcardInAValueIsText() {
        List<Task> tasks = yaml("""
                - {id: "a{s}", each: {s: &s ["*", "[x]", x]}, run: x}
                - {id: "b{s}", each: {s: *s}, run: x, after: "a{s}"}
                """);
        assertThat(tasks.subList(3, 6))
                .extracting(Task::after)
                .containsExactly(List.of("a*"), List.of("a[x]"), List.of("ax"));
    }

    @Test
    void inputsWaitForTheirWriters() {
        List<Task> tasks = yaml("""
                - {id: file, run: x, outputs: out/a.txt}
                - {id: folder, run: x, outputs: db/}
                - {run: x, inputs: out}
                - {run: x, inputs: "**/a.*"}
                - {run: x, inputs: [db/index, /no/such/folder/out/../out/a.txt]}
                - {run: x, inputs: [ou, "*.txt", log], outputs: log}
                """);
        assertThat(tasks.subList(2, 6))
                .extracting(Task::after)
                .containsExactly(List.of("file"), List.of("file"), List.of("folder", "file"), List.of());
    }

    @Test
    void faultsNameLineAndCause() {
        refused("t.yaml", "- {id: a, run: x, after: b}\n- {id: b, run: x, after: a}", "line 1", "a -> b -> a");
        refused("t.yaml", "- {run: x, inputs: p, outputs: q}\n- {run: x, inputs: q, outputs: p}", "reads 'p' from '2'");
        refused("t.yaml", "- {id: a, run: x, after: a}", "a -> a");
        refused("t.yaml", "- {id: a, run: x}\n- {id: a, run: x}", "line 2", "'a' is repeated", "line 1");
        refused("t.yaml", "- {id: a, run: x, each: {n: [1, 2]}}", "placeholder");
        refused("t.yaml", "- run: x\n  cpus: 1\n  cpus: 2", "line 3", "'cpus' is repeated");
        refused("t.yaml", "- {id: index, run: x}\n- {run: x, after: indx}", "line 2", "did you mean 'index'");
        refused("t.yaml", "- {run: x, after: 'z*'}", "matches no task");
        refused("t.yaml", "- run: x\n  retrys: 1", "line 2", "did you mean 'retries'");
        refused("t.yaml", "default: &d {cpus: 2}\ntasks: [{run: x}]", "did you mean 'defaults'");
        refused("t.yaml", "defaults: {cpus: many}\ntasks: [{run: x, cpus: 1}]", "line 1", "not a number");
        refused("t.yaml", "- run: x\n  work: NaN", "line 2", "work", "not a number");
        refused("t.yaml", "- {run: x, cpus: 1.5}", "whole number");
        refused("t.yaml", "- {run: x, memory: 4000000}", "no unit");
        refused("t.json", "[{\"run\": \"x\",\n\"memory\": 2048}]", "line 2", "no unit");
        refused("t.json", "{\"tasks\": [\n{\"run\" \"x\"}]}", "line 2", "not valid JSON");
        refused("t.yaml", "tasks:\n  - id: a", "line 2", "no 'run'");
        refused("t.yaml", "- run: echo a: b", "line 1", "quotes");
        refused("t.yaml", "- run: {s}", "quotes");
        refused("t.yaml", "- run: ! grep x", "quotes");
        refused("t.yaml", "- run: \"a\\0\"", "NUL");
        refused("t.yaml", "- run: x\n---\n- run: y", "line 3", "second document");
        refused("t.yaml", "- {run: x, env: [UNSET]}", "'UNSET' has no value");
        refused("t.yaml", "- {run: x, checkpointEvery: 1h}", "migrate");
        refused("t.yaml", "- {run: x, each: {s: {glob: '*.fq'}}}", "no file matches");
        refused("t.yaml", "- {run: x, each: {s: {lines: gone}}}", "line 1", "gone", "no such file");
        refused("t.yaml", "tasktable: 2", "version '2'");
        refused("t.yaml", "tasks: []", "no tasks");
        refused("t.yaml", "", "nothing");
    }

    @Test
    void limitsAreRefusedBeforeTheWorkIsDone(@TempDir Path folder) throws IOException {
        refused("t.yaml", "- {run: x, each: {a: {range: 1-99999999999}}}", "limit is 2,000,000");
        refused("t.yaml", "- {run: x, each: {a: {range: 1-9999}, b: {range: 1-9999}}}", "99980001 tasks");
        refused("t.yaml", "- {run: " + "x".repeat(1000) + ", each: {a: {range: 1-999999}}}", "too many characters");
        refused("t.yaml", "- run: " + "[".repeat(5000), "nested too deeply");
        refused("t.yaml", "- run: " + "x".repeat(Limits.LINE_LENGTH), "one line");
        StringBuilder aliases = new StringBuilder("x-0: &a0 [x, x]\n");
        for (int i = 1; i < 60; i++) {
            aliases.append("x-%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }
        refused("t.yaml", aliases.toString(), "aliases expand");
        refused(
                "t.yaml",
                "- {id: 'a{n}', run: x, each: &n {n: {range: 1-4000}}}\n- {run: x, each: *n, after: 'a*'}",
                "too many dependencies");
        try (RandomAccessFile huge =
                new RandomAccessFile(folder.resolve("t.yaml").toFile(), "rw")) {
            huge.setLength(Limits.BYTES + 1L);
        }
        assertThatThrownBy(() -> READER.read(folder.resolve("t.yaml"))).hasMessageContaining("too many bytes");
    }

    /** Scanning every id for each pattern would pass the limit on tries; recursion would overflow the stack. */
    @Test
    void manyPatternsAndLongChainsAreWithinLimits() {
        List<Task> tasks = yaml("""
                - {id: "a-{n}-{k}", run: x, each: {n: &n {range: 1-8000}, k: [x, y]}}
                - {id: "b{n}", run: x, each: {n: *n}, after: ["a-{n}-*", "*-{n}-y"]}
                """);
        assertThat(tasks.get(tasks.size() - 1).after()).containsExactly("a-8000-x", "a-8000-y");
        StringBuilder ring = new StringBuilder("run,after\n");
        for (int i = 1; i <= 20_000; i++) {
            ring.append("x,").append(i % 20_000 + 1).append('\n');
        }
        refused("t.csv", ring.toString(), "1 -> 2 -> 3", "(19980 more) -> 1");
    }
}
