package org.dandori.internal.packing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.dandori.internal.folder.submission.Declarations;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.SweptValues;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackingTest {
    @TempDir
    Path folder;

    private static Task swept(int index, String text) {
        return Task.builder("t" + index, new Command.Argv(List.of("run", text, "--fixed")))
                .env(Map.of("A", text, "B", "same"))
                .values(SweptValues.of(List.of("z", "a"), List.of(text, "x" + index % 7)))
                .build();
    }

    @Test
    void everyTextComesBackAsItWas() throws IOException {
        List<IntFunction<String>> sorts = List.of(
                index -> "out/" + (995 + 3 * index) + ".txt",
                index -> Integer.toString(500 - index),
                index -> "%04d".formatted(index),
                index -> index == 700 ? "7000" : Integer.toString(index),
                index -> "a".repeat(index % 3),
                index -> "é" + Character.toString(0x1F600 + index % 50) + "\n\"");
        for (IntFunction<String> sort : sorts) {
            List<Task> plain = IntStream.range(0, AlikeTasks.SIZE)
                    .mapToObj(index -> swept(index, sort.apply(index)))
                    .toList();
            AlikeTasks page = TaskPages.packedIn(new TaskPages(plain)).get(0);
            List<Task> read = TaskPages.of(List.of(Json.read(text(page), AlikeTasks.class)));
            assertThat(read).as(sort.apply(1)).isEqualTo(plain);
            assertThat(read.get(9).values().keySet()).containsExactly("z", "a");
        }
    }

    private static String text(AlikeTasks page) {
        return new String(Json.bytes(page), StandardCharsets.UTF_8);
    }

    @Test
    void aTaskThatDiffersOtherwiseKeepsItsPagePlain() {
        List<Task> plain = new ArrayList<>(IntStream.range(0, 3001)
                .mapToObj(index -> swept(index, "v" + index))
                .toList());
        TaskPages pages = new TaskPages(plain);
        for (List<Task> each : List.of(plain, pages)) {
            each.set(1999, each.get(1999).toBuilder().cpus(2).build());
        }
        assertThat(pages.equals(plain)).isTrue();
        assertThat(TaskPages.examples(pages)).hasSize(1 + 1000 + 1 + 1);
        assertThat(TaskPages.placesWhere(pages, task -> task.cpus() == 2)).containsExactly(1999);
        assertThat(TaskPages.part(pages, 1000, 4000)).hasSize(1000);
    }

    @Test
    void aPageThatCouldNotBeUnpackedIsRefusedAsItIsRead() {
        String first = "{\"first\":{\"id\":\"1\",\"run\":\"a\",\"values\":{\"i\":\"1\"}},\"columns\":[";
        String ids = "{\"slot\":0,\"step\":1,\"ends\":\"\"}";
        for (String columns : List.of(
                "",
                ids + "," + ids,
                ids + ",{\"slot\":3,\"step\":1,\"ends\":\"\"}",
                ids + ",{\"slot\":1,\"ends\":\"AAAA\"}",
                ids + ",{\"slot\":1,\"ends\":\"" + "A".repeat(5334) + "==\"}",
                ids + ",{\"slot\":1,\"step\":1,\"ends\":\"\",\"prefix\":\"" + "x".repeat(5000) + "\"}")) {
            assertThatThrownBy(() -> Json.read(first + columns + "]}", AlikeTasks.class))
                    .isInstanceOf(MalformedException.class)
                    .hasMessageContaining("packed tasks");
        }
    }

    @Test
    void anIndexForgetsItsNewestIds() {
        List<String> ids =
                IntStream.range(0, 100).mapToObj(index -> "t" + index).toList();
        IdIndex index = new IdIndex(ids::get, 0);
        ids.forEach(id -> assertThat(index.add(id)).isNegative());
        assertThat(index.add("t42")).isEqualTo(42);
        index.truncate(10);
        assertThat(ids.stream().map(index::placeOf).filter(place -> place >= 0))
                .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    private List<Task> sweep(String run, String range) {
        return new TableReader(folder, Map.of())
                .parse("tasks: [{id: 't{i}', run: " + run + ", each: {i: {range: " + range + "}}}]", "t.yaml")
                .table()
                .tasks();
    }

    /** Each of these has a task that needs something which the first does not. */
    @Test
    void aTaskOfALargeSweepIsReadAsItWouldBeAlone() throws IOException {
        Files.writeString(folder.resolve("simulate"), "#!/bin/sh\ncat settings.txt\n");
        Files.writeString(folder.resolve("settings.txt"), "");
        Files.writeString(folder.resolve("1500"), "[[ -e a ]]");
        Files.writeString(folder.resolve("data500"), "");
        Files.writeString(folder.resolve("500.py"), "");
        Map<String, String> environment = Map.of("BASH_FUNC_show%%", "() { cat data$1\n}");
        for (String run : List.of(
                "'./simulate {i}'",
                "[./simulate, '--seed={i}']",
                "'cat data{i}'",
                "'show {i}'",
                "'python3 -m {i}'",
                "'. {i}'")) {
            Declarations whole = new Declarations(folder, environment, sweep(run, "1-2000"));
            for (int number : List.of(2, 500, 1001, 1500)) {
                Declarations alone = new Declarations(folder, environment, sweep(run, "" + number));
                assertThat(whole.tasks().get(number - 1))
                        .as(run)
                        .isEqualTo(alone.tasks().get(0));
                assertThat(whole.staying().get("t" + number))
                        .isEqualTo(alone.staying().get("t" + number));
            }
        }
        assertThat(TaskPages.packedAt(
                        new Declarations(folder, environment, sweep("'./simulate {i}'", "1-1000")).tasks(), 0))
                .isNotNull();
    }

    @Test
    void aFaultLateInASweepRefusesItAll() {
        assertThatThrownBy(() -> sweep("'echo {i}'", "'1-2500,2400'"))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("the id 't2400' is repeated");
    }
}
