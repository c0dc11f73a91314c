package org.dandori.dashboard;

import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.Attempt;
import org.dandori.internal.protocol.Charts;
import org.dandori.internal.protocol.Ending;
import org.dandori.internal.protocol.JobSummary;
import org.dandori.internal.protocol.TaskStatus;
import org.dandori.internal.text.Durations;

/** Works out what bounded a job, by following back the chain of tasks that ended last. */
final class Bounds {
    private static final String PATH = "critical path";
    private static final String CAPACITY = "capacity";
    private static final String TRANSFERS = "transfers";
    private static final String QUOTA = "quota";
    private static final String LIMIT = "-j";
    private static final String INTERRUPTIONS = "interruptions";
    private static final String EARLIER = "earlier jobs";

    /** Less than this around a task is the cost of starting it and checking its files, wherever they are. */
    private static final double OVERHEAD = 0.25;

    /** The tasks of the longest chain of dependencies. */
    final BitSet critical = new BitSet();

    private final Timeline job;
    private final JobSummary summary;
    private final double now;
    private final Map<String, Double> parts = new LinkedHashMap<>();

    Bounds(Timeline job, JobSummary summary, double now) {
        this.job = job;
        this.summary = summary;
        this.now = now;
    }

    Charts.Bound find() {
        int last = -1;
        for (int index = 0; index < job.tasks.size(); index++) {
            if (end(index) > 0 && (last < 0 || end(index) > end(last))) {
                last = index;
            }
        }
        if (last < 0) {
            return new Charts.Bound(
                    "", summary.state().ended() ? "No task ran." : "No task has started yet.", 0, List.of());
        }
        double path = criticalPath();
        followBack(last);
        leaveOut(summary.idleSeconds());
        double waited = parts.getOrDefault(CAPACITY, 0.0);
        double quota = Math.min(waited, summary.quotaSeconds());
        double limited = Math.min(waited - quota, secondsAtLimit());
        add(QUOTA, quota);
        add(LIMIT, limited);
        parts.put(CAPACITY, waited - quota - limited);
        List<Charts.Part> sorted = parts.entrySet().stream()
                .filter(part -> part.getValue() > 0 || part.getKey().equals(PATH))
                .map(part -> new Charts.Part(part.getKey(), part.getValue()))
                .sorted(Comparator.comparingDouble(part -> -part.seconds()))
                .toList();
        String sentence =
                sentence(sorted.get(0), Math.max(0, end(last) - summary.submitted() - summary.idleSeconds()), path);
        if (summary.idleSeconds() > 0) {
            sentence += " It lay ended for " + Durations.format(summary.idleSeconds()) + " before it was retried.";
        }
        return new Charts.Bound(sorted.get(0).cause(), sentence, path, sorted);
    }

    /** The wait for a retry lies between a task's attempts or, if that task was skipped, before its first. */
    private void leaveOut(double idle) {
        double left = idle;
        for (String cause : List.of(INTERRUPTIONS, CAPACITY)) {
            double had = parts.getOrDefault(cause, 0.0);
            double taken = Math.min(had, left);
            parts.put(cause, had - taken);
            left -= taken;
        }
    }

    /** What checkpoints carried over to the task's last attempt, which was work and no interruption. */
    private double carriedOver(int index) {
        TaskStatus task = job.tasks.get(index);
        return task.attempts().stream()
                .filter(attempt -> !attempt.equals(task.lastAttempt()))
                .map(Attempt::ending)
                .filter(ending -> ending != null && ending.kind() == Ending.Kind.SAVED)
                .mapToDouble(Ending::seconds)
                .sum();
    }

