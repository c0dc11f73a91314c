package org.dandori.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.cli.failures.OnEnd;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that does one thing to each job or task that it is given. */
public abstract class ControlCommand extends ReportingCommand {
    @Parameters(arity = "1..*", paramLabel = JobRef.LABEL, description = "TASK may be a pattern such as 'align-*'.")
    List<String> targets = new ArrayList<>();

    abstract Done apply(Context context, Session session, JobRef ref) throws IOException, InterruptedException;

    /** What happened to this many tasks, as a sentence's start. */
    abstract String happened(String tasks);

    JobNames.Use use() {
        return JobNames.Use.CONTROL;
    }

    /** Why no task was touched. */
    abstract String nothingToDo();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        List<JobRef> refs = targets.stream().map(JobRef::parse).toList();
        List<Outcome> outcomes = new ArrayList<>();
        int status = Exit.DONE;
        try (Session session = context.connect()) {
            for (JobRef typed : refs) {
                try {
                    JobRef ref = typed.byId(session, use());
                    Done done = apply(context, session, ref);
                    outcomes.add(new Outcome(ref.job(), done.count(), done.notes()));
                    context.say(
                            done.count() == 0
                                    ? "Nothing to do: in " + ref + ", " + nothingToDo() + "."
                                    : happened(Words.count(done.count(), "task") + " of job " + ref.job()) + ".");
                    done.notes().forEach(context::say);
                } catch (RefusedException refused) {
                    // One mistyped id must not spare the others.
                    context.error(String.valueOf(refused.getMessage()));
                    status = Exit.of(refused);
                }
            }
        }
        if (json) {
            JsonOutput.print(context, outcomes);
        }
        return status;
    }

    record Outcome(String id, int tasks, List<String> notes) {}

    @Command(
            description = {"Stop jobs or tasks for good.", "Each running task's whole process tree is ended."},
            footer = {"dandori cancel 12", "dandori cancel '12/align-*' 13"})
    public static final class Cancel extends ControlCommand {
        @Override
        Done apply(Context context, Session session, JobRef ref) throws IOException, InterruptedException {
            return session.call(new JobRequest.Cancel(ref.job(), ref.task()));
        }

        @Override
        String happened(String tasks) {
            return "Cancelled " + tasks;
        }

        @Override
        String nothingToDo() {
            return "everything has ended already";
        }
    }

    @Command(
            description = {
                "Take jobs or tasks off their CPUs until you resume them.",
                "A task is frozen in place, or saved and parked if its 'migrate' allows."
            },
            footer = "dandori suspend 12")
    public static final class Suspend extends ControlCommand {
        @Override
        Done apply(Context context, Session session, JobRef ref) throws IOException, InterruptedException {
            return session.call(new JobRequest.Suspend(ref.job(), ref.task()));
        }

        @Override
        String happened(String tasks) {
            return "Suspended " + tasks;
        }

        @Override
        String nothingToDo() {
            return "no task is waiting or running";
        }
    }

    @Command(description = "Let suspended jobs or tasks go on.", footer = "dandori resume 12")
    public static final class Resume extends ControlCommand {
        @Override
        Done apply(Context context, Session session, JobRef ref) throws IOException, InterruptedException {
            session.wakeScheduler();
            return session.call(new JobRequest.Resume(ref.job(), ref.task()));
        }

        @Override
        String happened(String tasks) {
            return "Resumed " + tasks;
        }

        @Override
        String nothingToDo() {
            return "you have suspended no task";
        }
    }

    @Command(
            description = {
                "Run again what failed, was skipped or was cancelled.",
                "The job's files are read afresh, and tasks that are done stay done. It returns at once; 'dandori wait' follows the job."
            },
            footer = {
                "dandori retry 12 && dandori wait 12",
                "dandori retry 12/align-3",
                "dandori retry 12 --memory 16G --timeout 4h"
            })
    public static final class Retry extends ControlCommand {
        @Option(names = "--memory", paramLabel = "SIZE", description = "Give the tasks that failed this much memory.")
        @Nullable
        String memory;

        @Option(names = "--timeout", paramLabel = "TIME", description = "Give them this timeout, or 'none'.")
        @Nullable
        String timeout;

        private @Nullable TaskLimits limits() {
            return memory == null && timeout == null
                    ? null
                    : new TaskLimits(
                            Values.optional("--memory", memory, Sizes::parse),
                            Values.optional(
                                    "--timeout",
                                    timeout,
                                    typed -> typed.equalsIgnoreCase("none") ? 0 : Values.positiveTime(typed)));
        }

        @Override
        JobNames.Use use() {
            return JobNames.Use.RETRY;
        }

        @Override
        Done apply(Context context, Session session, JobRef ref) throws IOException, InterruptedException {
            // An admin who retries another user's job leaves it with that user's scheduler.
            boolean own = ref.firstPage(session, List.of(), 0).summary().user().equals(session.user());
            Done done = own
                    ? FreshRetry.retry(context, session, ref, session.wakeScheduler(), limits())
                    : session.call(new JobRequest.Retry(ref.job(), ref.task(), "", null, limits()));
            OnEnd.renew(context, session, ref.job());
            return done;
        }

        @Override
        String happened(String tasks) {
            return "Retrying " + tasks;
        }

        @Override
        String nothingToDo() {
            return "no task failed, was skipped or was cancelled";
        }
    }
}
