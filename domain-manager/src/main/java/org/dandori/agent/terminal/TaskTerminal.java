package org.dandori.agent.terminal;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.ProcessTree;
import org.dandori.agent.process.Pty;
import org.dandori.internal.protocol.terminal.FromTerminal;
import org.dandori.internal.protocol.terminal.ToTerminal;
import org.dandori.internal.terminal.TcpSocket;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/**
 * One run's terminal. It lasts as long as the run, whoever is attached, and all that it shows goes to the run's log. It
 * has one viewer at a time.
 */
public final class TaskTerminal {
    private static final Duration TICK = Duration.ofMillis(200);
    private static final int PIECE_BYTES = 32 * 1024;
    private static final long LOOK_FOR_READER_MILLIS = 5;
    private static final byte SUSPEND = 0x1a;

    /** One may only end a line, and one is lost whenever a program changes the terminal's mode before reading it. */
    private static final int ENDS_OF_FILE = 5;

    /** More than the kernel holds. The bound is for a process that has got away, and writes on. */
    private static final int MOST_LAST_READS = 256;

    private final Pty pty;
    private final LongLines lines;
    private final RunLog log;
    private final OutputStream transcript;
    private final RecentOutput output = new RecentOutput();
    private final byte[] buffer = new byte[PIECE_BYTES];
    private @Nullable ProcessTree tree;
    private @Nullable Viewer viewer;
    private String viewerName = "";
    private long keysTaken;
    private int endsOfFileLeft;
    private boolean closed;

    /** It is between two builds, and so neither reads nor types. */
    private boolean still;

    private byte[] unread = new byte[0];

    /** One channel's share of the state, guarded by the terminal. */
    static final class Viewer {
        private final ToTerminal.Attach request;
        private long position;
        private long keysConfirmed;
        private boolean suspendAsked;

        Viewer(ToTerminal.Attach request) {
            this.request = request;
        }
    }

    /** @param handed null for a new terminal. One that is taken over stands still until it is told of its processes */
    TaskTerminal(Pty pty, RunLog log, @Nullable HandedTerminal handed) throws IOException {
        this.pty = pty;
        lines = new LongLines(pty, handed == null ? 0 : handed.lineBytes());
        this.log = log;
        if (handed != null) {
            output.takeOver(handed.output());
            viewerName = handed.viewer();
            keysTaken = handed.keysTaken();
            endsOfFileLeft = handed.endsOfFileLeft();
            still = true;
        }
        transcript = new FileOutputStream(log.files().get(RunLog.OUTPUT).toFile(), true);
        Threads.start("terminal", this::readUntilClosed);
    }

    record HandedTerminal(
            Pty.HandedPty pty,
            RecentOutput.HandedOutput output,
            String viewer,
            long keysTaken,
            int endsOfFileLeft,
            int lineBytes) {}

    synchronized void handOver(Notes notes, Handover handover) {
        standStill(true);
        handover.ifCalledOff(() -> standStill(false));
        notes.put(new HandedTerminal(
                pty.handOver(handover), output.handOver(), viewerName, keysTaken, endsOfFileLeft, lines.pending()));
    }

    private synchronized void standStill(boolean value) {
        still = value;
        notifyAll();
    }

    /** What the process is to have in place of its log files. */
    public List<Path> outputs() {
        return List.of(pty.device(), pty.device());
    }

    public synchronized void started(ProcessTree processes) {
        tree = processes;
        standStill(false);
    }

    synchronized List<Long> pids() {
        return tree == null ? List.of() : tree.pids();
    }

    private void readUntilClosed() {
        try {
            do {
                pty.awaitOutput(TICK);
            } while (step());
        } catch (InterruptedException stopping) {
            // The agent is ending.
        }
    }

    private synchronized boolean step() throws InterruptedException {
        // As on any terminal, a program that prints faster than its viewer shows is held back.
        while (!closed && (still || (viewer != null && output.end() - viewer.position > RecentOutput.CAPACITY / 4))) {
            wait();
        }
        if (!closed && !readOutput() && endsOfFileLeft > 0 && !pty.hasUnreadInput()) {
            endsOfFileLeft -= lines.type(new byte[] {LongLines.END_OF_FILE});
        }
        return !closed;
    }

    private boolean readOutput() {
        int count = pty.read(buffer);
        if (count > 0) {
            output.add(buffer, count);
            notifyAll();
            try {
                transcript.write(buffer, 0, count);
            } catch (IOException full) {
                // The terminal stays usable, and the disk's state is reported by itself.
            }
        }
        return count > 0;
    }

