package org.dandori.cli.terminal;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.terminal.FromTerminal;
import org.dandori.internal.protocol.terminal.ToTerminal;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.jspecify.annotations.Nullable;

/** One channel to a terminal, with a thread for each direction. */
final class TerminalLink implements AutoCloseable {
    private final Link link;
    private final Screen screen;
    private final Outbox outbox;
    private final Consumer<Attachment.Reason> leave;
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile long position;
    private volatile boolean silent;
    private volatile FromTerminal.@Nullable Closed closed;
    private boolean shows = true;

    TerminalLink(
            Link link, FromTerminal.Attached start, Screen screen, Outbox outbox, Consumer<Attachment.Reason> leave) {
        this.link = link;
        this.screen = screen;
        this.outbox = outbox;
        this.leave = leave;
        position = start.position();
        screen.write(start.screen(), 0, start.screen().length);
        outbox.confirm(start.keysTaken());
        int number = outbox.restart();
        Threads.start("terminal-keys", () -> send(number));
        Threads.start("terminal-output", this::receive);
    }

    private void send(int number) {
        try {
            for (ToTerminal message = outbox.next(number); message != null; message = outbox.next(number)) {
                link.send(message);
                link.flush();
            }
        } catch (IOException | InterruptedException broken) {
            // The other direction finds that out too, after the output that has arrived.
        }
    }

    private void receive() {
        try (link) {
            while (closed == null) {
                FromTerminal message = link.receive(FromTerminal.class);
                if (message instanceof FromTerminal.Output output) {
                    outbox.confirm(output.keysTaken());
                    show(output);
                } else if (message instanceof FromTerminal.Closed last) {
                    outbox.confirm(last.keysTaken());
                    closed = last;
                } else if (message instanceof FromTerminal.SuspendAsked) {
                    leave.accept(Attachment.Reason.SUSPEND_ASKED);
                } else if (message instanceof FromTerminal.Replaced) {
                    leave.accept(Attachment.Reason.REPLACED);
                }
            }
        } catch (IOException | RefusedException broken) {
            // The attachment opens another channel.
            silent = broken instanceof SocketTimeoutException;
        } finally {
            over.countDown();
        }
    }

    private synchronized void show(FromTerminal.Output output) {
        if (!shows) {
            return;
        }
        if (output.position() > position) {
            screen.say(
                    Sizes.format(output.position() - position) + " of output are left out here; see 'dandori logs'.");
        }
        screen.write(output.bytes(), 0, output.bytes().length);
        position = output.position() + output.bytes().length;
        if (screen.hasNoReader()) {
            leave.accept(Attachment.Reason.NO_READER);
        }
    }

    /** Says whether the channel has ended. */
    boolean awaitEnd(Duration limit) throws InterruptedException {
        return over.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Whether it ended because nothing was heard for long, so that the user has been waiting already. */
    boolean fellSilent() {
        return silent;
    }

    /** Of the first output that has not been shown. */
    long position() {
        return position;
    }

    /** Null unless the channel ended because the task did. */
    FromTerminal.@Nullable Closed closed() {
        return closed;
    }

    /** Nothing more is shown once this has returned. */
    @Override
    public void close() {
        link.close();
        outbox.restart();
        synchronized (this) {
            shows = false;
        }
    }
}
