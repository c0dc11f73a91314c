package org.dandori.dashboard;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.TaskStatus;

/** A job's longest chain of dependencies, by the times that its tasks took. */
record CriticalPath(BitSet tasks, double seconds) {
    static CriticalPath of(JobTimeline job, double now) {
        int count = job.tasks.size();
        double[] length = new double[count];
        int[] via = new int[count];
        // A task starts after all its dependencies, so this order respects them.
        List<TaskStatus> started = job.tasks.stream()
                .filter(task -> !task.attempts().isEmpty())
                .sorted(Comparator.comparingDouble(
                        task -> Objects.requireNonNull(task.lastAttempt()).start()))
                .toList();
        int longest = -1;
        for (TaskStatus task : started) {
            int index = task.index();
            via[index] = -1;
            double before = 0;
            for (int dependency : job.rows.get(index).after()) {
                if (length[dependency] > before) {
                    before = length[dependency];
                    via[index] = dependency;
                }
            }
            length[index] = before
                    + task.attempts().stream()
                            .filter(attempt -> counts(task, attempt))
                            .mapToDouble(attempt -> attempt.seconds(now))
                            .sum();
            longest = longest < 0 || length[index] > length[longest] ? index : longest;
        }
        BitSet chain = new BitSet();
        for (int index = longest; index >= 0; index = via[index]) {
            chain.set(index);
        }
        return new CriticalPath(chain, longest < 0 ? 0 : length[longest]);
    }

    /** Whether the attempt's work went into the task's result: it was the last, or a checkpoint carried it over. */
    static boolean counts(TaskStatus task, Attempt attempt) {
        return attempt.equals(task.lastAttempt())
                || (attempt.ending() != null && attempt.ending().kind() == Ending.Kind.SAVED);
    }
}
