package org.dandori.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.junit.jupiter.api.Test;

class RoundTripTest {
    private static final List<String> PIECES =
            List.of("a", "no", "010", " ", "é", "\n", "\"", "'", "\\", "{s}", "*", "#", ": ", "\033", "null");

    private static String text(Random random) {
        StringBuilder text = new StringBuilder("t");
        random.ints(random.nextInt(4), 0, PIECES.size()).forEach(piece -> text.append(PIECES.get(piece)));
        return text.toString();
    }

    private static TaskTable table(Random random) {
        List<Task> tasks = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Command run = random.nextBoolean() ? new Command.Shell(text(random)) : Tables.argv(text(random), "");
            Task.Builder task = Task.builder(text(random) + "." + i, run).kind(text(random));
            if (i > 0 && random.nextBoolean()) {
                List<String> one = List.of(text(random));
                task.after(List.of(tasks.get(random.nextInt(i)).id()))
                        .order(random.nextGaussian() * 1e20)
                        .work(random.nextDouble() / 1e6)
                        .secondsOn(Map.of(text(random), 0.0, "node", random.nextDouble() / 1e4))
                        .cpus(1 + random.nextInt(9))
                        .gpus(random.nextInt(3))
                        .memory(random.nextLong() >>> (14 + random.nextInt(50)))
                        .memoryWeight(random.nextDouble())
                        .exclusive(random.nextBoolean())
                        .requires(new Requirements(one, one, one, one, one, one))
                        .env(Map.of(text(random), text(random), "EMPTY", ""))
                        .dir(text(random))
                        .shell(text(random))
                        .setup(text(random))
                        .timeout(random.nextDouble() * 1e9)
                        .retries(random.nextInt(5))
                        .migrate(random.nextBoolean() ? Migrate.CHECKPOINT : Migrate.SNAPSHOT)
                        .checkpointEvery(random.nextInt(100))
                        .repeatable(random.nextBoolean())
                        .ranks(1 + random.nextInt(4))
                        .inputs(List.of("in/" + text(random)))
                        .outputs(List.of("out/" + text(random)));
            }
            tasks.add(task.build());
        }
        DataFile file = new DataFile(random.nextInt(5000), List.of(text(random)), random.nextBoolean());
        return new TaskTable(text(random), random.nextBoolean() ? null : "fifo", tasks, Map.of(text(random), file));
    }

    @Property(seed = "3", tries = 200)
    void aTableComesBackEqual(@ForAll Random random) throws IOException {
        TaskTable table = table(random);
        assertThat(Json.read(Json.bytes(table), TaskTable.class)).isEqualTo(table);
        assertThat(Tables.READER.parse(Tables.json(table), "t.json").table()).isEqualTo(table);
    }

    @Property(seed = "3", tries = 1000)
    void damageGivesATableOrAMessage(@ForAll Random random) {
        StringBuilder text = new StringBuilder(ReaderFuzzer.SEEDS.get(random.nextInt(ReaderFuzzer.SEEDS.size())));
        for (int edits = random.nextInt(4); edits > 0; edits--) {
            int at = 1 + random.nextInt(text.length() - 1);
            text.replace(at, at + random.nextInt(3), PIECES.get(random.nextInt(PIECES.size())));
        }
        ReaderFuzzer.read(text.toString());
    }

    record Sent(List<Task> tasks) {}

    @Test
    void theWireLeavesOutDefaultsAndSharesEqualValues() throws IOException {
        assertThat(Json.text(Task.builder("a", new Command.Shell("x")).memory(5).build()))
                .isEqualTo("{\"id\":\"a\",\"run\":\"x\",\"memory\":5}");
        List<Task> sent =
                Tables.yaml("- {run: x, each: {n: {range: 1-100}}, env: {A: 1, B: 2}, requires: {os: linux}}");
        Task[] read = Json.read(Json.bytes(new Sent(sent)), Sent.class).tasks().toArray(Task[]::new);
        assertThat(read[98].env()).isSameAs(read[99].env());
        assertThat(read[98].requires()).isSameAs(read[99].requires());
        assertThat(read[98].run()).isSameAs(read[99].run());
    }

    @Test
    void theWireRefusesWhatIsNotATask() {
        for (String text :
                List.of("{'id':'a'}", "{'id':'a','run':'x','cpus':0}", "{'id':'a','run':'x','new':1}", "[]")) {
            assertThatThrownBy(() -> Json.read(text.replace('\'', '"'), Task.class))
                    .isInstanceOf(MalformedException.class);
        }
    }
}
