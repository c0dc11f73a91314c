package org.dandori.cli.policy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.dandori.cli.Context;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.TextTable;
import org.dandori.simulator.Result;

/** The runs of a simulation, summed up by policy. */
final class Comparison {
    private final Map<String, List<Run>> runs = new LinkedHashMap<>();

    record Run(
            long seed,
            double makespan,
            double turnaround,
            double lostSeconds,
            double workerSeconds,
            long bytesMoved,
            long messages,
            long failedJobs,
            double planningSeconds,
            List<Result.Job> jobs) {}

    /** The means over a policy's runs; {@code deviation} is that of the makespan. */
    record Summary(
            String policy,
            double makespan,
            double deviation,
            double turnaround,
            double lostSeconds,
            double planningSeconds,
            List<Run> runs) {}

    void add(String policy, long seed, Result result) {
        runs.computeIfAbsent(policy, name -> new ArrayList<>())
                .add(new Run(
                        seed,
                        result.makespan(),
                        result.turnaround(),
                        result.lostSeconds(),
                        result.workerSeconds(),
                        result.bytesMoved(),
                        result.messages(),
                        result.failedJobs(),
                        result.planningSeconds(),
                        result.jobs()));
    }

    void print(Context context, boolean json) throws IOException {
        List<Summary> summaries = runs.entrySet().stream()
                .map(entry -> summary(entry.getKey(), entry.getValue()))
                .toList();
        if (json) {
            JsonOutput.print(context, Map.of("policies", summaries));
            return;
        }
        double best = summaries.stream().mapToDouble(Summary::makespan).min().orElse(0);
        TextTable table = new TextTable(
                "POLICY",
                ">MAKESPAN",
                ">SD?",
                ">TO BEST?",
                ">MEAN JOB?",
                ">CPU TIME LOST?",
                ">FAILED JOBS?",
                ">PLANNING");
        for (Summary summary : summaries) {
            long failed = summary.runs().stream().mapToLong(Run::failedJobs).sum();
            table.row(
                    summary.policy(),
                    time(summary.makespan()),
                    summary.runs().size() > 1 ? time(summary.deviation()) : "",
                    summaries.size() > 1 && best > 0
                            ? String.format(Locale.ROOT, "%.3f", summary.makespan() / best)
                            : "",
                    summary.runs().get(0).jobs().size() > 1 ? time(summary.turnaround()) : "",
                    summary.lostSeconds() > 0 ? time(summary.lostSeconds()) : "",
                    failed > 0 ? failed : "",
                    String.format(Locale.ROOT, "%.2fs", summary.planningSeconds()));
        }
        table.print(context);
    }

    // Plain seconds, so that close figures can be told apart and set beside a plan's.
    private static String time(double seconds) {
        return String.format(Locale.ROOT, seconds < 100 ? "%.2fs" : "%.1fs", seconds);
    }

    private static Summary summary(String policy, List<Run> runs) {
        double makespan = mean(runs, Run::makespan);
        double variance = mean(runs, run -> Math.pow(run.makespan() - makespan, 2));
        return new Summary(
                policy,
                makespan,
                runs.size() < 2 ? 0 : Math.sqrt(variance * runs.size() / (runs.size() - 1)),
                mean(runs, Run::turnaround),
                mean(runs, Run::lostSeconds),
                mean(runs, Run::planningSeconds),
                runs);
    }

    private static double mean(List<Run> runs, ToDoubleFunction<Run> figure) {
        return runs.stream().mapToDouble(figure).average().orElse(0);
    }
}
