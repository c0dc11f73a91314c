package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reuse on one machine. Each task notes in {@code ran} that it did. */
class ReuseTest {
    private static final String TABLE = """
            files: {mid/upper: {temporary: true}}
            tasks:
            - {id: upper, run: "echo upper >> ran; ./up < words > mid/upper", inputs: [words], outputs: [mid/upper]}
            - {id: size, run: "echo size >> ran; wc -c < mid/upper > size", inputs: [mid/upper], outputs: [size]}
            - {id: report, run: "echo report >> ran; echo $UNIT $(cat size) > report", after: size, outputs: [report], env: {UNIT: bytes}}
            - {id: apart, run: "echo apart >> ran; mkdir -p tree; echo leaf > tree/leaf", outputs: [tree]}
            """;

    private Lab lab;

    private List<String> ran(String table, String... options) throws IOException {
        lab.write("ran", "");
        lab.admin()
                .pipe(
                        table,
                        Stream.concat(Stream.of("run", "-"), Stream.of(options)).toArray(String[]::new))
                .succeeded();
        return lab.read("ran").lines().sorted().toList();
    }

    private String rehearse(String table) {
        return lab.admin().pipe(table, "run", "-", "--dry-run").succeeded().out();
    }

    @Test
    void onlyWhatAnEditAffectsRunsAgain(@TempDir Path root) throws IOException {
        try (Lab opened = new Lab(root)) {
            lab = opened;
            lab.write("words", "abc\n");
            Files.setPosixFilePermissions(
                    lab.write("up", "#!/bin/sh\ntr a-z A-Z\n"), PosixFilePermissions.fromString("rwx------"));
            assertThat(ran(TABLE)).containsExactly("apart", "report", "size", "upper");
            assertThat(lab.work().resolve("mid/upper")).doesNotExist();
            assertThat(ran(TABLE)).isEmpty();

            lab.write("words", "abc\n");
            assertThat(ran(TABLE.replace("id: apart", "id: renamed")))
                    .as("only dates and ids differ")
                    .isEmpty();

            lab.write("words", "xyz\n");
            assertThat(rehearse(TABLE))
                    .containsPattern("upper +run +the input 'words' changed")
                    .containsPattern("size +maybe run")
                    .containsPattern("apart +reuse");
            assertThat(ran(TABLE)).as("the size comes out the same").containsExactly("size", "upper");

            lab.write("up", "#!/bin/sh\ntr -d x\n");
            assertThat(ran(TABLE)).containsExactly("report", "size", "upper");
            assertThat(lab.read("report")).isEqualTo("bytes 3\n");

            lab.write("tree/leaf", "edited\n");
            String table = TABLE.replace("UNIT: bytes", "UNIT: octets");
            assertThat(rehearse(table)).contains("its env changed", "the output 'tree/leaf' changed");
            assertThat(ran(table, "--only", "rep*")).containsExactly("report");
            assertThat(ran(table, "--only", "report", "--force")).containsExactly("report");
            assertThat(ran(table.replace("wc -c", "wc -l")))
                    .as("a deleted input is made again")
                    .containsExactly("apart", "report", "size", "upper");
            assertThat(ran(table, "--force")).hasSize(4);

            assertThat(lab.admin()
                            .pipe(table, "run", "-", "--only", "nothing")
                            .exited(2)
                            .err())
                    .contains("matches no task");
            assertThat(lab.admin()
                            .run("run", "--outputs", "absent", "--", "true")
                            .exited(1)
                            .err())
                    .contains("declared output 'absent'");
            Files.delete(lab.work().resolve("words"));
            assertThat(lab.admin().pipe(table, "run", "-").exited(2).err())
                    .contains("task 'upper': the input 'words' is not in");
        }
    }
}
