package org.dandori.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.hosts.Tools;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random workflows, through edits, failures, overlapping runs and kills, must end with the files that a plain sequential
 * run makes. {@code -Ddandori.seeds=1-2000} chooses the seeds. See docs/internals/benchmarks/faults.md.
 */
@Tag("system")
class DifferentialTest {
    /** The single ones have each found a fault. */
    private static final String USUAL_SEEDS = "1-60,632,677,812,907,929,934,981,1097,1421,1476";

    private static final int SEEDS_AT_ONCE = 8;
    private static final int SEEDS_A_LINE = 50;

    @Test
    @Timeout(value = 6, unit = TimeUnit.HOURS) // For the long form. Each wait in it has a limit of its own.
    void everyRunEndsAsASequentialOneDoes(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path temporary) throws Exception {
        Tools.requireRootAnd("unshare", "mount");
        int[] seeds = Stream.of(System.getProperty("dandori.seeds", USUAL_SEEDS).split(",", -1))
                .map(part -> part.split("-", -1))
                .flatMapToInt(range ->
                        IntStream.rangeClosed(Integer.parseInt(range[0]), Integer.parseInt(range[range.length - 1])))
                .toArray();
        Path root = temporary.toRealPath();
        Path hooks = root.resolve("hooks");
        Traps.installHook(hooks);
        Tally tally = new Tally();
        NavigableMap<Integer, String> failed = new ConcurrentSkipListMap<>();
        AtomicInteger ended = new AtomicInteger();
        long began = System.nanoTime();
        LongSupplier seconds = () -> TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began);
        ExecutorService threads = Executors.newFixedThreadPool(SEEDS_AT_ONCE);
        try (Domains domains = new Domains(root)) {
            domains.start();
            List<Future<?>> trials = new ArrayList<>();
            for (int seed : seeds) {
                trials.add(threads.submit(() -> {
                    new Trial(seed, domains, hooks, tally).run().ifPresent(story -> {
                        System.out.println(story);
                        failed.put(seed, story);
                    });
                    int count = ended.incrementAndGet();
                    if (count % SEEDS_A_LINE == 0) {
                        System.out.printf(
                                "%d of %d seeds, %d failed, %d s%n",
                                count, seeds.length, failed.size(), seconds.getAsLong());
                    }
                    return null;
                }));
            }
            for (Future<?> trial : trials) {
                trial.get();
            }
            System.out.printf(
                    "%d seeds in %d s, with%n%s%nFailed seeds: %s%n",
                    trials.size(), seconds.getAsLong(), tally, failed.keySet());
            assertThat(failed.keySet())
                    .as(() -> failed.firstEntry().getValue() + "\nfailed seeds")
                    .isEmpty();
            assertThat(domains.said().lines().filter(line -> line.contains("\tat org.dandori")))
                    .as("stack traces in the logs in %s", root)
                    .isEmpty();
        } finally {
            threads.shutdownNow();
        }
    }
}
