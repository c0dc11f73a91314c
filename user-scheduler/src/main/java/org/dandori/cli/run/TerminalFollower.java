package org.dandori.cli.run;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.TaskLogs;
import org.dandori.cli.terminal.Attachment;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;

/**
 * Stays with a task that has a terminal, as {@link Follower} does with a job, and ends with the task's own status. The
 * caller has had the context's signals {@linkplain Signals#listen listen}.
 */
public final class TerminalFollower {
    private static final int SIGINT = 2;
    private static final int BROKEN_PIPE = 141;

    private final Context context;
    private final Session session;
    private final JobRef ref;
    private final String name;
    private final boolean starts;
    private final Attachment attachment;

    /** @param ref a job of one task, or one task of a job */
    public TerminalFollower(Context context, Session session, JobRef ref, Attachment.Options options) {
        this.context = context;
        this.session = session;
        this.ref = ref;
        name = (ref.isWholeJob() ? "Job " : "Task ") + ref;
        starts = options.starts();
        attachment = new Attachment(context, session, ref, options);
    }

    public int follow() throws IOException, InterruptedException {
        Attachment.Reason reason;
        try {
            reason = attachment.stay();
        } catch (InterruptedException | ClosedByInterruptException e) {
            Signals.Signal signal = context.signals().take().orElse(Signals.Signal.INTERRUPT);
            return switch (signal) {
                case INTERRUPT, TERMINATE -> starts ? cancel(signal.exitStatus()) : goesOn(signal.exitStatus());
                case HANGUP -> goesOn(signal.exitStatus());
                case DETACH -> leaveToTheShell();
            };
        } catch (IOException lost) {
            throw new IOException(lost.getMessage() + "\n'dandori attach " + ref + "' returns to the terminal.", lost);
        }
        return switch (reason) {
            case ENDED -> conclude(attachment.status());
            case DETACHED -> goesOn(Signals.Signal.DETACH.exitStatus());
            case WINDOW_GONE -> goesOn(Signals.Signal.HANGUP.exitStatus());
            case CANCEL_ASKED -> cancel(context.signals().arrived(Signals.Signal.INTERRUPT));
            case SUSPEND_ASKED -> leaveToTheShell();
            case NO_READER ->
                starts && !context.terminal().showsOut() && !context.err().checkError()
                        ? cancel(BROKEN_PIPE)
                        : goesOn(BROKEN_PIPE);
            case REPLACED -> {
                attachment.say(name + " has been attached from another window.");
                yield Signals.Signal.DETACH.exitStatus();
            }
        };
    }

    private int goesOn(int status) {
        attachment.say(name + " goes on; 'dandori attach " + ref + "' returns to it.");
        return status;
    }

    private int cancel(int status) throws InterruptedException {
        session.failFast();
        try {
            session.call(new JobRequest.Cancel(ref.job(), ref.task()));
            attachment.say(name + " is cancelled.");
        } catch (IOException e) {
            context.error(name + " could not be cancelled and goes on: " + e.getMessage());
        }
        return status;
    }

    private int leaveToTheShell() {
        context.signals().leave(new Signals.Detached() {
            @Override
            public String job() {
                return ref.job();
            }

            @Override
            public int follow() throws IOException, InterruptedException {
                try (session) {
                    return TerminalFollower.this.follow();
                }
            }
        });
        return Signals.Signal.DETACH.exitStatus();
    }

    private int conclude(TaskStatus task) throws IOException, InterruptedException {
        Attempt last = task.lastAttempt();
        Ending ending = last == null ? null : last.ending();
        if (task.state() == State.CANCELLED && ending != null && Objects.equals(ending.signal(), SIGINT)) {
            attachment.finishLine();
            return context.signals().arrived(Signals.Signal.INTERRUPT);
        }
        context.signals().giveBack(attachment.unreadKeys());
        // A plain status is the program's own business, as in any shell.
        boolean plain = task.state() == State.DONE
                || (task.state() == State.FAILED
                        && ending != null
                        && ending.kind() == Ending.Kind.FAILED
                        && ending.signal() == null
                        && (ending.message() + ending.remark()).isEmpty());
        TaskLogs logs = new TaskLogs(session, ref.job());
        if (!plain) {
            attachment.finishLine();
            new Failures(context, logs, ref.job()).report(task, true);
        } else if (attachment.hasShown()) {
            // The program's errors went to the terminal, so these are the agent's notes.
            logs.lastErrors(task).forEach(attachment::say);
        }
        if (!attachment.hasShown()) {
            attachment.say(name + " has ended; 'dandori logs " + ref + "' has what it showed.");
        }
        boolean delivered = FinishedOutputs.complete(context, session, ref);
        return task.state() == State.DONE && !delivered ? Exit.FAILED : Exit.of(task);
    }
}
