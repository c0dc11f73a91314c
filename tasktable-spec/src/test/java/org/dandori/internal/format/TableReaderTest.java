package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.internal.format.Tables.READER;
import static org.dandori.internal.format.Tables.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableReaderTest {
    private static final String TABLE = "tasks:\n\n  - run: ./é\n    cpus: 2\n";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static String marked(String mark, String table) {
        return ("BEGIN TASKTABLE\n" + table + "END TASKTABLE")
                .replaceAll("(?m)^", mark)
                .replaceAll("(?m) +$", "");
    }

    @Test
    void programsCarryTables() throws IOException {
        for (String program : List.of(
                "#!/bin/sh\necho 'BEGIN TASKTABLE'\n" + marked("# ", TABLE) + "\nexit\n",
                marked("    // ", TABLE).replace("\n", "\r\n"),
                "/*" + marked(" * ", TABLE).substring(2) + " */",
                "T = \"\"\"" + marked("", TABLE) + "\"\"\"",
                "\177ELF\0\0\0BEGIN TASKTABLE\n\0other" + marked("", TABLE) + "more\0")) {
            LoadedTable loaded = READER.read(file("program.x", program));
            assertThat(loaded.table().tasks()).isEqualTo(yaml(TABLE));
            assertThat(loaded.table().name()).isEqualTo("program");
        }
    }

    @Test
    void jarsCarryTables() throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(folder.resolve("a.jar")))) {
            jar.putNextEntry(new ZipEntry("META-INF/tasktable.yaml"));
            jar.write(TABLE.getBytes(StandardCharsets.UTF_8));
        }
        assertThat(READER.read(folder.resolve("a.jar")).table().tasks()).isEqualTo(yaml(TABLE));
    }

    @Test
    void faultsInAScriptHaveItsLineNumbers() throws IOException {
        Path script = file("a.sh", "#!/bin/sh\n" + marked("# ", TABLE.replace("2", "two")));
        assertThatThrownBy(() -> READER.read(script)).hasMessageContaining("a.sh, line 6: cpus");
        Path open = file("b.sh", "\n# BEGIN TASKTABLE\n# tasks:\n");
        assertThatThrownBy(() -> READER.read(open)).hasMessageContainingAll("line 2", "no END TASKTABLE");
    }

    @Test
    void aProgramWithoutATableIsNotOne() throws IOException {
        assertThat(READER.find(file("a.sh", "#!/bin/sh\n[ -d x ]\nrun\n"))).isEmpty();
        assertThat(READER.find(Path.of("/bin/sh"))).isEmpty();
        assertThat(READER.find(file("jobs.txt", TABLE))).isPresent();
        assertThatThrownBy(() -> READER.read(Path.of("gone.yaml"))).hasMessage("gone.yaml: no such file");
        assertThatThrownBy(() -> READER.read(folder)).hasMessageContaining("folder");
    }

    @Test
    void standardInputTakesEveryForm() {
        for (String text : List.of(
                TABLE,
                "{tasks: [{run: ./é, cpus: 2}]}",
                "{\n\t\"tasks\": [{\"run\": \".\\/é\", \"cpus\": 2}]}",
                "run,cpus\n./é,2")) {
            assertThat(READER.read(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)))
                            .table()
                            .tasks())
                    .isEqualTo(yaml(TABLE));
        }
    }

    @Test
    void otherEncodingsAreNamed() throws IOException {
        Path table = Files.writeString(folder.resolve("a.yaml"), TABLE, StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> READER.read(table)).hasMessageContaining("save it as UTF-8");
    }

    @Test
    void theRenderSampleIsWhole() {
        for (String name : List.of("table.yaml", "small.yaml")) {
            LoadedTable sample = READER.read(Path.of(System.getProperty("dandori.root"), "samples", "render", name));
            List<Task> tasks = sample.table().tasks();
            assertThat(sample.warnings()).isEmpty();
            assertThat(tasks.subList(1, tasks.size()))
                    .allMatch(task -> task.after().contains("compile"));
            assertThat(tasks.get(tasks.size() - 1).after()).hasSize(tasks.size() - 1);
        }
    }
}
