package org.dandori.agent.process;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.dandori.agent.handover.Handover;

/** A pseudo-terminal of Linux, seen from the agent's end. Any thread may use it, and only {@code await…} blocks. */
public final class Pty implements AutoCloseable {
    private static final String DEVICES = "/dev/pts/";
    private static final int O_NOCTTY_NONBLOCK = 0x100 | 0x800;
    private static final int POLLIN = 1;
    private static final int POLLOUT = 4;
    private static final long SYS_IOCTL = Platform.isIntel() ? 16 : Platform.isPPC() ? 54 : 29;
    private static final long TIOCSWINSZ = Platform.isPPC() ? 0x80087467L : 0x5414;

    // A struct termios as words, with more room than any C library needs.
    private static final int SETTINGS_WORDS = 32;
    private static final int INPUT_FLAGS = 0;
    private static final int LOCAL_FLAGS = 3;
    private static final int IUTF8 = 0x4000;
    private static final int ICANON = Platform.isPPC() ? 0x100 : 0x2;

    private final int master;

    /** Held open, so that the terminal outlasts a program that closes its descriptors and later opens /dev/tty. */
    private final int slave;

    private final Path device;
    private boolean closed;

    private Pty(int master, int slave, Path device) {
        this.master = master;
        this.slave = slave;
        this.device = device;
    }

    public static boolean isAvailable() {
        return Platform.isLinux() && Platform.is64Bit();
    }

    public static boolean isAmong(List<Path> outputs) {
        return !outputs.isEmpty() && outputs.get(0).toString().startsWith(DEVICES);
    }

    public static Pty open() throws IOException {
        int flags = Libc.O_RDWR | O_NOCTTY_NONBLOCK | Libc.O_CLOEXEC;
        int master = Libc.open("/dev/ptmx", flags);
        byte[] name = new byte[64];
        boolean named = master >= 0
                && Libc.Terminals.unlockpt(master) == 0
                && Libc.Terminals.ptsname_r(master, name, name.length) == 0;
        int slave = named ? Libc.open(Native.toString(name), flags) : -1;
        if (slave < 0) {
            String problem = Libc.strerror(Native.getLastError());
            Libc.Terminals.close(master);
            throw new IOException(problem);
        }
        Pty pty = new Pty(master, slave, Path.of(Native.toString(name)));
        // So that Backspace takes a whole character away.
        pty.changeFlags(INPUT_FLAGS, old -> old | IUTF8);
        return pty;
    }

    /** A terminal whose descriptors stay open for the agent's next build. */
    public record HandedPty(int master, int slave, String device) {}

    public HandedPty handOver(Handover handover) {
        handover.keepOpen(master);
        handover.keepOpen(slave);
        return new HandedPty(master, slave, device.toString());
    }

    public static Pty takeOver(HandedPty handed) {
        return new Pty(handed.master(), handed.slave(), Path.of(handed.device()));
    }

    /** What a {@link Launch} has as its outputs to run on this terminal. */
    public Path device() {
        return device;
    }

    public synchronized void resize(int rows, int columns) {
        if (!closed) {
            try (Memory size = new Memory(4L * Short.BYTES)) {
                size.write(0, new short[] {(short) rows, (short) columns, 0, 0}, 0, 4);
                Libc.syscall(SYS_IOCTL, master, TIOCSWINSZ, Pointer.nativeValue(size));
            }
        }
    }

    public void awaitOutput(Duration limit) {
        poll(master, POLLIN, limit);
    }

    /** Returns how many bytes of output there were, which may be 0. */
    public synchronized int read(byte[] buffer) {
        return closed ? 0 : (int) Math.max(0, Libc.Terminals.read(master, buffer, buffer.length));
    }

    public void awaitRoomForInput(Duration limit) {
        poll(master, POLLOUT, limit);
    }

    /** Types the bytes, and returns how many there was room for. */
    public synchronized int write(byte[] keys) {
        return closed ? 0 : (int) Math.max(0, Libc.Terminals.write(master, keys, keys.length));
    }

    /** Whether the kernel gathers and edits each line before the program reads it. */
    public synchronized boolean editsLines() {
        int[] settings = new int[SETTINGS_WORDS];
        return !closed && Libc.Terminals.tcgetattr(slave, settings) == 0 && (settings[LOCAL_FLAGS] & ICANON) != 0;
    }

    /** Whether a process is blocked in reading it. The kernel admits one reader at a time, even for no bytes. */
    public synchronized boolean hasWaitingReader() {
        return !closed && Libc.Terminals.read(slave, new byte[1], 0) < 0;
    }

    public synchronized boolean hasUnreadInput() {
        return !closed && poll(slave, POLLIN, Duration.ZERO);
    }

    /** Takes back what was typed and not read, a line that was only begun included. */
    public synchronized byte[] takeUnreadInput() {
        changeFlags(LOCAL_FLAGS, old -> old & ~ICANON);
        byte[] buffer = new byte[4096];
        long count = closed ? 0 : Libc.Terminals.read(slave, buffer, buffer.length);
        return Arrays.copyOf(buffer, (int) Math.max(0, count));
    }

    /**
     * Whether Ctrl-Z is meant for the first process, which the kernel never stops as it has no shell above it. It is
     * not where that process is itself a shell with jobs.
     */
    public synchronized boolean suspendsLeader(long leader) {
        return !closed && Libc.Terminals.tcgetpgrp(master) == leader && !Proc.ignores((int) leader, Signal.TSTP);
    }

    private synchronized void changeFlags(int word, IntUnaryOperator change) {
        int[] settings = new int[SETTINGS_WORDS];
        if (!closed && Libc.Terminals.tcgetattr(slave, settings) == 0) {
            settings[word] = change.applyAsInt(settings[word]);
            Libc.Terminals.tcsetattr(slave, 0, settings);
        }
    }

    private static boolean poll(int descriptor, int event, Duration limit) {
        // A struct pollfd is an int and two shorts, of which the first is the events that are wanted.
        int events = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? event : event << Short.SIZE;
        return Libc.Terminals.poll(new int[] {descriptor, events}, 1, (int) limit.toMillis()) > 0;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            Libc.Terminals.close(slave);
            Libc.Terminals.close(master);
        }
    }
}
