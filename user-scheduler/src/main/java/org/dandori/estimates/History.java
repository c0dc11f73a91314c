package org.dandori.estimates;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What one user's earlier jobs have taught about run times. Any thread may use it. */
public final class History {
    private static final int MOST_TASKS = 100_000;

    private final Observations observations = new Observations();
    private final Map<Long, LastRun> tasks = new LinkedHashMap<>();
    private Rates rates = Rates.NONE;
    private long version;

    /** @param factor the seconds that it took over those that the table and the node's speed and load gave */
    record LastRun(long task, String node, double factor) {}

    /** All of a history, as plain values to store. */
    public record Saved(List<Observations.Cell> rates, List<LastRun> tasks) {}

    public static History of(Saved saved) {
        History history = new History();
        saved.rates().stream()
                .filter(cell -> cell.weight() > 0 && cell.seconds() > 0 && cell.expected() > 0)
                .forEach(history.observations::put);
        saved.tasks().stream().filter(run -> run.factor() > 0).forEach(history::remember);
        return history;
    }

    public synchronized Saved saved() {
        return new Saved(observations.cells(), List.copyOf(tasks.values()));
    }

    /** Grows with every lesson. */
    public synchronized long version() {
        return version;
    }

    synchronized Rates rates() {
        if (observations.worthFitting()) {
            rates = observations.fit();
        }
        return rates;
    }

    synchronized @Nullable LastRun lastRun(Task task) {
        return tasks.isEmpty() ? null : tasks.get(fingerprint(task));
    }

    /** @param counts whether the task says something about its kind, as one without work does not */
    synchronized void learn(Task task, String node, double seconds, double stated, boolean counts) {
        if (counts) {
            observations.add(LearningKeys.kind(task), node, seconds, stated);
        }
        remember(new LastRun(fingerprint(task), node, seconds / stated));
        version++;
    }

    private void remember(LastRun run) {
        tasks.remove(run.task());
        tasks.put(run.task(), run);
        if (tasks.size() > MOST_TASKS) {
            tasks.remove(tasks.keySet().iterator().next());
        }
    }

    /** A task whose command, variables or figures were edited is a new task. No command's text is kept. */
    private static long fingerprint(Task task) {
        long hash = mix(Double.doubleToLongBits(task.work()) + task.cpus() + 31L * task.ranks(), task.id());
        if (task.run() instanceof Command.Argv argv) {
            for (String word : argv.words()) {
                hash = mix(hash, word);
            }
        } else {
            hash = mix(hash, ((Command.Shell) task.run()).text());
        }
        return 31 * (31 * mix(hash, task.dir()) + task.env().hashCode())
                + task.secondsOn().hashCode();
    }

    private static long mix(long start, String text) {
        long hash = start ^ (start >>> 32);
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return hash * 0x100000001b3L + text.length();
    }
}
