package org.dandori.manager.server.service;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.limits.DiskLimit;
import org.jspecify.annotations.Nullable;

/** What each user takes of the manager's disk, and whether they may take more. Any thread may ask. */
public final class DiskQuotas {
    /** What a task may come to in the store, with its attempts. */
    public static final long BYTES_PER_TASK = 500;

    /** The last of a shared disk is kept for those who have little on it, whatever the quotas. */
    private static final long MOST_KEPT_BACK = 1L << 30;

    private static final int PARTS_OF_DISK_KEPT_BACK = 20;
    private static final int LITTLE_PARTS = 8;
    private static final long RECOUNT_NANOS = 1_000_000_000;

    private final ManagerContext manager;
    private final List<Service> services;
    private final File disk;
    private volatile @Nullable TaskCounts counts;

    private record TaskCounts(Map<String, Long> byUser, long takenAt) {}

    /** Why bytes cannot be taken now. With {@code ofQuota}, room on the disk would not help. */
    public record Shortage(String cause, boolean ofQuota) {}

    public DiskQuotas(ManagerContext manager, List<Service> services, Path folder) {
        this.manager = manager;
        this.services = services;
        disk = folder.toFile();
    }

    /** Their files, logs and tasks. */
    public long bytesOf(String user) throws IOException {
        long bytes = BYTES_PER_TASK * storedTasks().getOrDefault(user, 0L);
        for (Service service : services) {
            bytes += service.bytesOf(user);
        }
        return bytes;
    }

    /** Refuses new work of this size, in words for its user. */
    public void require(String user, long bytes) throws IOException {
        Optional<Shortage> shortage = shortage(user, bytes);
        if (shortage.isPresent()) {
            throw new RefusedException(Code.FORBIDDEN, shortage.get().cause());
        }
    }

    public boolean couldEverHold(String user, long bytes) {
        return limitsOf(user).quotas().stream().allMatch(limit -> bytes <= limit.bytes());
    }

    /** Whether so many bytes leave half of each quota free. What its user cannot delete must not fill one. */
    public boolean leavesHalf(String user, long bytes) throws IOException {
        for (DiskLimit limit : limitsOf(user).quotas()) {
            if (bytesOf(limit.users()) + bytes > limit.bytes() / 2) {
                return false;
            }
        }
        return shortage(user, bytes).isEmpty();
    }

    /** Mere copies that are in the way are dropped first. */
    public Optional<Shortage> shortage(String user, long bytes) throws IOException {
        DiskLimit.OfUser limits = limitsOf(user);
        for (DiskLimit limit : limits.quotas()) {
            long used = shrunk(limit.users(), limit.bytes() - bytes);
            if (used + bytes > limit.bytes()) {
                return Optional.of(new Shortage(
                        limit.holder() + "'s quota is " + Sizes.format(limit.bytes()) + " of the manager's disk: "
                                + needs(bytes, used),
                        true));
            }
        }
        long keptBack = Math.min(MOST_KEPT_BACK, disk.getTotalSpace() / PARTS_OF_DISK_KEPT_BACK);
        if (limits.shared() && disk.getUsableSpace() - bytes < keptBack) {
            long little = keptBack / LITTLE_PARTS;
            long used = shrunk(List.of(user), little - bytes);
            if (used + bytes > little && disk.getUsableSpace() - bytes < keptBack) {
                return Optional.of(new Shortage(
                        "the last " + Sizes.format(keptBack) + " of the manager's disk is kept for users with under "
                                + Sizes.format(little) + " on it: " + needs(bytes, used),
                        false));
            }
        }
        return Optional.empty();
    }

    private static String needs(long bytes, long used) {
        return Sizes.format(used) + " is in use, and this needs " + Sizes.format(bytes)
                + " more. Room comes free as jobs end, are fetched and leave the history";
    }

    private long shrunk(List<String> users, long wanted) throws IOException {
        if (bytesOf(users) > wanted) {
            for (String user : users) {
                for (Service service : services) {
                    service.dropCopiesOf(user);
                }
            }
        }
        return bytesOf(users);
    }

    private long bytesOf(List<String> users) throws IOException {
        long bytes = 0;
        for (String user : users) {
            bytes += bytesOf(user);
        }
        return bytes;
    }

    private DiskLimit.OfUser limitsOf(String user) {
        return manager.query(domain -> domain.diskLimits(user));
    }

    /** Counting takes a pass over the history. */
    private Map<String, Long> storedTasks() {
        TaskCounts known = counts;
        if (known == null || System.nanoTime() - known.takenAt() > RECOUNT_NANOS) {
            known = new TaskCounts(manager.query(Domain::storedTasks), System.nanoTime());
            counts = known;
        }
        return known.byUser();
    }
}
