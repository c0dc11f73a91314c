package org.dandori.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the terminal asks of a running command. A command that must tidy up calls {@link #listen}; a signal then
 * interrupts its thread, and {@link #take} says which it was. A second signal before that ends the process.
 */
public final class Signals {
    private boolean install;
    private @Nullable Thread listener;
    private @Nullable Signal pending;

    public enum Signal {
        /** Ctrl-C. */
        INTERRUPT(Exit.INTERRUPTED),
        /** The terminal is gone. */
        HANGUP(129),
        /** The process is told to end. */
        TERMINATE(143),
        /** The shell wants its prompt back and will see to the job itself. */
        DETACH(148);

        private final int exitStatus;

        Signal(int exitStatus) {
            this.exitStatus = exitStatus;
        }

        /** What a shell reports for a process that the signal ended or stopped. */
        public int exitStatus() {
            return exitStatus;
        }
    }

    /** Signals that only {@link #raise} delivers. */
    public Signals() {}

    static Signals ofThisProcess() {
        Signals signals = new Signals();
        signals.install = true;
        return signals;
    }

    /** From now on, signals interrupt the calling thread instead of ending the process. */
    public synchronized void listen() {
        listener = Thread.currentThread();
        if (install) {
            install = false;
            org.jline.utils.Signals.register("INT", () -> fromSystem(Signal.INTERRUPT));
            org.jline.utils.Signals.register("HUP", () -> fromSystem(Signal.HANGUP));
            org.jline.utils.Signals.register("TERM", () -> fromSystem(Signal.TERMINATE));
        }
    }

    public synchronized void raise(Signal signal) {
        pending = signal;
        if (listener != null) {
            listener.interrupt();
        }
    }

    /** The signal that has come, if any. It clears the calling thread's interrupt. */
    public synchronized Optional<Signal> take() {
        Optional<Signal> signal = Optional.ofNullable(pending);
        pending = null;
        Thread.interrupted();
        return signal;
    }

    private synchronized void fromSystem(Signal signal) {
        // A closing terminal may hang up twice: once itself and once through the shell.
        if (pending != null && signal == Signal.INTERRUPT) {
            Runtime.getRuntime().halt(Exit.INTERRUPTED);
        }
        raise(signal);
    }
}
