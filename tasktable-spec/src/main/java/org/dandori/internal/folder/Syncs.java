package org.dandori.internal.folder;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.dandori.internal.threads.Threads;

/** Gets files onto the disk without waiting for it once for each, or for all of a large one at its end. */
public final class Syncs {
    /** From this size on, a file goes to the disk while it is still being written. */
    public static final long LARGE_BYTES = 16 << 20;

    /** With so many files, syncing their whole file system repays the start of a process. */
    private static final int MANY_FILES = 64;

    /** Those whose {@code syncfs} is as good as an {@code fsync} of each file. That of FUSE, for one, is not. */
    private static final Set<String> SYNCED_WHOLE = Set.of("ext4", "xfs", "btrfs");

    private static final long PAUSE_MILLIS = 20;

    private Syncs() {}

    /** Returns once the contents of these files, which their owner may write, are on the disk. */
    public static void force(List<Path> files, Rights rights) throws IOException {
        // The whole file system may have far more to write than these, so both ways are taken and the quicker counts.
        try (InputStream whole = files.size() < MANY_FILES ? InputStream.nullInputStream() : syncWhole(files, rights)) {
            for (int i = 0; i < files.size() && whole.available() == 0; i++) {
                Path file = files.get(i);
                try (FileChannel channel = rights.call(() -> FileChannel.open(file, StandardOpenOption.WRITE))) {
                    channel.force(false);
                }
            }
        }
    }

    /** The stream gets a byte if it succeeds. */
    private static InputStream syncWhole(List<Path> files, Rights rights) {
        try {
            Set<Object> devices = new HashSet<>();
            for (Path parent :
                    files.stream().map(file -> file.resolveSibling("")).collect(Collectors.toSet())) {
                devices.add(rights.call(() -> Files.getAttribute(parent, "unix:dev")));
            }
            Path folder = files.get(0).toAbsolutePath().resolveSibling("");
            if (devices.size() == 1
                    && SYNCED_WHOLE.contains(
                            rights.call(() -> Files.getFileStore(folder).type()))) {
                return Disk.start("/bin/sync", "-f", folder.toString());
            }
        } catch (IOException unavailable) {
            // Then each file is synced by itself.
        }
        return InputStream.nullInputStream();
    }

    /** Does the writing, and has the disk follow it. All that was written is on the disk when this returns. */
    public static <T> T whileWriting(FileChannel out, Rights.Action<T> writing) throws IOException {
        CountDownLatch written = new CountDownLatch(1);
        // A failed write is reported to one sync only, so that of the other thread must not be lost.
        FutureTask<Boolean> following = new FutureTask<>(() -> {
            while (!written.await(PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
                out.force(false);
            }
            return true;
        });
        Threads.start("sync", following);
        T result;
        try {
            result = writing.run();
        } finally {
            written.countDown();
        }
        Threads.await(following);
        out.force(false);
        return result;
    }
}
