package org.dandori.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.hosts.Host;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Real processes through kill -9, SIGSTOP and partitions. See docs/internals/benchmarks/faults.md. */
@Tag("system")
class StormTest {
    private static final int ROUNDS = Integer.getInteger("dandori.rounds", 20);
    private static final long SEED = Long.getLong("dandori.seed", 1);

    /** More than a storm leaves time for, so that every round meets running tasks. */
    private static final int TASKS_PER_ROUND = 8;

    private static final int SPARE_DESCRIPTORS = 4;

    /** Pools keep idle threads for a minute, which only a long storm waits for. */
    private static final int SPARE_THREADS = ROUNDS < 100 ? 12 : 4;

    private static final long SPARE_HEAP = 3 << 20;

    private record Holdings(int descriptors, int threads, long heap) {
        static Holdings of(ProcessHandle process) {
            long heap = Traces.heap(process);
            return new Holdings(Traces.descriptors(process), Traces.threads(process), heap);
        }
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS) // For the long form. Each wait in it has a limit of its own.
    void nothingIsLostRepeatedOrLeftBehind(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path root) throws Exception {
        Tools.requireRootAnd("nft", "setsid");
        Random random = new Random(SEED);
        try (Storm storm = new Storm(root)) {
            storm.start();
            Diaries diaries = new Diaries(storm.lab);
            diaries.calm(true);
            storm.user.awaitJob(storm.user.submitTable(Diaries.table(36, random)), "done");
            storm.jvms.archiveClasses();
            List<Victim> watched =
                    List.of(storm.manager, storm.scheduler, storm.victims().get(4));
            List<Holdings> before = new ArrayList<>();
            for (Victim victim : watched) {
                before.add(Holdings.of(victim.process()));
            }
            Map<String, Integer> filesBefore = Traces.files(root.resolve("homes"));

            diaries.calm(false);
            long warmUp = diaries.begun();
            storm.accepted.add(storm.user.submitTable(Diaries.table(TASKS_PER_ROUND * ROUNDS, random)));
            long began = System.nanoTime();
            storm.rage(ROUNDS, random);
            long begun = diaries.begun() - warmUp;
            System.out.printf(
                    "Seed %d, %d rounds in %.0f s: %s%n", SEED, ROUNDS, (System.nanoTime() - began) / 1e9, storm.tally);
            diaries.calm(true);
            storm.accepted.forEach(job -> awaitEnd(storm.user, job));
            storm.lab.awaitNodes("a", "b", "c");
            Lab.until(() -> assertThat(Traces.processes(root + "/").stream()
                            .filter(process -> Traces.read(process, "environ").contains("DANDORI_TASK=")))
                    .as("processes of tasks")
                    .isEmpty());
            for (String job : storm.accepted) {
                diaries.check(storm.user.status(job));
            }
            System.out.printf(
                    "%d jobs, %d tasks (%d begun in the storm), %d attempts, %d ended unheard%n",
                    storm.accepted.size(), diaries.tasks, begun, diaries.attempts, diaries.unheard);
            assertThat(diaries.attempts).as("the faults struck running tasks").isGreaterThan(diaries.tasks);

            for (int index = 0; index < watched.size(); index++) {
                assertNoGrowth(watched.get(index), before.get(index));
            }
            List<String> labels = labels(storm);
            Lab.until(() -> assertThat(labels.stream().flatMap(label -> Traces.cgroups(label).stream()))
                    .as("cgroups of tasks")
                    .allMatch(group -> group.getName().startsWith("dandori-")));
            Map<String, Integer> files = Traces.files(root.resolve("homes"));
            files.entrySet()
                    .removeIf(kind ->
                            kind.getKey().matches(".*/logs/.*[.](out|err)|.*/run-times.json|.*/files/contents/of-#/#")
                                    || kind.getValue() <= filesBefore.getOrDefault(kind.getKey(), 0));
            assertThat(files)
                    .as("new files other than logs, run times and the cached script")
                    .isEmpty();

            storm.stop();
            Lab.until(() ->
                    assertThat(Traces.processes(root + "/")).as("processes").isEmpty());
            assertThat(labels.stream().flatMap(label -> Traces.cgroups(label).stream()))
                    .isEmpty();
            assertThat(storm.manager.said()).doesNotContain("\tat ");
            for (Victim.Command agent : storm.agents.keySet()) {
                assertThat(agent.said()).doesNotContain("\tat ", "Exception");
            }
        }
    }

    /** A long storm may strike one task so often that it fails, as it should. It is then retried, as its user would. */
    private static void awaitEnd(Account user, String job) {
        Lab.until(() -> assertThat(user.status(job).get("ended").isNull())
                .as(() -> user.run("why", job).out())
                .isFalse());
        List<String> reasons = new ArrayList<>();
        user.status(job).get("tasks").forEach(task -> {
            if (task.get("state").asText().equals("failed")) {
                reasons.add(task.get("reason").asText());
            }
        });
        if (!reasons.isEmpty()) {
            assertThat(reasons).allMatch(reason -> reason.startsWith("its node went down"));
            System.out.printf("Job %s is retried for %d tasks that were lost too often%n", job, reasons.size());
            user.run("retry", job).succeeded();
            user.awaitJob(job, "done");
        }
    }

    private static void assertNoGrowth(Victim victim, Holdings before) throws IOException {
        ProcessHandle process = victim.process();
        Lab.until(() -> {
            assertThat(Traces.descriptors(process))
                    .as("descriptors of the %s", victim.name())
                    .isLessThanOrEqualTo(before.descriptors() + SPARE_DESCRIPTORS);
            assertThat(Traces.threads(process))
                    .as("threads of the %s", victim.name())
                    .isLessThanOrEqualTo(before.threads() + SPARE_THREADS);
        });
        // The manager keeps an ended job's tasks for a minute after they were last asked for.
        await().atMost(Lab.PATIENCE.plusMinutes(1))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(5))
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Traces.heap(process))
                        .as(() -> "heap of the " + victim.name() + "\n" + Traces.largestClasses(process))
                        .isLessThan(before.heap() + SPARE_HEAP));
        System.out.println(victim.name() + ": " + before + " before, " + Holdings.of(process) + " after");
    }

    private static List<String> labels(Storm storm) throws IOException {
        List<String> labels = new ArrayList<>();
        for (Host host : storm.agents.values()) {
            try (Stream<Path> files =
                    Files.walk(storm.lab.account(host.name()).home().local())) {
                Path file = files.filter(each -> each.endsWith("label.json"))
                        .findAny()
                        .orElseThrow();
                labels.add(new ObjectMapper().readTree(file.toFile()).get("id").asText());
            }
        }
        return labels;
    }
}
