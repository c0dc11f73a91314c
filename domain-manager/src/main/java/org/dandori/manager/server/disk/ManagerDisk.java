package org.dandori.manager.server.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.store.Store;

/**
 * The manager's disk. New work is refused well before it is full. Others can fill it all the same, so a reserve file is
 * kept and given up a slice at a time, each just before a commit that needs it.
 */
public final class ManagerDisk {
    public static final long HEADROOM_BYTES = 32 << 20;

    private static final int SLICE_BYTES = 32 * 1024;
    private static final int SLICES_TO_OPEN = 16;
    private static final long RESERVE_BYTES = 16 << 20;

    private final Path folder;
    private final Path reserve;

    public ManagerDisk(Path folder) {
        this.folder = folder;
        reserve = folder.resolve("reserve");
    }

    public Path folder() {
        return folder;
    }

    public long storeBytes() {
        return folder.resolve(Store.FILE).toFile().length()
                + folder.resolve(Store.FILE + "-wal").toFile().length();
    }

    public long freeBytes() {
        return folder.toFile().getUsableSpace();
    }

    /** Why new work of this size is refused; empty if it is not. */
    public String shortage(long bytes) {
        long free = freeBytes();
        return free - HEADROOM_BYTES >= bytes
                ? ""
                : "the manager's disk is full: " + Sizes.format(free) + " free in " + folder + ", and new work needs "
                        + Sizes.format(bytes + HEADROOM_BYTES) + ". Jobs already accepted go on, and can be cancelled";
    }

    public void requireRoom(long bytes) {
        String shortage = shortage(bytes);
        if (!shortage.isEmpty()) {
            throw new RefusedException(Code.UNAVAILABLE, shortage);
        }
    }

    /** Opening the store makes its log and that log's index. */
    public void makeRoomToOpen() {
        if (freeBytes() < (long) SLICES_TO_OPEN * SLICE_BYTES) {
            release(SLICES_TO_OPEN);
        }
    }

    /** False if the reserve is spent. */
    public synchronized boolean release(int slices) {
        try (FileChannel file = FileChannel.open(reserve, StandardOpenOption.WRITE)) {
            long size = file.size();
            file.truncate(Math.max(0, size - (long) slices * SLICE_BYTES)).force(true);
            return size > 0;
        } catch (IOException e) {
            return false;
        }
    }

    /** Random bytes, as a compressing file system would set nothing aside for zeros. */
    public synchronized void refillReserve() throws IOException {
        if (reserve.toFile().length() >= RESERVE_BYTES || freeBytes() < HEADROOM_BYTES + RESERVE_BYTES) {
            return;
        }
        byte[] slice = new byte[SLICE_BYTES];
        new SplittableRandom().nextBytes(slice);
        try (FileChannel file = FileChannel.open(reserve, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            while (file.size() < RESERVE_BYTES) {
                file.write(ByteBuffer.wrap(slice));
            }
        }
    }
}
