package org.dandori.cli.terminal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.TaskLogs;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.terminal.ChannelRequest;
import org.dandori.internal.protocol.terminal.FromTerminal;
import org.dandori.internal.protocol.terminal.ToTerminal;
import org.dandori.internal.terminal.TcpSocket;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Link;
import org.jspecify.annotations.Nullable;

/**
 * Shows one task's terminal in this command's window, and forwards the task's ports. It waits for the task to start,
 * says when it is frozen, and opens a new channel whenever one breaks. It never changes the job.
 */
public final class Attachment {
    private static final Duration LOOK = Duration.ofMillis(500);
    private static final long QUIET_NANOS = 2_000_000_000L;
    private static final String KEYS = "Ctrl-] d leaves it running, and Ctrl-] c cancels it.";

    private final Context context;
    private final Session session;
    private final JobRef task;
    private final Options options;
    private final Screen screen;
    private final Outbox outbox = new Outbox();
    private final String viewer = UUID.randomUUID().toString();
    private final List<ForwardedPort> forwarded = new ArrayList<>();
    private @Nullable Keyboard keyboard;
    private @Nullable TerminalLink link;
    private volatile long run;
    private long position;
    private boolean returning;
    private boolean readsPipe;
    private FromTerminal.@Nullable Closed closed;
    private String trouble = "";
    private boolean frozen;

    // Guarded by this object.
    private @Nullable Thread staying;
    private @Nullable Reason asked;

    /**
     * @param starts this command started the task, so it shows all output and passes on the end of its input
     * @param jobControl Ctrl-Z is for the caller, unless the task is itself a shell
     * @param quiet says nothing while all goes well, except where the ports are
     */
    public record Options(List<Integer> ports, boolean starts, boolean jobControl, boolean quiet) {}

    /** Why {@link #stay} returned. */
    public enum Reason {
        ENDED,
        DETACHED,
        CANCEL_ASKED,
        SUSPEND_ASKED,
        REPLACED,
        WINDOW_GONE,
        NO_READER
    }

    /** @param task names exactly one task */
    public Attachment(Context context, Session session, JobRef task, Options options) {
        this.context = context;
        this.session = session;
        this.task = task;
        this.options = options;
        screen = new Screen(context);
        position = options.starts() ? 0 : ToTerminal.PRESENT;
    }

    /** The window is as it was when this returns or throws. Called again, it goes on where it left off. */
    public Reason stay() throws IOException, InterruptedException {
        synchronized (this) {
            staying = Thread.currentThread();
            asked = null;
        }
        session.rideOutRestarts(screen::say);
        returning = false;
        frozen = false;
        try {
            follow();
            return Reason.ENDED;
        } catch (InterruptedException | ClosedByInterruptException interrupted) {
            synchronized (this) {
                if (asked == null) {
                    throw interrupted;
                }
                return asked;
            }
        } finally {
            synchronized (this) {
                staying = null;
                if (asked != null) {
                    Thread.interrupted();
                }
            }
            release();
            session.rideOutRestarts(context::say);
        }
    }

    private synchronized void leave(Reason reason) {
        if (staying != null && asked == null) {
            asked = reason;
            staying.interrupt();
        }
    }

    /** A line of Dandori's own, below whatever the task has shown. */
    public void say(String notice) {
        screen.say(notice);
    }

    public void finishLine() {
        screen.finishLine();
    }

    /** Whether any of the task's output was, or would have been, shown. */
    public boolean hasShown() {
        return position != ToTerminal.PRESENT;
    }

    /** Once the task has ended, what was typed for it and never read. */
    public byte[] unreadKeys() {
        ByteArrayOutputStream keys = new ByteArrayOutputStream();
        if (closed != null && !readsPipe) {
            keys.writeBytes(closed.unread());
            keys.writeBytes(outbox.takeUnconfirmed());
        }
        return keys.toByteArray();
    }

    private void follow() throws IOException, InterruptedException {
        long aloneSince = System.nanoTime();
        while (!Thread.interrupted()) {
            TaskStatus status = status();
            tellOfFreezing(status);
            if (link != null) {
                if (link.awaitEnd(LOOK)) {
                    if (link.fellSilent()) {
                        tellOfTrouble("The node does not answer; trying again. If this lasts, it freezes the task.");
                    }
                    dropLink();
                }
                aloneSince = System.nanoTime();
            } else if (status.state().ended()) {
                showRest(status);
                return;
            } else {
                String problem = attach(status);
                long alone = System.nanoTime() - aloneSince;
                if (link == null) {
                    if (alone > QUIET_NANOS
                            && closed == null
                            && !Thread.currentThread().isInterrupted()) {
                        tellOfTrouble(problem);
                    }
                    // This is answered at once when the job ends.
                    session.call(new JobRequest.Watch(task.job(), "", List.of(), Math.min(0.5, 0.01 + alone / 5e9)));
                }
            }
        }
        throw new InterruptedException();
    }

    public TaskStatus status() throws IOException, InterruptedException {
        return session.exchange(client -> {
            // Sooner than usual, as the user is waiting for an echo meanwhile.
            client.timeout(ToTerminal.LONGEST_SILENCE);
            JobRequest.Page page = client.call(new JobRequest.GetStatus(task.job(), task.task(), List.of(), 0, 1));
            client.timeout(Client.USUAL_TIMEOUT);
            return page.tasks().get(0);
        });
    }

