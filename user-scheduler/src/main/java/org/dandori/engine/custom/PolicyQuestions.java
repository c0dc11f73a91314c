package org.dandori.engine.custom;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;

/** Answers what a custom policy asks during a call. Estimates go on request, as all of them would be too many. */
final class PolicyQuestions {
    private static final long MOST_TIMES = 2_000_000;

    private PolicyQuestions() {}

    static Record reply(Lines.Question question, JobView own) {
        JobView job = question.job().isEmpty() || question.job().equals(own.id())
                ? own
                : own.otherJobs().stream()
                        .filter(other -> other.id().equals(question.job()))
                        .findFirst()
                        .orElse(null);
        return switch (question.ask()) {
            case SECONDS -> job == null ? new Lines.Times(Map.of(), Map.of()) : times(question.tasks(), job);
            case FILES -> files(job == null ? List.of() : question.paths(), job == null ? own : job);
            case BANDWIDTH -> routes(question.from(), own);
            case JOBS ->
                new Lines.OtherJobs(
                        own.otherJobs().stream().map(PolicyQuestions::describe).toList());
        };
    }

    private static Lines.Times times(List<String> tasks, JobView job) {
        if ((long) tasks.size() * job.nodes().size() > MOST_TIMES) {
            throw new IllegalArgumentException("ask for at most " + MOST_TIMES + " pairs of task and node at a time");
        }
        Lines.Times times = new Lines.Times(new LinkedHashMap<>(), new LinkedHashMap<>());
        for (String id : tasks) {
            TaskView task = job.task(id);
            Map<String, Double> row = new LinkedHashMap<>();
            job.nodes().forEach(node -> row.put(node.name(), job.estimates().seconds(task.spec(), node)));
            times.seconds().put(id, row);
            times.usable()
                    .put(
                            id,
                            job.nodes().stream()
                                    .filter(task::canUse)
                                    .map(Node::name)
                                    .toList());
        }
        return times;
    }

    private static Lines.FileList files(List<String> paths, JobView job) {
        Map<String, DataFile> files = new LinkedHashMap<>();
        paths.forEach(path -> files.put(path, job.file(path)));
        return new Lines.FileList(files);
    }

    private static Lines.Routes routes(String from, JobView job) {
        Lines.Routes routes = new Lines.Routes(new LinkedHashMap<>(), new LinkedHashMap<>());
        Stream.concat(job.nodes().stream().map(Node::name), Stream.of(Estimates.ORIGIN))
                .filter(to -> !to.equals(from))
                .forEach(to -> {
                    double bandwidth = job.estimates().bandwidth(from, to);
                    if (Double.isFinite(bandwidth)) {
                        routes.bandwidth().put(to, bandwidth);
                    }
                    String link = job.estimates().sharedLink(from, to);
                    if (link != null) {
                        routes.sharedLink().put(to, link);
                    }
                });
        return routes;
    }

    private static Lines.OtherJob describe(JobView job) {
        return new Lines.OtherJob(
                job.id(),
                job.now(),
                job.maxRunning(),
                job.tasks().stream().map(task -> Lines.TaskLine.of(task, true)).toList());
    }
}
