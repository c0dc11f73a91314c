package org.dandori.internal.protocol.job;

import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.files.Making;
import org.jspecify.annotations.Nullable;

/**
 * What came of one task. For a reused task, the figures are those of the run that made its outputs.
 *
 * @param seconds null until it has ended
 * @param peakMemory 0 where it was not measured
 * @param metrics one JSON object, or empty
 * @param made for a reused task, if known
 */
public record ResultRow(
        String id,
        Map<String, String> values,
        State state,
        boolean reused,
        List<String> nodes,
        @Nullable Double seconds,
        long peakMemory,
        String metrics,
        String metricsFault,
        @Nullable Making made) {
    public static ResultRow of(TaskStatus task, Map<String, String> values) {
        Making made = task.made();
        if (made != null) {
            return new ResultRow(
                    task.id(),
                    values,
                    task.state(),
                    true,
                    List.of(made.node()),
                    made.seconds(),
                    made.peakMemory(),
                    made.metrics(),
                    "",
                    made);
        }
        Attempt last = task.reused() || task.state() == State.WAITING ? null : task.lastAttempt();
        Ending ending = last == null ? null : last.ending();
        return new ResultRow(
                task.id(),
                values,
                task.state(),
                task.reused(),
                last == null ? List.of() : last.nodes().stream().distinct().toList(),
                ending == null ? null : ending.seconds(),
                ending == null ? 0 : ending.peakMemory(),
                ending == null ? "" : ending.metrics(),
                ending == null ? "" : ending.metricsFault(),
                null);
    }

    public String node() {
        return String.join(" ", nodes);
    }
}
