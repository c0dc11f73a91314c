package org.dandori.agent.owner;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.dandori.internal.threads.Threads;
import oshi.software.os.OSSession;

/**
 * Notices people at the machine: typing at any login's terminal, and the keyboard and mouse themselves where the
 * agent's account may read them.
 */
public final class Presence implements AutoCloseable {
    private static final long LOGINS_KEPT_NANOS = 10_000_000_000L;

    private final Supplier<List<OSSession>> logins;
    private final Path devices;
    private final Set<File> watched = ConcurrentHashMap.newKeySet();
    private List<OSSession> sessions = List.of();
    private long listed = System.nanoTime() - LOGINS_KEPT_NANOS;
    private volatile long touchedMillis;
    private volatile boolean closed;

    /** @param devices {@code /dev} */
    public Presence(Supplier<List<OSSession>> logins, Path devices) {
        this.logins = logins;
        this.devices = devices;
    }

    /** Seconds since anyone typed or moved the mouse. */
    public double idleSeconds() {
        long latest = touchedMillis;
        for (OSSession session : sessions()) {
            try {
                Path terminal = devices.resolve(session.getTerminalDevice());
                BasicFileAttributes seen = Files.readAttributes(terminal, BasicFileAttributes.class);
                latest = seen.isDirectory()
                        ? latest
                        : Math.max(latest, seen.lastAccessTime().toMillis());
            } catch (IOException notATerminal) {
                // A graphical login has a display's name here.
            }
        }
        return Math.abs(System.currentTimeMillis() - latest) / 1000.0;
    }

    public boolean isLoggedIn(String account) {
        return sessions().stream().anyMatch(session -> session.getUserName().equals(account));
    }

    private List<OSSession> sessions() {
        if (System.nanoTime() - listed >= LOGINS_KEPT_NANOS) {
            listed = System.nanoTime();
            sessions = logins.get();
            watchInputDevices();
        }
        return sessions;
    }

    private void watchInputDevices() {
        File[] found = devices.resolve("input/by-path")
                .toFile()
                .listFiles((folder, name) -> name.endsWith("-event-kbd") || name.endsWith("-event-mouse"));
        for (File device : found == null ? new File[0] : found) {
            if (device.canRead() && watched.add(device)) {
                Threads.start("agent-input", () -> watch(device));
            }
        }
    }

    /** Only the time of an event is kept, never which key it was. */
    private void watch(File device) {
        try (InputStream in = new FileInputStream(device)) {
            byte[] discarded = new byte[24 * 64];
            while (!closed && in.read(discarded) > 0) {
                touchedMillis = System.currentTimeMillis();
            }
        } catch (IOException unplugged) {
            // It is found again when it comes back.
        }
        watched.remove(device);
    }

    @Override
    public void close() {
        closed = true;
    }
}