    private void followBack(int last) {
        for (int index = last; index >= 0; ) {
            TaskStatus task = job.tasks.get(index);
            Attempt attempt = Objects.requireNonNull(task.lastAttempt());
            double span = end(index) - attempt.start();
            double paused = attempt.pauses().stream()
                    .mapToDouble(pause -> (pause.end() > 0 ? pause.end() : now) - pause.start())
                    .sum();
            double staging = job.rows.get(index).movesFiles() ? Math.max(0, span - paused - seconds(index)) : 0;
            staging = staging < OVERHEAD ? 0 : staging;
            double first = Math.min(attempt.start(), task.attempts().get(0).start());
            double kept = Math.min(carriedOver(index), attempt.start() - first);
            add(PATH, span - paused - staging + kept);
            add(TRANSFERS, staging);
            add(INTERRUPTIONS, paused + attempt.start() - first - kept);
            int before = -1;
            for (int dependency : job.rows.get(index).after()) {
                if (end(dependency) > 0 && end(dependency) <= first && (before < 0 || end(dependency) > end(before))) {
                    before = dependency;
                }
            }
            if (before >= 0) {
                add(CAPACITY, first - end(before));
            } else if (job.parentOf(index) >= 0) {
                // When it was added is not recorded, so the time before counts as its parent's.
                add(PATH, first - summary.submitted());
            } else {
                double gate = job.comesAfterJobs ? summary.started() - summary.submitted() : 0;
                add(EARLIER, gate);
                add(CAPACITY, first - summary.submitted() - gate);
            }
            index = before;
        }
    }

    private double criticalPath() {
        int count = job.tasks.size();
        double[] length = new double[count];
        int[] via = new int[count];
        // A task starts after all its dependencies, so this order respects them.
        List<Integer> order = IntStream.range(0, count)
                .filter(index -> end(index) > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(
                        index -> Objects.requireNonNull(job.tasks.get(index).lastAttempt())
                                .start()))
                .toList();
        int longest = order.get(0);
        for (int index : order) {
            via[index] = -1;
            for (int dependency : job.rows.get(index).after()) {
                if (length[dependency] > (via[index] < 0 ? 0 : length[via[index]])) {
                    via[index] = dependency;
                }
            }
            length[index] = seconds(index) + carriedOver(index) + (via[index] < 0 ? 0 : length[via[index]]);
            longest = length[index] > length[longest] ? index : longest;
        }
        for (int index = longest; index >= 0; index = via[index]) {
            critical.set(index);
        }
        return length[longest];
    }

    private double secondsAtLimit() {
        if (job.maxRunning == 0) {
            return 0;
        }
        TreeMap<Double, Integer> steps = new TreeMap<>();
        job.tasks.stream().flatMap(task -> task.attempts().stream()).forEach(attempt -> {
            steps.merge(attempt.start(), 1, Integer::sum);
            steps.merge(attempt.end() > 0 ? attempt.end() : now, -1, Integer::sum);
        });
        double seconds = 0;
        double since = 0;
        int running = 0;
        for (Map.Entry<Double, Integer> step : steps.entrySet()) {
            seconds += running >= job.maxRunning ? step.getKey() - since : 0;
            running += step.getValue();
            since = step.getKey();
        }
        return seconds;
    }

    private String sentence(Charts.Part largest, double length, double path) {
        String share = Durations.format(largest.seconds()) + " of its " + Durations.format(length);
        return switch (largest.cause()) {
            case PATH ->
                "Bound by its critical path: one chain of tasks ran for " + share
                        + ". Faster nodes would help, or splitting those tasks.";
            case CAPACITY ->
                "Bound by capacity: for " + share
                        + ", its last tasks were ready and waited for room. Its critical path is "
                        + Durations.format(path) + ", so more nodes would help.";
            case TRANSFERS -> "Bound by transfers: " + share + " went on bringing and returning files.";
            case QUOTA ->
                "Bound by " + summary.user() + "'s quota: for " + share
                        + ", tasks were ready and the quota was used up.";
            case LIMIT ->
                "Bound by its own limit: for " + share + ", it ran as many tasks as -j " + job.maxRunning + " allows.";
            case EARLIER -> "Bound by the jobs that it comes after, which took " + share + ".";
            default ->
                "Bound by interruptions: " + share + " went on suspensions and on attempts that failed or were lost.";
        };
    }

    private void add(String cause, double seconds) {
        parts.merge(cause, Math.max(0, seconds), Double::sum);
    }

    /** 0 if it has not started. */
    private double end(int index) {
        Attempt attempt = job.tasks.get(index).lastAttempt();
        return attempt == null ? 0 : attempt.end() > 0 ? attempt.end() : now;
    }

    private double seconds(int index) {
        Attempt attempt = Objects.requireNonNull(job.tasks.get(index).lastAttempt());
        return attempt.ending() != null ? attempt.ending().seconds() : Math.max(0, now - attempt.start());
    }
}
