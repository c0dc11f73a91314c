package org.dandori.estimates;

import java.util.stream.Collectors;
import org.dandori.policy.Gpu;
import org.dandori.policy.Node;
import org.dandori.table.Task;

/**
 * The names under which a run time is learned. A task with GPUs goes at the pace of their model, on whatever node, and
 * tells nothing of tasks without any.
 */
final class LearningKeys {
    /** No node's name has a space. */
    private static final String MODEL = "gpu ";

    private LearningKeys() {}

    static String kind(Task task) {
        return task.gpus() == 0 ? task.kind() : task.kind() + "\0gpu";
    }

    /** @param node with only the GPUs that the task has */
    static String place(Task task, Node node) {
        if (task.gpus() == 0) {
            return node.name();
        }
        String models = node.gpus().stream().map(Gpu::model).distinct().sorted().collect(Collectors.joining(" + "));
        return models.isEmpty() ? node.name() : MODEL + models;
    }

    static boolean isModel(String place) {
        return place.startsWith(MODEL);
    }
}
