package org.dandori.engine;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;

/**
 * What a policy is shown in one call.
 *
 * @param others asked only if the policy wants to know, as copying other jobs costs time
 */
public record MirrorView(
        String id,
        double now,
        TaskMirror taskMirror,
        List<Node> nodes,
        Changes changes,
        int maxRunning,
        Function<String, DataFile> files,
        Supplier<List<JobView>> others,
        Estimates estimates,
        Budget budget,
        long seed)
        implements JobView {
    @Override
    public List<TaskView> tasks() {
        return taskMirror.tasks();
    }

    @Override
    public TaskView task(String task) {
        return taskMirror.task(task);
    }

    @Override
    public List<TaskView> ready() {
        return taskMirror.ready();
    }

    @Override
    public List<TaskView> running() {
        return taskMirror.running();
    }

    @Override
    public DataFile file(String path) {
        return files.apply(path);
    }

    @Override
    public List<JobView> otherJobs() {
        return others.get();
    }
}
