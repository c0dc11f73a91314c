package org.dandori.agent.owner;

import com.sun.jna.Native;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.dandori.agent.process.Proc;
import org.dandori.internal.threads.Threads;

/**
 * The keyboards, mice and touch screens themselves, where the agent's account may read them. They are told by the keys
 * that they have, since udev makes no {@code by-path} link for one that is connected by Bluetooth.
 */
final class InputDevices implements AutoCloseable {
    private static final int KEY_A = 30;
    private static final int BTN_MOUSE = 0x110;
    private static final int BTN_TOUCH = 0x14a;

    private final Path devices;
    private final Path descriptions;
    private final Set<File> watched = ConcurrentHashMap.newKeySet();
    private volatile long touchedMillis;
    private volatile boolean closed;

    /** How many there are, and how many of those may be read. */
    record Count(int present, int readable) {
        boolean seesAll() {
            return present > 0 && readable == present;
        }
    }

    /**
     * @param devices {@code /dev/input}
     * @param descriptions {@code /sys/class/input}
     */
    InputDevices(Path devices, Path descriptions) {
        this.devices = devices;
        this.descriptions = descriptions;
    }

    /** In milliseconds since 1970; 0 for never. */
    long lastInputMillis() {
        return touchedMillis;
    }

    /** Begins to watch those that are new. A wireless one leaves when it sleeps, and comes back at a key's press. */
    Count discover() {
        File[] found = devices.toFile().listFiles((folder, name) -> name.startsWith("event") && isUsedByHand(name));
        List<File> present = found == null ? List.of() : List.of(found);
        List<File> readable = present.stream().filter(File::canRead).toList();
        for (File device : readable) {
            if (watched.add(device)) {
                Threads.start("agent-input", () -> watch(device));
            }
        }
        return new Count(present.size(), readable.size());
    }

    /** Not a lid's switch or an accelerometer, which report by themselves. The file is a bitmap, highest word first. */
    private boolean isUsedByHand(String name) {
        BigInteger keys = BigInteger.ZERO;
        for (String word : Proc.words(Proc.read(descriptions + "/" + name + "/device/capabilities/key"))) {
            keys = keys.shiftLeft(8 * Native.LONG_SIZE).or(new BigInteger(word, 16));
        }
        return IntStream.of(KEY_A, BTN_MOUSE, BTN_TOUCH).anyMatch(keys::testBit);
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
