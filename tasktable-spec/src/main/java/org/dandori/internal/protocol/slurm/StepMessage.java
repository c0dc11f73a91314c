package org.dandori.internal.protocol.slurm;

import java.util.List;
import java.util.Map;
import org.dandori.internal.slurm.FilePatterns;

/** What {@code srun} and the nodes of its step tell each other. */
public sealed interface StepMessage {
    /**
     * Starts a step's tasks on one node.
     *
     * @param variables what all of them get, apart from those that describe the node
     * @param output a {@link FilePatterns pattern} for files that the node writes itself, like {@code error} and {@code
     *     input}; empty where the stream passes through {@code srun}
     * @param names the values for those patterns
     * @param label each line begins with its task's number, in so many digits; 0 for none
     * @param terminal the first task runs on the allocation's terminal
     */
    record StartTasks(
            List<String> command,
            String folder,
            Map<String, String> variables,
            List<StepTask> tasks,
            String input,
            String output,
            String error,
            boolean append,
            FilePatterns names,
            int label,
            boolean unbuffered,
            boolean terminal)
            implements StepMessage {
        public int step() {
            return names.step();
        }
    }

    /**
     * @param gpus places among the rank's own devices; empty for all
     * @param fed it reads what {@code srun} does
     */
    record StepTask(int number, List<Integer> gpus, boolean fed) {}

    /** @param bytes none at the end of the input */
    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    record TaskInput(byte[] bytes) implements StepMessage {}

    record SignalTasks(int step, int signal) implements StepMessage {}

    @SuppressWarnings("ArrayRecordComponent") // Passed on once and never compared.
    record TaskOutput(boolean errors, byte[] bytes) implements StepMessage {}

    /** It follows all of the task's output. */
    record TaskExited(int task, String node, int status) implements StepMessage {}

    /** Whoever asked for an allocation is done with it, and it is to end with this status. */
    record Release(int status) implements StepMessage {}
}
