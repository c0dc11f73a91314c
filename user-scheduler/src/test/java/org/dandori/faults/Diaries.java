package org.dandori.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import org.dandori.cli.Lab;

/**
 * Tasks that write down all they do. The attempts of a task append to one file, so its order shows whether two ever
 * computed at once, with no clocks compared.
 */
final class Diaries {
    private static final int CHAINS = 12;

    /** Long enough to outlast a lease and its margin. A task that has been lost twice hurries, lest it be given up. */
    private static final int MOST_STEPS = 40;

    private static final String TASK = """
            note() { echo "$DANDORI_ATTEMPT $1" >>"diaries/$DANDORI_JOB-$DANDORI_TASK"; }
            trap 'note cleanup; exit 143' TERM
            note begin
            [ -z "$2" ] || grep -q end "diaries/$DANDORI_JOB-$2" || note early
            steps=$1
            [ "$DANDORI_ATTEMPT" -le 2 ] || steps=1
            while [ "$steps" -gt 0 ] && [ ! -e calm ]; do
                sleep 0.2
                note step
                steps=$((steps - 1))
            done
            echo "$DANDORI_TASK"
            note end
            """;

    private final Lab lab;
    int tasks;
    int attempts;

    /** Attempts that reached their end unheard, and whose task therefore ran again. */
    int unheard;

    Diaries(Lab lab) throws IOException {
        this.lab = lab;
        lab.write("task.sh", TASK);
        Files.createDirectory(lab.work().resolve("diaries"));
    }

    /** Chains of short and long tasks. Every third does its work in a session of its own. */
    static String table(int size, Random random) {
        StringBuilder table = new StringBuilder("tasks:\n");
        for (int task = 0; task < size; task++) {
            int steps = random.nextInt(5) == 0 ? MOST_STEPS : random.nextInt(4);
            String before = task < CHAINS ? "" : "t" + (task - CHAINS);
            table.append("  - {id: t%d, run: [%ssh, task.sh, '%d', '%s'], work: %d, after: [%s]}\n"
                    .formatted(task, task % 3 == 0 ? "setsid, --wait, " : "", steps, before, steps / 5, before));
        }
        return table.toString();
    }

    /** While it is calm, tasks leave out their steps. */
    void calm(boolean calm) throws IOException {
        if (calm) {
            lab.write("calm", "");
        } else {
            Files.delete(lab.work().resolve("calm"));
        }
    }

    long begun() throws IOException {
        try (var files = Files.list(lab.work().resolve("diaries"))) {
            return files.count();
        }
    }

    /** Holds the manager's account of an ended job against the tasks' own. */
    void check(JsonNode job) throws IOException {
        for (JsonNode task : job.get("tasks")) {
            List<String> diary = lab.read("diaries/" + job.get("id").asText() + "-"
                            + task.get("id").asText())
                    .lines()
                    .toList();
            String story = task + " wrote " + diary;
            int counted = task.get("attemptCount").asInt();
            assertThat(task.get("state").asText())
                    .as("nothing is lost: %s", story)
                    .isEqualTo("done");
            assertThat(diary.stream()
                            .map(line -> Integer.parseInt(line.split(" ", 2)[0]))
                            .toList())
                    .as("no two attempts compute at once: %s", story)
                    .isSorted();
            assertThat(diary).as("the result is the last attempt's: %s", story).endsWith(counted + " end");
            assertThat(diary.stream().filter(line -> line.endsWith("begin")))
                    .as("no attempt starts twice: %s", story)
                    .doesNotHaveDuplicates();
            assertThat(diary).as("dependencies come first: %s", story).noneMatch(line -> line.endsWith("early"));
            tasks++;
            attempts += counted;
            unheard += (int) diary.stream().filter(line -> line.endsWith("end")).count() - 1;
        }
    }
}
