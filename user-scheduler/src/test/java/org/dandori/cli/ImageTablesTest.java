package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.folder.submission.Declarations;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Named;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is made of a task with an image before any node sees it. */
class ImageTablesTest {
    private static final Map<String, String> VARIABLES = Map.of("PATH", "/usr/bin:/bin");

    @TempDir
    Path folder;

    private static Task.Builder task(String text) {
        return Task.builder("t", new Command.Shell(text)).outputs(List.of("out"));
    }

    @Test
    void theImageStandsForTheSystemsProgramsAndFilesUnlessTheyAreBrought() throws IOException {
        for (String file : List.of("a.sif", "script.sh", "data")) {
            Files.writeString(folder.resolve(file), "cat data /etc/passwd");
        }
        NameReader reader = new NameReader(folder, VARIABLES);
        Task.Builder task = task("timeout 5 sh script.sh >out");
        assertThat(reader.read(task.build()).files()).contains("/etc/passwd");
        assertThat(reader.read(task.build()).programs()).containsKey("cat");

        Named inImage = reader.read(task.image("./a.sif").build());
        assertThat(inImage.files()).containsExactlyInAnyOrder("a.sif", "script.sh", "data");
        assertThat(inImage.programs()).isEmpty();
        assertThat(NameReader.programWords(task.build(), VARIABLES)).isEmpty();
        assertThat(reader.read(task.inputs(List.of("/etc/grou?")).build()).files())
                .contains("/etc/passwd");
    }

    @Test
    void aTaskWaitsForTheTaskThatMakesItsImage() throws IOException {
        Task maker = task("true").id("maker").outputs(List.of("a.tar")).build();
        Task user = task("true").outputs(List.of()).image(folder + "/a.tar").build();

        Task declared = new Declarations(folder, VARIABLES, List.of(maker, user))
                .tasks()
                .get(1);

        assertThat(declared.after()).containsExactly("maker");
        assertThat(declared.inputs()).containsExactly("a.tar");
        assertThat(declared.requires().paths()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image: No Such                     | neither a reference
            image: absent.sif                  | no task outputs it
            image: ./                          | is a folder
            image: a.sif, migrate: snapshot    | no snapshot
            """)
    void aFaultNamesItsLine(String fields, String message) throws IOException {
        Files.writeString(folder.resolve("t.yaml"), "- run: a\n- {run: b, " + fields + "}\n");
        assertThat(InProcess.run(folder, "run", "--dry-run", "t.yaml").exited(2).err())
                .contains("t.yaml, line 2", message);
    }

    @ParameterizedTest
    @CsvSource({"auto", "fifo", "ring"})
    void aPlanKeepsImagesToNodesThatCanRunThem(String policy) throws IOException {
        Files.writeString(folder.resolve("lab.yaml"), """
                nodes:
                  - {name: bare, speed: 9, containers: none}
                  - {name: oci, speed: 5, containers: podman}
                  - {name: any}
                """);
        Files.writeString(folder.resolve("t.yaml"), """
                defaults: {image: a.tar}
                tasks: [{run: a, image: a.sif}, {run: a}, {run: a, image: none}]
                """);
        List<String> nodes = InProcess.run(
                        folder, "plan", "t.yaml", "--domain", "lab.yaml", "--json", "--steps", "20", "--policy", policy)
                .succeeded()
                .json()
                .findValuesAsText("node");
        assertThat(nodes.get(0)).isEqualTo("any");
        assertThat(nodes.get(1)).isIn("oci", "any");

        Files.writeString(folder.resolve("t.yaml"), "- {run: a, image: a.sif, requires: {node: oci}}");
        assertThat(InProcess.run(folder, "plan", "t.yaml", "--domain", "lab.yaml")
                        .exited(2)
                        .err())
                .contains("line 1", "needs Apptainer for its image");
    }
}
