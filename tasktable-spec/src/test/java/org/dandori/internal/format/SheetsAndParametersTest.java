package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.dandori.internal.format.Tables.argv;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.Parameters;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SheetsAndParametersTest {
    private static final String ROWS = """
            - each: {s: {rows: s.csv}}
              id: "{s.Sample ID}"
              run: [align, "{s.reads}", "{s.reads/.}"]
            """;

    @TempDir
    Path folder;

    private LoadedTable read(String table, String... settings) {
        return new TableReader(folder, Map.of())
                .settings(Parameters.parseSettings(List.of(settings)))
                .parse(table, "t.yaml");
    }

    private LoadedTable withSheet(String sheet, String table) throws IOException {
        Files.writeString(folder.resolve("s.csv"), sheet);
        return read(table);
    }

    @Test
    void aSheetReadsTheSameHoweverItWasSaved() throws IOException {
        for (String sheet : List.of(
                "Sample ID,reads\n007,in/a b.fq\nno,c.fq\n",
                "\uFEFFSAMPLE_ID ; Reads\r\n007;\"in/a b.fq\"\r\n;\r\nno ; c.fq",
                "Reads\n\n#sample id\treads\tnote\n007\tin/a b.fq\n# later\nno\tc.fq\tx, y\n",
                ",reads,Sample ID,,\n0,in/a b.fq,007,,\n,reads,Sample ID,,\n1,c.fq,no,,\n",
                "note\tSample ID\treads\n\t007\tin/a b.fq\n\tno\tc.fq\n")) {
            LoadedTable loaded = withSheet(sheet, ROWS);
            assertThat(Tables.ids(loaded.table().tasks())).as(sheet).containsExactly("007", "no");
            assertThat(loaded.table().tasks())
                    .extracting(Task::run)
                    .containsExactly(argv("align", "in/a b.fq", "a b"), argv("align", "c.fq", "c"));
            assertThat(loaded.warnings()).isEmpty();
        }
    }

    @Test
    void aSpaceAtTheEndOfALineIsNamed() throws IOException {
        LoadedTable loaded = withSheet("a\nb \n", "tasks: [{each: {s: {lines: s.csv}}, run: [echo, '{s}']}]");
        assertThat(loaded.warnings()).singleElement().asString().contains("'b ' begins or ends with a space");
    }

    @Test
    void aCommentThatCouldBeARowIsNamed() throws IOException {
        for (String row : List.of("# 8,b.fq", "#8,")) {
            LoadedTable loaded = withSheet("Sample ID,reads\n7,a.fq\n" + row + "\n#9,c.fq\n", ROWS);
            assertThat(Tables.ids(loaded.table().tasks())).hasSize(2);
            assertThat(loaded.warnings()).singleElement().asString().contains("s.csv", "8' starts with #");
        }
    }

    @Test
    void aCellStaysOneWordAndRowsMultiplyWithOtherNames() throws Exception {
        List<Task> tasks = withSheet("Patient's name,No.,kind\n\"O'Neil, $(x) \"\"y\"\"\",1,a\nb,2,c\n", """
                params: {q: 20}
                tasks:
                  - each: {s: {rows: s.csv}, n: [1, 2]}
                    run: printf '[%s]' {s.Patient's name} {s.No.} {n} {q}
                """)
                .table()
                .tasks();
        assertThat(tasks).hasSize(4);
        assertThat(Tables.run(tasks.get(1), folder, 0)).isEqualTo("[O'Neil, $(x) \"y\"][1][2][20]");
        assertThat(tasks.get(2).values())
                .containsExactly(
                        entry("s.Patient's name", "b"),
                        entry("s.No.", "2"),
                        entry("s.kind", "c"),
                        entry("n", "1"),
                        entry("q", "20"));
    }

    @Test
    void faultsInASheetNameTheirPlace() {
        Map.of(
                        "Sample ID,read\na,b\n",
                                "t.yaml, line 1: rows: s.csv has no column for {s.reads}; did you mean 'read'?",
                        "Sample ID,reads\na,b,c\n", "s.csv, line 2: 'c' is in column 3, which has no name",
                        "Sample ID,reads\na,b\n\na,c\n", "(for s.csv, line 4)",
                        "Sample ID,Reads,READS\na,b,c\n", "s.csv, line 1: columns 2 and 3 are both named",
                        "Sample ID,reads\na,\"b\n", "s.csv, line 2: a cell that starts with",
                        "Sample ID,reads\n", "no rows of values",
                        "", "no rows of values")
                .forEach((sheet, message) ->
                        assertThatThrownBy(() -> withSheet(sheet, ROWS)).hasMessageContaining(message));
        assertThatThrownBy(() -> withSheet("a,b\n1,2\n", "- {each: {s: {rows: s.csv}}, run: 'x {s}'}"))
                .hasMessageContaining("write {s.COLUMN}; its columns are 'a', 'b'");
    }

    @Test
    void doubtfulCellsAreWarnedOf() throws IOException {
        assertThat(withSheet("Sample ID;reads\na;0,5\nb\n", ROWS).warnings())
                .satisfiesExactly(
                        empty -> assertThat(empty).startsWith("s.csv, line 3: the column 'reads' is empty"),
                        comma -> assertThat(comma).startsWith("s.csv, line 2: '0,5'"));
    }

    @Test
    void anyNameHasPathForms() {
        LoadedTable loaded =
                read("- {each: {f: [a/b.c.d]}, run: [x, '{f.}', '{f/}', '{f//}', '{f/.}'], outputs: ['o/{f/.}']}");
        assertThat(loaded.table().tasks().get(0).run()).isEqualTo(argv("x", "a/b.c", "b.c.d", "a", "b.c"));
        assertThat(loaded.table().tasks().get(0).outputs()).containsExactly("o/b.c");
        assertThat(loaded.warnings()).isEmpty();
    }

    @Test
    void parametersFillEveryPartWhereverTheyStand() {
        String params = "params: {q: 20, n: 2, out: 'q{q}'}\n";
        String rest = """
                name: run-{q}
                files: {"{out}": {temporary: true}}
                defaults: {memory: "{n}G"}
                tasks:
                  - each: {i: {range: "1-{n}"}}
                    run: x {q} ${q} > {out}/{i}
                """;
        for (String table : List.of(params + rest, rest + params)) {
            assertThat(read(table).table().tasks()).hasSize(2);
            LoadedTable loaded = read(table, "q=1", "q=a b", "n=3");
            assertThat(loaded.table().name()).isEqualTo("run-a b");
            assertThat(loaded.table().files()).containsOnlyKeys("qa b");
            assertThat(loaded.table().tasks().get(2).run()).isEqualTo(new Command.Shell("x 'a b' ${q} > 'qa b'/3"));
            assertThat(loaded.table().tasks().get(2).memory()).isEqualTo(3L << 30);
            assertThat(loaded.warnings()).isEmpty();
        }
    }

    @Test
    void aSettingThatWouldChangeNothingIsRefused() {
        String tasks = "tasks: [{run: 'x {quality}'}]\n";
        assertThatThrownBy(() -> read("params: {quality: 1}\n" + tasks, "qualty=2"))
                .hasMessageContainingAll("line 1", "did you mean 'quality'");
        assertThatThrownBy(() -> read(tasks, "q=2")).hasMessageContaining("there is no {q} in it");
        assertThatThrownBy(() -> read(tasks, "q")).hasMessageContaining("NAME=VALUE");
        assertThatThrownBy(() -> read("params:\n  quality:\n" + tasks))
                .hasMessageContainingAll("line 2", "--set quality=VALUE");
        assertThatThrownBy(() -> read("params: {a: '{b}', b: 1}\n" + tasks)).hasMessageContaining("below it");
        assertThatThrownBy(() -> read("params: {q: 1}\ntasks: [{each: {q: [2]}, run: 'x {q}'}]"))
                .hasMessageContaining("is a parameter too");
        assertThat(read("params: {quality: 1, r: 2}\n" + tasks).warnings())
                .singleElement()
                .asString()
                .contains("no field uses {r}");
    }
}
