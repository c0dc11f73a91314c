package org.dandori.agent.terminal;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.Pty;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.terminal.ChannelRequest;
import org.dandori.internal.terminal.SocketRelay;
import org.dandori.internal.terminal.TerminalSettings;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.jspecify.annotations.Nullable;

/** The terminals of a node's runs. It dials the manager for each channel that a user asks for. */
public final class Terminals implements Extension {
    /** A user usually asks a moment before the run's folder is ready. */
    private static final Duration WAIT_FOR_START = Duration.ofSeconds(1);

    /** Half of what the manager allows a node, so that its files can still travel. */
    private static final int MOST_PORT_CHANNELS = 128;

    private final Host host;
    private final Map<Long, TaskTerminal> byRun = new HashMap<>();
    private final Semaphore portChannels = new Semaphore(MOST_PORT_CHANNELS);
    private long lastEnded;

    public Terminals(Host host) {
        this.host = host;
    }

    /**
     * Opens the terminal of a run that is to have one, which of a task with ranks is the first.
     *
     * @param variables the run's, which gain the terminal's
     */
    public static @Nullable TaskTerminal openFor(
            List<Extension> extensions, Assignment run, RunLog log, Map<String, String> variables)
            throws RunException, IOException {
        String settings = variables.remove(TerminalSettings.VARIABLE);
        if (run.start().task().tty() && run.start().rank() == 0) {
            for (Extension extension : extensions) {
                if (extension instanceof Terminals terminals) {
                    return terminals.open(run, log, TerminalSettings.parse(String.valueOf(settings)), variables);
                }
            }
        }
        return null;
    }

    /** The terminal that the last build opened for the run, if it opened one. */
    public static @Nullable TaskTerminal takeOverFor(
            List<Extension> extensions, Assignment run, RunLog log, Notes notes) throws IOException {
        TaskTerminal.HandedTerminal handed =
                notes.find(TaskTerminal.HandedTerminal.class).orElse(null);
        for (Extension extension : extensions) {
            if (handed != null && extension instanceof Terminals terminals) {
                return terminals.add(run.start().run(), new TaskTerminal(Pty.takeOver(handed.pty()), log, handed));
            }
        }
        return null;
    }

    @Override
    public synchronized void handOver(Assignment run, Notes notes, Handover handover) {
        TaskTerminal terminal = byRun.get(run.start().run());
        if (terminal != null) {
            terminal.handOver(notes, handover);
        }
    }

    private TaskTerminal open(Assignment run, RunLog log, TerminalSettings settings, Map<String, String> variables)
            throws RunException, IOException {
        if (!Pty.isAvailable()) {
            throw new RunException(Ending.Kind.UNFIT, "only a node with 64-bit Linux can give a task a terminal");
        }
        Pty pty;
        try {
            pty = Pty.open();
        } catch (IOException none) {
            throw new RunException(Ending.Kind.UNFIT, "the node cannot open a terminal: " + none.getMessage());
        }
        try {
            if (run.account() != null) {
                run.account().give(pty.device());
            }
            pty.resize(settings.rows(), settings.columns());
            variables.putIfAbsent("TERM", settings.type());
            if (!settings.colours().isEmpty()) {
                variables.putIfAbsent("COLORTERM", settings.colours());
            }
            return add(run.start().run(), new TaskTerminal(pty, log, null));
        } catch (IOException | RuntimeException failed) {
            pty.close();
            throw failed;
        }
    }

    private synchronized TaskTerminal add(long run, TaskTerminal terminal) {
        byRun.put(run, terminal);
        notifyAll();
        return terminal;
    }

    @Override
    public void forget(Assignment run) {
        if (run.start().task().tty()) {
            synchronized (this) {
                lastEnded = run.start().run();
                byRun.remove(lastEnded);
                notifyAll();
            }
        }
    }

    private synchronized @Nullable TaskTerminal await(long run) throws InterruptedException {
        long deadline = System.nanoTime() + WAIT_FOR_START.toNanos();
        while (!byRun.containsKey(run) && run != lastEnded && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return byRun.get(run);
    }

    @Override
    public void receive(ToAgent message) {
        if (message instanceof ToAgent.DialChannel order) {
            Threads.start("channel", () -> answer(order));
        }
    }

    private void answer(ToAgent.DialChannel order) {
        try (Client manager = Client.connect(host.credential())) {
            TaskTerminal terminal = await(order.run());
            if (terminal == null) {
                refuse(manager, order, "the task's process is not running");
            } else if (order.port() == ChannelRequest.TERMINAL) {
                TerminalChannel.serve(terminal, manager.open(new ChannelRequest.JoinChannel(order.ticket(), "")));
            } else if (portChannels.tryAcquire()) {
                try {
                    forward(manager, order, terminal);
                } finally {
                    portChannels.release();
                }
            } else {
                refuse(manager, order, "the node forwards " + MOST_PORT_CHANNELS + " connections, which is its limit");
            }
        } catch (IOException | RefusedException | InterruptedException over) {
            // Every channel ends so. Its user opens another if they want one.
        }
    }

    private static void forward(Client manager, ToAgent.DialChannel order, TaskTerminal terminal) throws IOException {
        Socket socket;
        try {
            socket = TaskPorts.connect(terminal.pids(), order.port());
        } catch (IOException none) {
            refuse(manager, order, String.valueOf(none.getMessage()));
            return;
        }
        try (socket) {
            SocketRelay.carry(socket, manager.open(new ChannelRequest.JoinChannel(order.ticket(), "")));
        }
    }

    private static void refuse(Client manager, ToAgent.DialChannel order, String problem) throws IOException {
        manager.call(new ChannelRequest.JoinChannel(order.ticket(), problem));
    }
}
