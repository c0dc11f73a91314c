package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.table.Task;

/** What a run must know if it starts although tasks or jobs before it did not succeed. */
record EarlierFailures(Jobs jobs, FileCatalog catalog, TaskEntry task) {
    /** The kernel refuses a variable of more than 128 KiB. */
    private static final int MOST_CHARACTERS = 30_000;

    /** The task, with a variable that names them, and able to start without their outputs. */
    Task taskToRun() {
        Task spec = task.spec();
        if (spec.afterAny().isEmpty() && task.job.spec.failures() == null) {
            return spec;
        }
        List<String> names = names();
        if (names.isEmpty()) {
            return spec;
        }
        StringJoiner lines = new StringJoiner("\n");
        names.stream().takeWhile(name -> lines.length() < MOST_CHARACTERS).forEach(lines::add);
        Map<String, String> env = new HashMap<>(spec.env());
        env.put(TaskVariables.UNSUCCESSFUL, lines.toString());
        Stream<String> optional = spec.inputs().stream()
                .filter(input -> catalog.writers().within(input).stream()
                        .map(task.job.graph.tasks::get)
                        .anyMatch(
                                maker -> task.tolerates(maker) && maker.state().endedBadly()));
        return spec.toBuilder()
                .env(env)
                .found(Stream.concat(spec.found().stream(), optional).distinct().toList())
                .build();
    }

    private List<String> names() {
        List<String> names = new ArrayList<>();
        task.unsuccessfulDependencies().forEach(other -> names.add(other.id()));
        for (String id : task.job.spec.after()) {
            JobSummary earlier = jobs.summary(id);
            // One that has been retried since, or has left the history, proves nothing either.
            if (task.job.spec.failureRules().mayFollow(id, State.FAILED)
                    && (earlier == null || earlier.state() != State.DONE)) {
                names.add(id);
            }
        }
        return names;
    }

    /** Their outputs, less those that hold something else too. */
    List<String> unmade() {
        List<String> unmade = new ArrayList<>();
        for (TaskEntry maker : task.unsuccessfulDependencies()) {
            maker.spec().outputs().stream()
                    .filter(output -> !maker.spec().inputs().contains(output)
                            && catalog.writers().within(output).stream()
                                    .map(task.job.graph.tasks::get)
                                    .allMatch(writer -> writer.state().endedBadly()))
                    .forEach(unmade::add);
        }
        return unmade;
    }
}
