package org.dandori.policy;

import java.util.List;
import java.util.function.Function;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** How long things will take. Planners ask very often, so an answer should cost a few map look-ups at most. */
public interface Estimates {
    /** Stands for a node's name where a file is on no node yet, but with the submitter or the manager. */
    String ORIGIN = "";

    /** The task's run time there under the node's present load, once its inputs have arrived, on the GPUs that suit it best. */
    double seconds(Task task, Node node);

    /**
     * By about what part the task's run time may differ from {@link #seconds}, as the standard deviation of its
     * logarithm. It is 0 where the table or an earlier run of the task gives a figure, and for a policy in a process of its own.
     */
    default double spread(Task task) {
        return 0;
    }

    /** Bytes a second between two different nodes; infinite where moving files costs nothing. */
    double bandwidth(String from, String to);

    /**
     * Names the bottleneck between two nodes if transfers have to take turns on it, such as the line between two
     * groups. Null where each transfer gets the whole bandwidth.
     */
    default @Nullable String sharedLink(String from, String to) {
        return null;
    }

    /**
     * Whether a task's inputs travel as soon as they exist, while its node does other work. If not, they travel once
     * the task has its CPUs, which wait for them.
     */
    default boolean prefetches() {
        return true;
    }

    /** How long the inputs that the node lacks take to reach it, one after the other, each from its best holder. */
    default double fetchSeconds(Task task, String node, Function<String, DataFile> files) {
        double seconds = 0;
        for (String path : task.inputs()) {
            DataFile file = files.apply(path);
            if (file.size() > 0 && !file.on().contains(node)) {
                List<String> holders = file.on().isEmpty() ? List.of(ORIGIN) : file.on();
                seconds += file.size()
                        / holders.stream()
                                .mapToDouble(from -> bandwidth(from, node))
                                .max()
                                .orElseThrow();
            }
        }
        return seconds;
    }

    /** What the table alone says: {@code secondsOn}, or else {@code work} over speed, stretched by outside load. */
    static double stated(Task task, Node node) {
        Double given = task.secondsOn().get(node.name());
        return (given != null ? given : task.work() / speed(task, node)) / node.share();
    }

    /** A task with GPUs goes at the pace of its slowest one. */
    private static double speed(Task task, Node node) {
        if (task.gpus() == 0) {
            return node.speed();
        }
        double speed = GpuChoice.options(node.gpus(), task).stream()
                .mapToDouble(
                        places -> node.gpus().get(places.get(task.gpus() - 1)).speed())
                .max()
                .orElse(0);
        return speed > 0 ? speed : node.speed();
    }
}
