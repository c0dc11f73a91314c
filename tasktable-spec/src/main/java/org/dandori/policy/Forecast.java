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

    /** @param nodes one for each rank */
    public record Entry(String task, List<String> nodes, double start, double finish) {
        public Entry {
            nodes = List.copyOf(nodes);
        }
    }
}
