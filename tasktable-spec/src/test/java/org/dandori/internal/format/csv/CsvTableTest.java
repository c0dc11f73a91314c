package org.dandori.internal.format.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.dandori.internal.format.Tables.READER;
import static org.dandori.internal.format.Tables.refused;
import static org.dandori.internal.format.Tables.yaml;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;

class CsvTableTest {
    private static final String CLEAN = """
            id,run,work,memory,after,inputs
            a,"echo 1,2",1.5,2G,,'my file' b
            010,true,2,,a,
            """;

    @Test
    void sheetsAsPeopleSaveThem() {
        List<Task> expected = yaml("""
                - {id: a, run: "echo 1,2", work: 1.5, memory: 2G, inputs: [my file, b]}
                - {id: 010, run: true, work: 2, after: a}
                """);
        for (String sheet : List.of(
                CLEAN,
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                "Run of March\n\n" + CLEAN.replace("\n010", "\n\n,,,,,\n# a note\n010"),
                CLEAN.replace("id,run,work", " ID , \"Run\" ,WORK").replace("\n", ",,\n"),
                CLEAN.replace("inputs", "inputs,# why").replace("' b", "' b,because"),
                "sep=;\nid;run;work;memory;after;inputs\na;echo 1,2;1,500;2 GB;;\"'my file' b\"\n010;true;2,0;;a",
                "id\trun\twork\tmemory\tafter\tinputs\na\techo 1,2\t1,5\t2GiB\t\t'my file' b\n010\ttrue\t2\t\ta")) {
            assertThat(READER.parse(sheet, "t.csv").table().tasks()).as(sheet).isEqualTo(expected);
            assertThat(READER.read(new ByteArrayInputStream(sheet.getBytes(StandardCharsets.UTF_8)))
                            .table()
                            .tasks())
                    .isEqualTo(expected);
        }
    }

    @Test
    void mappingsTakeACellOrColumns() {
        assertThat(READER.parse("""
                                run,env,env.B,requires,Requires.Labels,Seconds On,each.s,Memory Weight
                                x {s},A='1 2',3,"os=linux node=p,q",u v,p=2m,a b,4
                                """, "t.csv").table().tasks()).isEqualTo(yaml("""
                        - run: x {s}
                          env: {A: 1 2, B: 3}
                          requires: {os: linux, node: [p, q], labels: [u, v]}
                          secondsOn: {p: 120}
                          each: {s: [a, b]}
                          memoryWeight: 4
                        """));
    }

    @Test
    void oneColumnKeepsItsCommas() {
        assertThat(READER.parse("run\ncut -d, -f1; true\n", "t.csv").table().tasks())
                .isEqualTo(yaml("- run: cut -d, -f1; true"));
    }

    @Test
    void faultsNameTheLine() {
        refused("t.csv", "title\n\nrun,cpus\n\"a\nb\",1\n\nx,two\n", "line 7", "cpus", "not a number");
        refused("t.csv", "run,cpus\r\na,1\r\nx,0", "line 3", "too small");
        refused("t.csv", "id,rnu\na,x", "line 1", "did you mean 'run'");
        refused("t.csv", "id,cpus\na,1", "no 'run' column");
        refused("t.csv", "run,Run\na,b", "repeated");
        refused("t.csv", "id,run\na,echo 1,2", "line 2", "column 3");
        refused("t.csv", "id,run\na,x\nb,\"x\nc,y\n", "line 3", "must end with");
        refused("t.csv", "run,work\nx,\"1,234\"", "line 2", "ambiguous");
        refused("t.csv", "run;work\nx;1.234\nx;0,5", "line 2", "ambiguous");
        refused("t.csv", "id,run,after\na,x,\nb,x,\nc,x,\"a,b\"", "line 4", "spaces between");
        refused("t.csv", "a,echo\n", "names the columns");
    }
}
