package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.table.Task;

/** Submitting a job: any number of {@link AddTasks}, then {@link Submit}, on one connection. */
public final class Submission {
    private Submission() {}

    /** The next tasks, some thousands at a time. */
    public record AddTasks(String key, List<Task> tasks) implements Request<Done> {}

    /**
     * Makes the job appear. A task that no node can fit is refused as bad input, by id.
     *
     * @param key random, and the same when a submission is repeated, which then gives the same job
     * @param tasks the last tasks; a small job needs no {@link AddTasks}
     * @param files the inputs that exist already
     * @param reused tasks that are done without running
     */
    public record Submit(String key, JobSpec spec, List<Task> tasks, List<FileEntry> files, List<String> reused)
            implements Request<Submitted> {}

    /** @param notes warnings, a sentence each */
    public record Submitted(String job, List<String> notes) {}
}
