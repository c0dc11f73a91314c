package org.dandori.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Session;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * {@code JOB} or {@code JOB/TASK}, as typed.
 *
 * @param task an id or a glob; empty for the whole job
 */
public record JobRef(String job, String task) {
    public static final String LABEL = "JOB[/TASK]";

    public static JobRef parse(String typed) {
        int slash = typed.indexOf('/');
        if (typed.isEmpty() || slash == 0 || slash == typed.length() - 1) {
            throw new InputException(Printable.quote(typed) + " names no job; write JOB or JOB/TASK, as in 12/align-3");
        }
        return slash < 0 ? new JobRef(typed, "") : new JobRef(typed.substring(0, slash), typed.substring(slash + 1));
    }

    /** The job's whole table, as one page. */
    public JobRequest.TablePage table(Session session) throws IOException, InterruptedException {
        JobRequest.TablePage page = session.call(new JobRequest.GetTable(job, 0, JobRequest.PAGE));
        List<Task> tasks = new ArrayList<>(page.tasks());
        JobSpec spec = page.spec();
        while (page.next() > 0) {
            page = session.call(new JobRequest.GetTable(job, page.next(), JobRequest.PAGE));
            tasks.addAll(page.tasks());
        }
        return new JobRequest.TablePage(spec, tasks, 0);
    }

    /** What was typed or, with nothing typed, the user's latest job. */
    public static JobRef orLatest(Session session, @Nullable String typed) throws IOException, InterruptedException {
        if (typed != null) {
            return parse(typed).byId(session, JobNames.Use.LOOK);
        }
        List<JobSummary> latest =
                session.call(new DomainRequest.ListJobs(false, true, 1)).jobs();
        if (latest.isEmpty()) {
            throw new InputException("you have no jobs yet; 'dandori run' starts one");
        }
        return new JobRef(latest.get(0).id(), "");
    }

    /** The same, with the job's id where it was given by name. */
    public JobRef byId(Session session, JobNames.Use use) throws IOException, InterruptedException {
        return new JobRef(JobNames.idOf(session, job, use), task);
    }

    public boolean isWholeJob() {
        return task.isEmpty();
    }

    /** Hands over its tasks in these states (all, if none is given) a page at a time, and returns the last page. */
    public JobRequest.Page forEachPage(Session session, List<State> states, PageReader reader)
            throws IOException, InterruptedException {
        int from = 0;
        while (true) {
            JobRequest.Page page = session.call(new JobRequest.GetStatus(job, task, states, from, JobRequest.PAGE));
            reader.read(page);
            if (page.next() == 0) {
                return page;
            }
            from = page.next();
        }
    }

    public JobRequest.Page firstPage(Session session, List<State> states, int limit)
            throws IOException, InterruptedException {
        return session.call(new JobRequest.GetStatus(job, task, states, 0, limit));
    }

    /** As one word to paste into a shell. */
    @Override
    public String toString() {
        return ShellWords.quote(isWholeJob() ? job : job + "/" + task);
    }

    /** Takes one page of tasks. */
    public interface PageReader {
        void read(JobRequest.Page page) throws IOException, InterruptedException;
    }
}
