package org.dandori.policy;

import java.util.List;

/**
 * How a policy expects the rest of a job to go, on the clock of {@link JobView#now}.
 *
 * @param finish when the last task ends
 * @param tasks those that have not started; empty where the policy has no plan in such detail
 */
public record Forecast(double finish, List<Entry> tasks) {
    public Forecast {
        tasks = List.copyOf(tasks);
    }

    /**
     * @param nodes one for each rank
     * @param gpuModels one for each device that a rank gets; empty text for a device that is only counted
     */
    public record Entry(String task, List<String> nodes, double start, double finish, List<String> gpuModels) {
        public Entry {
            nodes = List.copyOf(nodes);
            gpuModels = List.copyOf(gpuModels);
        }

        public Entry(String task, List<String> nodes, double start, double finish) {
            this(task, nodes, start, finish, List.of());
        }
    }
}
