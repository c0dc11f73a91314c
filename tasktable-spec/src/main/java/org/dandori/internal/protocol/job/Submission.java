package org.dandori.internal.protocol.job;

import java.util.List;
import java.util.Map;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.Making;
import org.dandori.table.Task;

/** Submitting a job: any number of {@link AddTasks}, then {@link Submit}, on one connection. */
public final class Submission {
    private Submission() {}

    /**
     * The next tasks, some thousands at a time.
     *
     * @param made for those that are reused, by id
     * @param packed those that follow {@code tasks}; only for a manager with {@link Ability#PACKED_TASKS}
     */
    public record AddTasks(String key, List<Task> tasks, Map<String, Making> made, List<AlikeTasks> packed)
            implements Request<Done> {
        public AddTasks(String key, List<Task> tasks) {
            this(key, tasks, Map.of(), List.of());
        }
    }

    /**
     * Makes the job appear. A task that no node can fit is refused as bad input, by id.
     *
     * @param key random, and the same when a submission is repeated, which then gives the same job
     * @param tasks the last tasks; a small job needs no {@link AddTasks}
     * @param files the inputs that exist already
     * @param reused tasks that are done without running
     * @param made as in {@link AddTasks}
     * @param command the table or the command as typed, for lists of jobs; empty for the first task's
     */
    public record Submit(
            String key,
            JobSpec spec,
            List<Task> tasks,
            List<FileEntry> files,
            List<String> reused,
            Map<String, Making> made,
            String command)
            implements Request<Submitted> {
        public Submit(String key, JobSpec spec, List<Task> tasks, List<FileEntry> files, List<String> reused) {
            this(key, spec, tasks, files, reused, Map.of(), "");
        }
    }

    /** @param notes warnings, a sentence each */
    public record Submitted(String job, List<String> notes) {}
}