    /** Returns what stands in the way, if it is not that the task waits for a node. */
    private String attach(TaskStatus status) throws IOException, InterruptedException {
        Attempt attempt = status.lastAttempt();
        if (attempt == null || attempt.ending() != null || status.state() == State.WAITING) {
            return "";
        }
        Attempt.Placement place = attempt.placements().get(0);
        turnTo(place.run());
        if (closed != null) {
            return "";
        }
        Link channel = null;
        FromTerminal answer;
        try {
            channel = open(ChannelRequest.TERMINAL);
            channel.readTimeout(ToTerminal.LONGEST_SILENCE);
            channel.writeTimeout(Duration.ZERO);
            channel.send(new ToTerminal.Attach(
                    viewer, returning, position, !context.terminal().showsOut(), options.jobControl()));
            channel.flush();
            answer = channel.receive(FromTerminal.class);
        } catch (IOException | RefusedException failed) {
            if (channel != null) {
                channel.close();
            }
            if (failed instanceof RefusedException refused
                    && refused.code() != Refusal.Code.NOT_FOUND
                    && refused.code() != Refusal.Code.UNAVAILABLE) {
                throw refused;
            }
            return "Waiting for the terminal on " + place.node() + ": " + failed.getMessage() + ".";
        }
        if (answer instanceof FromTerminal.Attached attached) {
            begin(channel, attached, place.node());
        } else {
            channel.close();
            leave(Reason.REPLACED);
        }
        return "";
    }

    /** A task that could not even start on one node is tried on another. */
    private void turnTo(long number) {
        if (number != run) {
            position = run == 0 ? position : 0;
            closed = null;
            run = number;
        }
    }

    private Link open(int port) throws IOException, InterruptedException {
        Client client = context.connector().connect();
        try {
            client.timeout(ToTerminal.LONGEST_SILENCE);
            return client.open(new ChannelRequest.OpenChannel(task.job(), run, port));
        } catch (IOException | RuntimeException failed) {
            client.close();
            throw failed;
        }
    }

    private void begin(Link channel, FromTerminal.Attached attached, String node) throws IOException {
        boolean keys = LocalWindow.hasKeyboard(context);
        if (!returning) {
            if (!options.quiet()) {
                screen.say("Job " + task.job() + " has a terminal on " + node + "." + (keys ? " " + KEYS : ""));
            }
            forward(node, attached.network());
            screen.enter();
            keyboard = keys ? new Keyboard(context, outbox, this::leave) : null;
        } else if (!trouble.isEmpty()) {
            screen.say("The terminal on " + node + " is back.");
        }
        if (!keys && !readsPipe) {
            readsPipe = true;
            Threads.start("input", () -> Keyboard.copy(context.in(), outbox, options.starts()));
        }
        if (position != 0) {
            outbox.redraw();
        }
        returning = true;
        trouble = "";
        link = new TerminalLink(channel, attached, screen, outbox, this::leave);
    }

    private void forward(String node, String network) {
        for (int port : options.ports()) {
            try {
                // Where the node is this machine, the task needs the number itself.
                boolean elsewhere = !network.equals(TcpSocket.network());
                ForwardedPort near = new ForwardedPort(port, elsewhere, this::open, screen::say);
                forwarded.add(near);
                screen.say("Port " + port + " on " + node + " is http://localhost:" + near.localPort()
                        + " here, for your account only.");
            } catch (IOException failed) {
                screen.say("Port " + port + " is not forwarded: " + failed.getMessage() + ".");
            }
        }
    }

    private void tellOfFreezing(TaskStatus status) {
        Attempt attempt = status.lastAttempt();
        boolean now = status.state() == State.SUSPENDED && attempt != null && attempt.ending() == null;
        if (now && !frozen) {
            screen.say("Job " + task.job() + " is frozen: "
                    + (status.reason().isEmpty() ? "it is suspended" : status.reason())
                    + ". What you type waits until it goes on." + (keyboard == null ? "" : " " + KEYS));
        } else if (frozen && status.state() == State.RUNNING) {
            screen.say("Job " + task.job() + " goes on.");
            outbox.redraw();
        }
        frozen = now;
    }

    /** Says each problem once. Without one, says once why the task waits. */
    private void tellOfTrouble(String problem) throws IOException, InterruptedException {
        if (problem.isEmpty() && trouble.isEmpty() && !frozen) {
            JobRequest.Explanation why = session.call(new JobRequest.Why(task.job(), task.task()));
            trouble = "Job " + task.job() + " has not started: "
                    + why.tasks().get(0).reason() + ".";
            screen.say(trouble);
        } else if (!problem.isEmpty() && !problem.equals(trouble)) {
            trouble = problem;
            screen.say(problem + (keyboard == null ? "" : " " + KEYS));
        }
    }

    /** What no channel brought, as when the task ended before one was open, is in its log. */
    private void showRest(TaskStatus status) throws IOException, InterruptedException {
        Attempt attempt = status.lastAttempt();
        if (attempt == null || !hasShown()) {
            return;
        }
        Attempt.Placement place = attempt.placements().get(0);
        turnTo(place.run());
        Ending ending = attempt.ending();
        if (closed == null && ending != null && ending.outBytes() > position) {
            try {
                position = new TaskLogs(session, task.job()).copy(place, Logs.Stream.OUT, position, 0, screen);
            } catch (RefusedException unavailable) {
                screen.say("Cannot show the last of its output: " + unavailable.getMessage());
            }
        }
    }

    private void dropLink() {
        if (link != null) {
            link.close();
            position = link.position();
            closed = link.closed();
            link = null;
        }
    }

    private void release() {
        dropLink();
        forwarded.forEach(ForwardedPort::close);
        forwarded.clear();
        screen.leave();
        if (keyboard != null) {
            keyboard.close();
            keyboard = null;
        }
    }
}
