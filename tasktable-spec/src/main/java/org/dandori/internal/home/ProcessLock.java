package org.dandori.internal.home;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A lock that dies with its process. Contenders lock the file's first byte. The winner also locks the second, which is
 * the one that onlookers test, so that looking never makes a contender lose.
 */
public final class ProcessLock implements Closeable {
    /** Closing any descriptor of a file drops the process's locks on it, so a held file is never opened again. */
    private static final Map<Path, ProcessLock> HELD = new HashMap<>();

    private final Path file;
    private final FileChannel channel;

    private ProcessLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Empty if any process holds it, this one included. */
    public static Optional<ProcessLock> tryAcquire(Path path) throws IOException {
        Path file = canonical(path);
        synchronized (HELD) {
            if (HELD.containsKey(file)) {
                return Optional.empty();
            }
            FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            try {
                if (channel.tryLock(0, 1, false) != null) {
                    channel.write(
                            ByteBuffer.allocate(Long.BYTES)
                                    .putLong(0, ProcessHandle.current().pid()),
                            0);
                    channel.lock(1, 1, false);
                    // Were the file cleaned away, a second process could take the lock.
                    LastingFiles.protect(file);
                    HELD.put(file, new ProcessLock(file, channel));
                }
                return Optional.ofNullable(HELD.get(file));
            } finally {
                if (!HELD.containsKey(file)) {
                    channel.close();
                }
            }
        }
    }

    /** The id of the process that holds the lock now. */
    public static OptionalLong holder(Path path) throws IOException {
        if (!Files.exists(path)) {
            return OptionalLong.empty();
        }
        Path file = canonical(path);
        synchronized (HELD) {
            if (HELD.containsKey(file)) {
                return OptionalLong.of(ProcessHandle.current().pid());
            }
            try (FileChannel channel = FileChannel.open(file)) {
                if (channel.tryLock(1, 1, true) != null) {
                    return OptionalLong.empty();
                }
                ByteBuffer pid = ByteBuffer.allocate(Long.BYTES);
                channel.read(pid, 0);
                return OptionalLong.of(pid.getLong(0));
            }
        }
    }

    private static Path canonical(Path path) throws IOException {
        return path.toAbsolutePath().resolveSibling("").toRealPath().resolve(path.getFileName());
    }

    @Override
    public void close() throws IOException {
        synchronized (HELD) {
            HELD.remove(file, this);
            channel.close();
        }
    }
}
