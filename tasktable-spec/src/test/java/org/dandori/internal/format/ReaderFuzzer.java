package org.dandori.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.document.DocumentTable;
import org.dandori.internal.format.sweep.Sweep;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.table.TaskTable;

/**
 * A Jazzer target for every reader: any input gives a table that reads back equal, or an {@link InputException} that
 * is safe to print. The first character picks the reader. .ci/fuzz.sh runs it.
 */
public final class ReaderFuzzer {
    static final List<String> SEEDS = List.of(
            """
            yx-a: &a {cpus: 2, env: [A=1], requires: {os: linux}, timeout: 1h30m}
            defaults: {memory: 1.5G, secondsOn: {n: 1-01:00:00}}
            tasks:
              - {<<: *a, id: "a{s}{n}", each: {s: [x, "y z"], n: {range: "01-3:2,7"}}, run: [x, "{s}"], outputs: "{n}{s}"}
              - {run: x, after: "a[w-y]*", inputs: ["*x"], migrate: checkpoint, checkpointEvery: 5m, exclusive: yes}
            files: {a: {size: 1K, on: n, temporary: true}}
            """,
            "j{\"name\": \"n\", \"tasks\": [{\"id\": 1.10, \"run\": [\"x\"], \"memory\": 2e7}, {\"run\": \"y\", \"after\": 1.10}]}",
            "ctitle\nid;Run;work;after;env;requires.os;each.s\na;\"x \"\"y\"\"\";1,5;;A='1 2';linux;\nb{s};y {s};2;a;;;p q\n",
            """
            dJOB A {
            executable = $(x:y)
            arguments = "a 'b c' $(Process) $Fn(i) $(RETRY) $ENV(H)"
            request_memory = 1GB
            transfer_output_files = o
            transfer_output_remaps = "o = p"
            environment = A=1;B=2
            queue 2 i in (u, v)
            } DIR d
            SUBMIT-DESCRIPTION s {
            executable = e
            queue a,b from (
            1 2
            )
            }
            JOB B s
            FINAL C s NOOP
            VARS ALL_NODES APPEND x="\\"1"
            SCRIPT PRE B p $JOB
            SCRIPT POST A q $RETURN
            RETRY B 2 UNLESS-EXIT 3
            PARENT A CHILD B
            """,
            "sa \"$(b '{}' `c {.}`)\" ${x:-y} $((1+{#})) <<-E # {}\n{1}\nE\n|:::|p q|r|:::+|1|2",
            "p#!\n  # BEGIN TASKTABLE\n  # - run: x\n  #\n  # END TASKTABLE\n");

    private static final Path FOLDER = Path.of("/no/such/folder");

    private ReaderFuzzer() {}

    /** Writes the seeds into a folder. */
    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < SEEDS.size(); i++) {
            Files.writeString(Path.of(arguments[0], "seed-" + i), SEEDS.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] data) {
        read(new String(data, StandardCharsets.UTF_8));
    }

    static void read(String input) {
        // Without slashes no input can name a file that exists; without long numbers none is merely large.
        String text = input.replace('/', '_').replaceAll("(\\d\\d)\\d+", "$1");
        if (text.isEmpty() || text.contains("\\x") || text.contains("\\u") || text.contains("\\U")) {
            return;
        }
        TaskTable table;
        try {
            table = table(text.charAt(0), text.substring(1));
        } catch (InputException e) {
            if (String.valueOf(e.getMessage()).chars().anyMatch(Character::isISOControl)) {
                throw new AssertionError("a control character in the message", e);
            }
            return;
        } catch (CharacterCodingException e) {
            return;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        // A DAG states all its dependencies, whereas a table's inputs may imply more.
        if (text.charAt(0) != 'd'
                && !Tables.READER
                        .parse(Tables.json(table), "t.json")
                        .table()
                        .tasks()
                        .equals(Tables.withoutValues(table.tasks()))) {
            throw new AssertionError("reads back changed: " + Tables.json(table));
        }
    }

    private static TaskTable table(char reader, String text) throws IOException {
        LoadedTable loaded = switch (reader) {
            case 'y' -> Tables.READER.parse(text, "t.yaml");
            case 'j' -> Tables.READER.parse(text, "t.json");
            case 'c' -> Tables.READER.parse(text, "t.csv");
            case 'd' -> Tables.READER.parse(text, "t.dag");
            case 's' ->
                new Sweep(FOLDER, Map.of())
                        .standardInput(InputStream.nullInputStream())
                        .build(List.of(text.split("\\|", -1)));
            default -> {
                Source carried = CarriedTable.in(ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)), "p")
                        .orElseThrow(() -> new InputException("no table"));
                yield DocumentTable.read(carried, () -> new TableDraft("p", "p", FOLDER, Map.of()), Map.of())
                        .finish();
            }
        };
        return loaded.table();
    }
}
