package org.dandori.agent.terminal;

import java.io.IOException;
import java.time.Duration;
import org.dandori.internal.protocol.terminal.FromTerminal;
import org.dandori.internal.protocol.terminal.ToTerminal;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;

/** Serves one viewer of a terminal, for as long as its channel lasts. */
final class TerminalChannel {
    private static final int LONGEST_MESSAGE_BYTES = 256 * 1024;

    private TerminalChannel() {}

    static void serve(TaskTerminal terminal, Link channel) throws IOException, InterruptedException {
        channel.maxLineBytes(LONGEST_MESSAGE_BYTES);
        channel.readTimeout(ToTerminal.LONGEST_SILENCE);
        // A viewer may stop reading for as long as it likes, as behind a pager, provided that it is still heard.
        channel.writeTimeout(Duration.ZERO);
        TaskTerminal.Viewer viewer = new TaskTerminal.Viewer(channel.receive(ToTerminal.Attach.class));
        try {
            FromTerminal first = terminal.attach(viewer);
            Threads.start("terminal-output", () -> send(terminal, viewer, first, channel));
            // It is the viewer that hangs up, once it has read everything.
            while (true) {
                ToTerminal message = channel.receive(ToTerminal.class);
                if (message instanceof ToTerminal.Keys keys) {
                    terminal.type(viewer, keys);
                } else if (message instanceof ToTerminal.Resize size) {
                    terminal.resize(viewer, size);
                } else if (message instanceof ToTerminal.EndOfKeys) {
                    terminal.endInput(viewer);
                }
            }
        } finally {
            // In this order, or the viewer might be told that it had been replaced.
            channel.close();
            terminal.detach(viewer);
        }
    }

    private static void send(TaskTerminal terminal, TaskTerminal.Viewer viewer, FromTerminal first, Link channel) {
        try {
            for (FromTerminal message = first; ; message = terminal.next(viewer)) {
                channel.send(message);
                channel.flush();
                if (message instanceof FromTerminal.Closed || message instanceof FromTerminal.Replaced) {
                    return;
                }
            }
        } catch (IOException | InterruptedException broken) {
            channel.close();
            terminal.detach(viewer);
        }
    }
}
