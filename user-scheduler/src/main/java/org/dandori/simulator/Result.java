package org.dandori.simulator;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How one run went. Times are on the scenario's clock.
 *
 * @param planningSeconds real time spent in schedulers; the only figure that a seed does not fix
 * @param messages from agents and schedulers to the manager, heartbeats aside
 */
public record Result(List<Job> jobs, List<Span> spans, double planningSeconds, long messages, long bytesMoved) {
    public record Job(String name, String user, double arrived, double finished, boolean succeeded) {}

    /** From the first arrival to the last end. */
    public double makespan() {
        return jobs.stream().mapToDouble(Job::finished).max().orElse(0)
                - jobs.stream().mapToDouble(Job::arrived).min().orElse(0);
    }

    /** The mean time from a job's arrival to its end. */
    public double turnaround() {
        return jobs.stream()
                .mapToDouble(job -> job.finished() - job.arrived())
                .average()
                .orElse(0);
    }

    /** CPU-seconds held by runs of which nothing was kept. */
    public double lostSeconds() {
        return spans.stream()
                .filter(span -> span.outcome() == Span.Outcome.LOST)
                .mapToDouble(span -> (span.finish() - span.start()) * span.cpus())
                .sum();
    }

    /** A job holds a worker from its first start on that node to its last end there. */
    public double workerSeconds() {
        Map<List<String>, double[]> held = new LinkedHashMap<>();
        for (Span span : spans) {
            double[] range =
                    held.computeIfAbsent(List.of(span.job(), span.node()), key -> new double[] {span.start(), 0});
            range[0] = Math.min(range[0], span.start());
            range[1] = Math.max(range[1], span.finish());
        }
        return held.values().stream().mapToDouble(range -> range[1] - range[0]).sum();
    }

    public long failedJobs() {
        return jobs.stream().filter(job -> !job.succeeded()).count();
    }
}
