package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.internal.json.Json;
import org.dandori.internal.text.SweptValues;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.FolderUse;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;

/** Tasks have a hand-written JSON form. Each golden file is what that release wrote for the table here. */
class PinnedTasksTest {
    private static Task.Builder plain(String id) {
        return Task.builder(id, new Command.Shell("true"));
    }

    /** Every field and choice of the first release. */
    static TaskTable first() {
        List<Task> tasks = new ArrayList<>();
        tasks.add(plain("plain").build());
        tasks.add(Task.builder("full", new Command.Argv(List.of("align", "a b")))
                .after(List.of("plain"))
                .order(-1.5)
                .work(8)
                .secondsOn(Map.of("fast", 2.5))
                .kind("aligner")
                .cpus(2)
                .gpus(1)
                .memory(1L << 33)
                .memoryWeight(3)
                .exclusive(true)
                .requires(new Requirements(
                        List.of("x86_64"),
                        List.of("linux"),
                        List.of("lab"),
                        List.of("fast"),
                        List.of("ssd"),
                        List.of("/data")))
                .env(Map.of("MODE", "quick"))
                .dir("work")
                .shell("/bin/bash")
                .setup(". ./env.sh")
                .timeout(90)
                .retries(3)
                .inputs(List.of("in"))
                .outputs(List.of("out"))
                .build());
        tasks.add(plain("racing").repeatable(true).build());
        tasks.add(plain("gang").ranks(4).migrate(Migrate.NEVER).build());
        tasks.add(
                plain("saving").migrate(Migrate.CHECKPOINT).checkpointEvery(60).build());
        tasks.add(plain("dumped").migrate(Migrate.SNAPSHOT).build());
        return new TaskTable("all", "auto", tasks, Map.of("out", new DataFile(5, List.of("fast"), true)));
    }

    private static void assertPinned(TaskTable table, String file) throws IOException {
        String golden = Files.readString(Pinned.FOLDER.resolve(file)).strip();
        assertThat(Json.text(table)).isEqualTo(golden);
        assertThat(Json.read(golden, TaskTable.class)).isEqualTo(table);
    }

    @Test
    void theFirstReleasesTasksAreWrittenAndReadAsItDid() throws IOException {
        assertPinned(first(), "tasks-1.json");
    }

    @Test
    void theSecondReleasesFieldsKeepTheirNames() throws IOException {
        List<Task> tasks = List.of(
                plain("a").image("a.sif").strict(true).folder(FolderUse.SHARED).build(),
                plain("g")
                        .gpuShare(0.25)
                        .gpuMemory(1L << 32)
                        .gpuModels(List.of("*4090*"))
                        .build(),
                plain("z")
                        .afterAny(List.of("a"))
                        .memory(1L << 30)
                        .memoryMax(1L << 32)
                        .uses(Map.of("matlab", 2))
                        .build(),
                plain("b")
                        .folder(FolderUse.PRIVATE)
                        .inputs(List.of("in"))
                        .found(List.of("in"))
                        .build(),
                plain("c")
                        .folder(FolderUse.ANY)
                        .values(SweptValues.of(List.of("seed", "rate"), List.of("007", "0.1")))
                        .build());
        assertPinned(
                new TaskTable("more", null, tasks, Map.of("out", new DataFile(0, List.of(), false, true))),
                "tasks-2.json");
    }
}
