package org.dandori.cli.run;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.job.JobJson;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.TaskLogs;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Wait for jobs or tasks to end, showing progress.",
            "The exit status is 0 if all are done, and 1 if any failed or was cancelled. Ctrl-C only stops the waiting."
        },
        footer = {"dandori wait 12", "dandori wait 12/index 13"})
public final class WaitCommand extends ReportingCommand {
    private static final double POLL_SECONDS = 0.2;

    @Parameters(paramLabel = JobRef.LABEL, description = "Default: your latest job.")
    List<String> targets = new ArrayList<>();

    @Option(names = "--output", description = "Print each task's output, as 'run' does for a command.")
    boolean output;

    @Option(
            names = {"-q", "--quiet"},
            description = "Say nothing but what goes wrong.")
    boolean quiet;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (output && (json || targets.stream().anyMatch(target -> target.contains("/")))) {
            throw new InputException(
                    "--output goes with whole jobs and without --json; 'dandori logs -f' follows a task");
        }
        try (Session session = context.connect()) {
            List<JobRef> refs = new ArrayList<>();
            for (String target : targets) {
                refs.add(JobRef.orLatest(session, target));
            }
            if (targets.isEmpty()) {
                refs.add(JobRef.orLatest(session, null));
            }
            for (JobRef ref : refs) {
                ref.firstPage(session, List.of(), 1);
            }
            context.signals().listen();
            session.rideOutRestarts(context::say);
            int status = Exit.DONE;
            for (JobRef ref : refs) {
                try {
                    status = Math.max(
                            status,
                            ref.isWholeJob() ? awaitJob(context, session, ref) : awaitTasks(context, session, ref));
                } catch (InterruptedException | ClosedByInterruptException e) {
                    Signals.Signal signal = context.signals().take().orElse(Signals.Signal.INTERRUPT);
                    context.say("\nJob " + ref.job() + " goes on; 'dandori cancel " + ref.job() + "' stops it.");
                    return signal.exitStatus();
                }
                if (json) {
                    JobJson.print(context, session, ref, List.of());
                }
            }
            return status;
        }
    }

    private int awaitJob(Context context, Session session, JobRef ref) throws IOException, InterruptedException {
        Follower follower = new Follower(context, session, ref.job()).quiet(quiet);
        if (output) {
            follower.showOutput();
        }
        int status = follower.follow();
        if (status <= Exit.FAILED) {
            FinishedOutputs.sweep(session, ref.job());
        }
        return status;
    }

    private static int awaitTasks(Context context, Session session, JobRef ref)
            throws IOException, InterruptedException {
        List<State> unfinished = List.of(State.WAITING, State.RUNNING, State.SUSPENDED);
        while (!ref.firstPage(session, unfinished, 1).tasks().isEmpty()) {
            session.call(new JobRequest.Watch(ref.job(), "", List.of(), POLL_SECONDS));
        }
        List<TaskStatus> bad = ref.firstPage(
                        session, List.of(State.FAILED, State.SKIPPED, State.CANCELLED), Failures.SHOWN)
                .tasks();
        Failures failures = new Failures(context, new TaskLogs(session, ref.job()), ref.job());
        for (TaskStatus task : bad) {
            failures.report(task, true);
        }
        return FinishedOutputs.complete(context, session, ref) && bad.isEmpty() ? Exit.DONE : Exit.FAILED;
    }
}
