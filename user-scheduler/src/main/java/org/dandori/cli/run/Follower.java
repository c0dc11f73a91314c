package org.dandori.cli.run;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.job.TaskLogs;
import org.dandori.cli.job.TaskOutput;
import org.dandori.cli.output.Words;
import org.dandori.cli.parallel.EndedTasks;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Durations;
import org.jspecify.annotations.Nullable;

/** Stays with a job until it ends, showing its progress, its failures and, if asked, its output. */
public final class Follower {
    private static final double LIVE_TICK = 0.15;
    private static final double PLAIN_TICK = 0.5;
    /** A job that ends sooner gets no progress line, and one that stands still for less no explanation. */
    private static final double FIRST_DRAWING = 0.4;

    private static final double STALL = 3;
    private static final long CANCEL_PATIENCE_NANOS = 30_000_000_000L;
    private static final int BROKEN_PIPE = 141;

    private final Context context;
    private final Session session;
    private final String job;
    private final ProgressLine progress;
    private final Failures failures;
    private final TaskOutput output;
    private EndedTasks endedTasks = EndedTasks.asTheyEnd();
    private boolean quiet;
    private boolean terse;
    private boolean ownStatus;
    private boolean showsOutput;
    private @Nullable List<String> results;
    private String problemSaid = "";
    private double lastActivity;
    private int lastEnded = -1;
    private boolean stallExplained;
    private boolean reuseSaid;
    private double lastWake;

    public Follower(Context context, Session session, String job) {
        this.context = context;
        this.session = session;
        this.job = job;
        progress = new ProgressLine(context);
        TaskLogs logs = new TaskLogs(session, job);
        failures = new Failures(context, logs, job);
        output = new TaskOutput(context, logs, progress::clear);
        session.rideOutRestarts(this::say);
    }

    /** Only what goes wrong is said. */
    public Follower quiet(boolean value) {
        quiet = value;
        return this;
    }

    /** For a typed command, which should feel like a local one: progress only on a terminal, and for a sweep. */
    public Follower terse() {
        terse = true;
        return this;
    }

    /** A job of one task ends with that task's own status, as a program does in a shell. */
    public Follower ownStatus(boolean value) {
        ownStatus = value;
        return this;
    }

    /** A lone task's output is shown as it comes; that of several, each whole when it ends. */
    public Follower showOutput() {
        showsOutput = true;
        return this;
    }

    /** Orders, tags and logs the tasks as they end. */
    public Follower through(EndedTasks value) {
        endedTasks = value;
        output.tag(value.tags());
        return this;
    }

    /** Opens with a line about the job, and closes with where these outputs are. */
    public Follower announce(List<String> finalOutputs) {
        results = finalOutputs;
        return this;
    }

    /** As {@link #follow}, but Ctrl-C cancels the job and a lost terminal leaves it running. */
    public int followAsOwner() throws IOException, InterruptedException {
        try {
            int status = follow();
            return status == BROKEN_PIPE ? afterBrokenPipe() : status;
        } catch (InterruptedException | ClosedByInterruptException e) {
            Signals.Signal signal = context.signals().take().orElse(Signals.Signal.INTERRUPT);
            return switch (signal) {
                case INTERRUPT, TERMINATE -> cancel(signal.exitStatus());
                case HANGUP -> {
                    say("The terminal is gone. Job " + job + " goes on; 'dandori wait " + job + "' follows it.");
                    yield signal.exitStatus();
                }
                case DETACH -> {
                    context.signals().leave(new Left());
                    yield signal.exitStatus();
                }
            };
        }
    }

    /** The reader has had enough, as {@code head} does, unless the pipe broke because the whole login is gone. */
    private int afterBrokenPipe() throws IOException, InterruptedException {
        say("Nothing reads the output of job " + job + " any more.");
        boolean overSsh = context.environment().containsKey("SSH_CONNECTION")
                && !context.environment().containsKey("SSH_TTY");
        boolean hungUp = context.signals().take().orElse(Signals.Signal.TERMINATE) == Signals.Signal.HANGUP;
        return hungUp || (overSsh && context.err().checkError())
                ? Signals.Signal.HANGUP.exitStatus()
                : cancel(BROKEN_PIPE);
    }