    synchronized FromTerminal attach(Viewer next) {
        ToTerminal.Attach request = next.request;
        if (!request.viewer().equals(viewerName)) {
            if (request.returning() && viewer != null) {
                return new FromTerminal.Replaced();
            }
            viewerName = request.viewer();
            keysTaken = 0;
        }
        boolean present = request.position() < 0;
        next.position = present ? output.end() : Math.min(request.position(), output.end());
        next.keysConfirmed = keysTaken;
        viewer = next;
        endsOfFileLeft = 0;
        notifyAll();
        return new FromTerminal.Attached(
                next.position, present ? output.picture() : new byte[0], keysTaken, TcpSocket.network());
    }

    synchronized void detach(Viewer gone) {
        if (gone.equals(viewer)) {
            viewer = null;
            notifyAll();
        }
    }

    /** Waits for the next thing to tell a viewer. After a while that is an empty output. */
    synchronized FromTerminal next(Viewer to) throws InterruptedException, IOException {
        long deadline = System.nanoTime() + ToTerminal.HEARTBEAT.toNanos();
        while (to.equals(viewer) && !hasNews(to) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        if (!to.equals(viewer)) {
            return new FromTerminal.Replaced();
        }
        if (to.suspendAsked) {
            to.suspendAsked = false;
            return new FromTerminal.SuspendAsked();
        }
        if (closed && to.position == output.end()) {
            return new FromTerminal.Closed(unread, keysTaken);
        }
        byte[] bytes = to.position < output.start() && to.request.whole()
                ? log.read(RunLog.OUTPUT, to.position, PIECE_BYTES).bytes()
                : new byte[0];
        if (bytes.length == 0) {
            to.position = Math.max(to.position, output.start());
            bytes = output.read(to.position, PIECE_BYTES);
        }
        FromTerminal piece = new FromTerminal.Output(to.position, bytes, keysTaken);
        to.position += bytes.length;
        to.keysConfirmed = keysTaken;
        notifyAll();
        return piece;
    }

    /** Keys are confirmed along with their echo, and by themselves only when many have none. */
    private boolean hasNews(Viewer to) {
        return closed || to.suspendAsked || to.position < output.end() || keysTaken - to.keysConfirmed > PIECE_BYTES;
    }

    /** Returns once the terminal has taken the keys, or never will. */
    void type(Viewer from, ToTerminal.Keys keys) throws InterruptedException {
        for (int done = 0; done < keys.bytes().length; ) {
            synchronized (this) {
                // Before the process has the terminal, Ctrl-C would reach nobody.
                while ((tree == null || still) && !closed) {
                    wait();
                }
                if (closed || !from.equals(viewer)) {
                    return;
                }
                done += typeSome(from, Arrays.copyOfRange(keys.bytes(), done, keys.bytes().length));
                keysTaken = keys.position() + done;
                notifyAll();
                if (lines.isWaiting()) {
                    wait(LOOK_FOR_READER_MILLIS);
                }
            }
            if (done < keys.bytes().length) {
                pty.awaitRoomForInput(TICK);
            }
        }
    }

    private int typeSome(Viewer from, byte[] keys) {
        int plain = 0;
        while (plain < keys.length && !(keys[plain] == SUSPEND && suspends(from))) {
            plain++;
        }
        from.suspendAsked |= plain == 0;
        return plain == 0 ? 1 : lines.type(Arrays.copyOf(keys, plain));
    }

    private boolean suspends(Viewer from) {
        return from.request.jobControl() && tree != null && pty.suspendsLeader(tree.pid());
    }

    synchronized void endInput(Viewer from) {
        if (from.equals(viewer)) {
            endsOfFileLeft = ENDS_OF_FILE;
        }
    }

    void resize(Viewer from, ToTerminal.Resize size) throws InterruptedException {
        boolean redraws;
        synchronized (this) {
            if (!from.equals(viewer) || size.rows() <= 0 || size.columns() <= 0) {
                return;
            }
            redraws = size.redraw() && output.onAlternateScreen();
        }
        if (redraws) {
            // Most programs draw again only for a size that they see to be new.
            pty.resize(size.rows(), size.columns() + 1);
            Thread.sleep(TICK.toMillis() / 2);
        }
        pty.resize(size.rows(), size.columns());
        if (redraws) {
            // Keys wait behind this, as some programs drop one that comes together with the signal.
            Thread.sleep(TICK.toMillis());
        }
    }

    /** The processes are gone. Their last output is in the log when this returns. */
    public synchronized void close() {
        if (closed) {
            return;
        }
        for (int reads = 0; reads < MOST_LAST_READS; reads++) {
            if (!readOutput()) {
                break;
            }
        }
        unread = pty.takeUnreadInput();
        closed = true;
        notifyAll();
        pty.close();
        try {
            transcript.close();
        } catch (IOException full) {
            // As for any write to it.
        }
    }
}
