package org.dandori.cli;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the terminal asks of a running command. A command that must tidy up calls {@link #listen}; a signal then
 * interrupts its thread, and {@link #take} says which it was. A second signal before that ends the process.
 */
public final class Signals {
    private boolean install;
    private boolean ofProcess;
    private @Nullable Thread listener;
    private @Nullable Signal pending;
    private @Nullable Detached detached;
    private boolean ending;
    private String unreadKeys = "";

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

    /** A job that was left on {@link Signal#DETACH}. */
    public interface Detached {
        String job();

        /** Follows it again from where it was left, and returns the exit status. */
        int follow() throws IOException, InterruptedException;
    }

    /** Signals that only {@link #raise} delivers. */
    public Signals() {}

    static Signals ofThisProcess() {
        Signals signals = new Signals();
        signals.install = true;
        signals.ofProcess = true;
        return signals;
    }

    /** From now on, signals interrupt the calling thread instead of ending the process. */
    public synchronized void listen() {
        listener = Thread.currentThread();
        if (install) {
            install = false;
            install();
        }
    }

    public synchronized void raise(Signal signal) {
        pending = signal;
        arrived(signal);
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

    /** Notes a signal that reached a task through its terminal, and returns its status. */
    public synchronized int arrived(Signal signal) {
        ending |= signal != Signal.DETACH;
        return signal.exitStatus();
    }

    /** Whether a signal has asked for an end. An exit status does not show that, as a task may choose any. */
    public synchronized boolean askedForEnd() {
        return ending;
    }

    public synchronized void forgetEnding() {
        ending = false;
    }

    /** Keeps keys that a task left unread, for a shell that reads the window next. */
    public synchronized void giveBack(byte[] keys) {
        unreadKeys += new String(keys, StandardCharsets.UTF_8);
    }

    public synchronized String takeUnreadKeys() {
        String keys = unreadKeys;
        unreadKeys = "";
        return keys;
    }

    /** Runs an action whenever the window changes its size, until the returned one is run. */
    public static Runnable onResize(Runnable action) {
        return handle("WINCH", action);
    }

    /** Runs an action in place of what the signal of that name would do, until the returned one is run. */
    public Runnable intercept(String name, Runnable action) {
        return ofProcess ? handle(name, action) : () -> {};
    }

    private void install() {
        Map.of("INT", Signal.INTERRUPT, "HUP", Signal.HANGUP, "TERM", Signal.TERMINATE)
                .forEach((name, meaning) -> handle(name, () -> fromSystem(meaning)));
    }

    /**
     * Returns what puts the earlier handler back. Java's signals are reached by reflection because naming {@code
     * sun.misc} is a warning that cannot be turned off.
     */
    private static Runnable handle(String name, Runnable action) {
        Object before = replaceHandler(
                name,
                type -> Proxy.newProxyInstance(
                        Signals.class.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                            action.run();
                            return null;
                        }));
        return () -> replaceHandler(name, type -> before);
    }

    private static Object replaceHandler(String name, Function<Class<?>, Object> handlerOfType) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object which = signal.getConstructor(String.class).newInstance(name);
            return signal.getMethod("handle", signal, handler).invoke(null, which, handlerOfType.apply(handler));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this Java runtime lacks the module jdk.unsupported", e);
        }
    }

    public synchronized void leave(Detached job) {
        detached = job;
    }

    public synchronized Optional<Detached> takeDetached() {
        Optional<Detached> job = Optional.ofNullable(detached);
        detached = null;
        return job;
    }

    private synchronized void fromSystem(Signal signal) {
        // A closing terminal may hang up twice: once itself and once through the shell.
        if (pending != null && signal == Signal.INTERRUPT) {
            Runtime.getRuntime().halt(Exit.INTERRUPTED);
        }
        raise(signal);
    }
}