    private final class Left implements Signals.Detached {
        @Override
        public String job() {
            return job;
        }

        @Override
        public int follow() throws IOException, InterruptedException {
            lastEnded = -1;
            try (session) {
                return followAsOwner();
            }
        }
    }

    /** Returns the exit status that the job deserves. */
    public int follow() throws IOException, InterruptedException {
        try {
            JobSummary summary =
                    new JobRef(job, "").firstPage(session, List.of(), 0).summary();
            boolean lone = summary.counts().total() == 1;
            if (results != null && !quiet && !terse) {
                say(Phrases.title(summary) + ": " + Words.count(summary.counts().total(), "task")
                        + ". Ctrl-C cancels.");
            }
            return watch(lone);
        } finally {
            progress.clear();
        }
    }

    private int watch(boolean lone) throws IOException, InterruptedException {
        boolean streams = showsOutput && lone;
        List<State> wanted = streams
                ? List.of(State.values())
                : endedTasks.wantsAll()
                        ? Stream.of(State.values()).filter(State::ended).toList()
                        : showsOutput ? List.of(State.DONE, State.FAILED) : List.of(State.FAILED);
        double tick = progress.isLive() || showsOutput ? LIVE_TICK : PLAIN_TICK;
        String cursor = "";
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            JobRequest.Progress news = session.call(new JobRequest.Watch(job, cursor, wanted, tick));
            cursor = news.cursor();
            JobSummary summary = news.summary();
            report(news.tasks(), streams, summary.state().ended() && !news.more());
            if (showsOutput && context.out().checkError() && !context.terminal().showsOut()) {
                return BROKEN_PIPE;
            }
            if (!summary.problem().isEmpty() && !summary.problem().equals(problemSaid)) {
                problemSaid = summary.problem();
                progress.clear();
                context.warn(problemSaid + "\nThe job goes on under " + summary.policyUsed() + ".");
            }
            if (summary.state().ended() && !news.more()) {
                progress.clear();
                if (!FinishedOutputs.complete(context, session, new JobRef(job, ""))) {
                    return Exit.FAILED;
                }
                int status = conclude(summary, lone);
                if (summary.state() != State.CANCELLED && !SweepCheck.stillStand(context, summary)) {
                    return Exit.FAILED;
                }
                return ownStatus && lone && status != Exit.DONE
                        ? Exit.of(new JobRef(job, "")
                                .firstPage(session, List.of(), 1)
                                .tasks()
                                .get(0))
                        : status;
            }
            keepScheduled(summary, news.now());
            explainStall(summary, news.now());
            boolean draws = !quiet && !streams && (progress.isLive() || !terse) && output.isAtLineStart();
            if (draws && Phrases.age(summary, news.now()) > FIRST_DRAWING) {
                progress.show(summary, news.now());
            }
        }
    }

    private void report(List<TaskStatus> tasks, boolean streams, boolean last)
            throws IOException, InterruptedException {
        if (streams) {
            tasks.stream().filter(this::showsOutputOf).forEach(output::track);
            output.pump();
        }
        for (TaskStatus task : endedTasks.take(tasks, last)) {
            boolean shown = showsOutputOf(task);
            if (shown && !streams && (task.state() == State.DONE || task.state() == State.FAILED)) {
                output.printWhole(task);
            }
            if (task.state() == State.FAILED) {
                progress.clear();
                output.finishLine();
                failures.report(task, !shown);
            } else if (streams && shown && task.reused() && !quiet) {
                say("Not run: its outputs are up to date.");
            } else if (shown && task.reused() && !streams && !reuseSaid) {
                // Said even to a quiet caller, whose output would otherwise be partial without a word.
                reuseSaid = true;
                say("Tasks whose outputs are up to date are not run, and print nothing. 'dandori logs " + job
                        + "' shows what they printed before.");
            }
        }
    }

    /** A typed command's output is its own: that of tasks it adds would get mixed in, twice after a collect. */
    private boolean showsOutputOf(TaskStatus task) {
        return showsOutput && (!terse || task.parent().isEmpty());
    }

    /** A scheduler that has died is started again by whoever is watching. */
    private void keepScheduled(JobSummary summary, double now) throws IOException, InterruptedException {
        if (summary.scheduled() || lastWake == 0) {
            lastWake = now;
        } else if (now - lastWake > STALL) {
            lastWake = Double.POSITIVE_INFINITY;
            if (summary.user().equals(session.user())) {
                session.wakeScheduler();
            }
        }
    }

    private void explainStall(JobSummary summary, double now) throws IOException, InterruptedException {
        JobSummary.Counts counts = summary.counts();
        int ended = counts.total() - counts.waiting() - counts.running() - counts.suspended();
        if (counts.running() > 0 || ended != lastEnded) {
            lastEnded = ended;
            lastActivity = now;
            stallExplained = false;
        } else if (!stallExplained && !quiet && now - lastActivity > STALL) {
            stallExplained = true;
            JobRequest.Explanation why = session.call(new JobRequest.Why(job, ""));
            String reason = why.tasks().stream()
                    .filter(task -> !task.state().ended())
                    .findFirst()
                    .map(task -> "task " + task.task() + ": " + task.reason())
                    .orElse(why.summary());
            say("Nothing is running; " + reason + " ('dandori why " + job + "' says more)");
        }
    }

    private int conclude(JobSummary summary, boolean lone) {
        boolean done = summary.state() == State.DONE;
        boolean saidEnough = done
                ? quiet || (terse && (lone || !progress.isLive()))
                : terse
                        && lone
                        && summary.state() == State.FAILED
                        && !failures.first().isEmpty();
        if (!saidEnough) {
            progress.clear();
            output.finishLine();
            context.out().flush();
            String time = Durations.format(Phrases.age(summary, summary.ended()));
            String verdict = context.errStyle().state(summary.state().word()) + (done ? " in " : " after ") + time;
            context.err()
                    .println(Phrases.title(summary) + " " + verdict + ": " + Phrases.counts(summary.counts()) + ".");
            advise(summary);
        }
        return done ? Exit.DONE : Exit.FAILED;
    }

    private void advise(JobSummary summary) {
        if (!failures.first().isEmpty() && summary.state() != State.DONE) {
            say("'dandori status " + new JobRef(job, failures.first()) + "' says more; 'dandori retry " + job
                    + "' runs again what is not done.");
        } else if (summary.state() == State.DONE && results != null) {
            List<String> paths = results.stream()
                    .map(file -> shown(Path.of(summary.folder()).resolve(file).normalize()))
                    .toList();
            say(
                    paths.isEmpty()
                            ? "The tasks ran in " + summary.folder() + "; 'dandori logs " + job
                                    + "' shows what they printed."
                            : (paths.size() == 1 ? "Result: " : "Results: ") + Words.some(paths, 4));
        }
    }

    private String shown(Path path) {
        return (path.startsWith(context.folder()) ? context.folder().relativize(path) : path).toString();
    }

    private int cancel(int status) throws IOException, InterruptedException {
        if (context.terminal().showsErr() && status == Exit.INTERRUPTED) {
            context.err().println();
        }
        session.failFast();
        try {
            session.call(new JobRequest.Cancel(job, ""));
        } catch (IOException e) {
            context.error("job " + job + " could not be cancelled and goes on: " + e.getMessage());
            return status;
        }
        long deadline = System.nanoTime() + CANCEL_PATIENCE_NANOS;
        boolean said = false;
        while (System.nanoTime() < deadline) {
            JobSummary summary =
                    session.call(new JobRequest.Watch(job, "", List.of(), 1)).summary();
            if (summary.state().ended()) {
                say(Phrases.title(summary) + " " + summary.state().word() + ": " + Phrases.counts(summary.counts())
                        + ".");
                return status;
            }
            if (!said) {
                say("Job " + job + " is cancelled; waiting for "
                        + Words.count(summary.counts().running(), "task") + " to stop. Ctrl-C again leaves now.");
                said = true;
            }
        }
        return status;
    }

    private void say(String message) {
        progress.clear();
        context.say(message);
    }
}
