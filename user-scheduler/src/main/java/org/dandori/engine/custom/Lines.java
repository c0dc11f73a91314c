package org.dandori.engine.custom;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.engine.TaskMirror;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.policy.Budget;
import org.dandori.policy.Decision;
import org.dandori.policy.Forecast;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The JSON lines between the scheduler and a custom policy, as docs/writing-policies/custom-policies.md has them. */
final class Lines {
    private Lines() {}

    /**
     * Asks for a decision.
     *
     * @param nodes those that are new or different
     * @param tasks the same
     */
    record Call(
            String job,
            double now,
            boolean first,
            Map<String, String> parameters,
            long seed,
            int maxRunning,
            Allowance budget,
            List<Node> nodes,
            List<String> gone,
            List<TaskLine> tasks,
            boolean nodesChanged,
            boolean estimatesChanged,
            boolean prefetches) {}

    record Allowance(Budget.Kind kind, double amount) {
        Budget begin() {
            return switch (kind) {
                case STEPS -> Budget.steps((long) amount);
                case SECONDS -> Budget.seconds(amount);
                case SLICE -> Budget.slice(amount);
            };
        }
    }

    /** @param spec only the first time */
    record TaskLine(
            String id,
            int index,
            TaskView.Phase phase,
            int attempts,
            List<TaskView.Run> runs,
            Set<String> barred,
            boolean mustLeave,
            @Nullable String parent,
            @Nullable Task spec) {
        static TaskLine of(TaskView task, boolean isNew) {
            return new TaskLine(
                    task.id(),
                    task.index(),
                    task.phase(),
                    task.attempts(),
                    task.runs(),
                    new TreeSet<>(task.barred()),
                    task.mustLeave(),
                    task.parent(),
                    isNew ? task.spec() : null);
        }

        TaskView toView(TaskMirror taskMirror) {
            Task known = spec != null ? spec : taskMirror.task(id).spec();
            return new TaskView(index, known, phase, attempts, runs, barred, mustLeave, parent);
        }
    }

    /**
     * A question, in place of an answer.
     *
     * @param job one of the user's other jobs; empty for the policy's own
     */
    record Question(Topic ask, String job, List<String> tasks, List<String> paths, String from) {}

    enum Topic {
        SECONDS,
        FILES,
        BANDWIDTH,
        JOBS
    }

    /** Both by task; {@code seconds} then by node. */
    record Times(Map<String, Map<String, Double>> seconds, Map<String, List<String>> usable) {}

    record FileList(Map<String, DataFile> files) {}

    /** Both by destination, which is left out where moving files costs nothing or no link is shared. */
    record Routes(Map<String, Double> bandwidth, Map<String, String> sharedLink) {}

    record OtherJobs(List<OtherJob> jobs) {}

    record OtherJob(String job, double now, int maxRunning, List<TaskLine> tasks) {}

    /** @param error why the policy gives up */
    record Answer(
            boolean replace,
            List<FromScheduler.Wish> claims,
            List<String> withdrawn,
            @Nullable Forecast forecast,
            @Nullable Double callAgainIn,
            List<Decision.Replica> replicas,
            @Nullable String error) {
        static Answer of(Decision decision) {
            return new Answer(
                    decision.replace(),
                    decision.claims().stream().map(FromScheduler.Wish::of).toList(),
                    decision.withdrawn(),
                    decision.forecast(),
                    Double.isFinite(decision.callAgainIn()) ? decision.callAgainIn() : null,
                    decision.replicas(),
                    null);
        }

        static Answer failed(String error) {
            return new Answer(false, List.of(), List.of(), null, null, List.of(), error);
        }

        Decision toDecision() {
            return new Decision(
                    replace,
                    claims.stream().map(FromScheduler.Wish::toClaim).toList(),
                    withdrawn,
                    forecast,
                    callAgainIn == null ? Double.POSITIVE_INFINITY : callAgainIn,
                    replicas);
        }
    }

    /**
     * Comes before the first call, to {@link JavaHost} only.
     *
     * @param classes the source file's, if it has been compiled before
     */
    record Load(String file, Map<String, String> parameters, Map<String, byte[]> classes) {}

    record Loaded(Map<String, byte[]> classes, String error) {}
}
