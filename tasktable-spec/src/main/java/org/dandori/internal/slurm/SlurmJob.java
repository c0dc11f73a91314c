package org.dandori.internal.slurm;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job that was submitted in Slurm's terms has beyond an ordinary one. Each of its tasks is an <em>element</em>:
 * the one run of its script, or one index of its array. Each rank of an element is one of its nodes.
 *
 * @param script null for an allocation, which only runs the steps that it is sent
 * @param array its indexes as {@link Indexes} prints them; empty if it is no array
 * @param warning null for none
 * @param conditions as submitted; the manager keeps what has become of them
 */
public record SlurmJob(
        @Nullable Script script,
        String array,
        Layout layout,
        @Nullable Warning warning,
        Conditions conditions,
        Labels labels) {
    /** The name of the cluster, and of the partition that has every node. */
    public static final String CLUSTER = "dandori";

    public static final String WHOLE_PARTITION = "all";

    /** A script is not written to be started again only because a faster node has come free. */
    public static final String POLICY = "auto:moves=false";

    /** The release of Slurm whose behaviour the commands have. */
    public static final String VERSION = "22.05.8";

    /** The id of the one task of a job that is no array. */
    public static final String SOLE_ELEMENT = "batch";

    /** Between SIGTERM and SIGKILL. */
    public static final Duration GRACE = Duration.ofSeconds(30);

    /**
     * @param text the copy that was made at submission
     * @param path where it was then; empty if it came from standard input or an option
     * @param input like {@code output} and {@code error} a {@link FilePatterns pattern} for a path from the
     * folder that it runs in. They are all empty for a script that runs on a terminal
     */
    public record Script(
            String text,
            String path,
            List<String> arguments,
            String input,
            String output,
            String error,
            boolean append) {}

    /**
     * A signal before the time limit.
     *
     * @param lead how many seconds before
     */
    public record Warning(int signal, Recipients recipients, int lead) {}

    /**
     * What was asked for in Slurm's words, only to be shown again.
     *
     * @param nodeMemory bytes on each node, without any room for {@code srun}
     */
    public record Labels(
            String partition,
            String account,
            String qos,
            String comment,
            String features,
            String gres,
            String memory,
            long nodeMemory,
            String requiredNodes,
            String excludedNodes,
            String licences) {}

    /** Whether a task is one of the job's elements, and not one that a script has added with {@code dandori spawn}. */
    public static boolean isElement(String task) {
        return task.indexOf('.') < 0;
    }

    /** The ids of its tasks, in order. */
    public List<String> elements() {
        return array.isEmpty()
                ? List.of(SOLE_ELEMENT)
                : Indexes.parse(array).stream().mapToObj(Integer::toString).toList();
    }

    /** An array takes as many numbers as it has elements. As in Slurm, the last one keeps the array's own. */
    public static long numberOf(long job, int position, int size) {
        return position == size - 1 ? job : job + 1 + position;
    }

    /** For readers other than its nodes. */
    public SlurmJob withoutText() {
        Script bare = script == null
                ? null
                : new Script(
                        "", script.path, script.arguments, script.input, script.output, script.error, script.append);
        return new SlurmJob(bare, array, layout, warning, conditions, labels);
    }
}
