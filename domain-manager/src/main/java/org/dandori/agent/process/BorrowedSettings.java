package org.dandori.agent.process;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.command.ProcessSettings.Resource;

/**
 * A task's umask and soft limits, which the agent takes on for the moment in which it starts the task. {@code
 * posix_spawn} can set neither, and a {@link SettingShell} would halve the rate of short tasks.
 *
 * <p>The umask is the thread's own. Limits are the whole agent's, so only those that cannot harm it are borrowed, and
 * only while no other thread has borrowed different ones. Nobody waits, as a start can hang on a file server.
 */
final class BorrowedSettings implements AutoCloseable {
    private static final int F_GETFD = 1;
    private static final long KERNEL_UNLIMITED = -1;
    private static final long LEAST_STACK = 1 << 20;
    private static final long LEAST_PROCESSES = 8192;
    private static final long LEAST_OPEN_FILES = 512;

    private record Limit(long soft, long hard) {}

    private static final Map<Resource, Limit> OWN = ownLimits();

    /** Where a container forbids a thread its own umask, tasks that want the agent's still need no shell. */
    private static final int AGENT_UMASK = Proc.read("/proc/self/status")
            .lines()
            .filter(line -> line.startsWith("Umask:"))
            .mapToInt(line -> Integer.parseInt(Proc.words(line).get(1), 8))
            .findFirst()
            .orElse(ProcessSettings.NO_UMASK);

    // Guarded by the class: the limits that differ from the agent's own just now, and the threads that rely on them.
    private static Map<Resource, Long> inForce = Map.of();
    private static int borrowers;

    private final int umask;
    private final Map<Resource, Long> changes = new EnumMap<>(Resource.class);
    private final boolean hasLimits;
    private final int ownUmask;

    BorrowedSettings(ProcessSettings settings) {
        umask = settings.umask();
        settings.limits().forEach((resource, amount) -> {
            Limit own = OWN.get(resource);
            if (own != null && Math.min(amount, own.hard()) != own.soft()) {
                changes.put(resource, Math.min(amount, own.hard()));
            }
        });
        hasLimits = borrow(changes);
        // Each time, since a thread that this one has started in the meantime would share its umask.
        ownUmask = umask != ProcessSettings.NO_UMASK && umask != AGENT_UMASK && Libc.unshare(Libc.CLONE_FS) == 0
                ? Libc.umask(umask)
                : ProcessSettings.NO_UMASK;
    }

    /** Whether a process that this thread starts now inherits all that is wanted. */
    boolean complete() {
        return hasLimits
                && (umask == AGENT_UMASK || umask == ProcessSettings.NO_UMASK || ownUmask != ProcessSettings.NO_UMASK);
    }

    /** With every limit, since a process that starts now may inherit those of another task. */
    ProcessSettings wanted() {
        Map<Resource, Long> limits = new EnumMap<>(Resource.class);
        OWN.forEach((resource, own) -> limits.put(resource, changes.getOrDefault(resource, own.soft())));
        return new ProcessSettings(umask, limits);
    }

    @Override
    public void close() {
        if (ownUmask != ProcessSettings.NO_UMASK) {
            Libc.umask(ownUmask);
        }
        if (hasLimits) {
            giveBack();
        }
    }

    private static synchronized boolean borrow(Map<Resource, Long> changes) {
        if (borrowers > 0 && !changes.equals(inForce)) {
            return false;
        }
        for (Map.Entry<Resource, Long> change : changes.entrySet()) {
            if (!isHarmless(change.getKey(), change.getValue())) {
                return false;
            }
        }
        if (borrowers++ == 0) {
            inForce = changes;
            for (Map.Entry<Resource, Long> change : changes.entrySet()) {
                if (!set(change.getKey(), change.getValue())) {
                    giveBack();
                    return false;
                }
            }
        }
        return true;
    }

    private static synchronized void giveBack() {
        if (--borrowers == 0) {
            for (Resource resource : inForce.keySet()) {
                set(resource, own(resource).soft());
            }
        }
    }

    private static boolean isHarmless(Resource resource, long amount) {
        return amount > own(resource).soft()
                || switch (resource) {
                    case CORE_FILE, RESIDENT_MEMORY, LOCKED_MEMORY -> true;
                    case STACK -> amount >= LEAST_STACK;
                    case PROCESSES -> amount >= LEAST_PROCESSES;
                    // The lowest free descriptor is always taken, so free ones this low mean that there is room.
                    case OPEN_FILES -> amount >= LEAST_OPEN_FILES && isFree(amount / 2) && isFree(amount * 3 / 4);
                    case CPU_TIME, FILE_SIZE, DATA, ADDRESS_SPACE -> false;
                };
    }

    private static boolean isFree(long descriptor) {
        return Libc.fcntl((int) descriptor, F_GETFD) < 0;
    }

    private static Limit own(Resource resource) {
        return Objects.requireNonNull(OWN.get(resource));
    }

    private static boolean set(Resource resource, long soft) {
        return Libc.setrlimit(
                        number(resource),
                        new long[] {forKernel(soft), forKernel(own(resource).hard())})
                == 0;
    }

    private static long forKernel(long amount) {
        return amount == ProcessSettings.UNLIMITED ? KERNEL_UNLIMITED : amount;
    }

    private static long fromKernel(long amount) {
        return amount < 0 ? ProcessSettings.UNLIMITED : amount;
    }

    private static Map<Resource, Limit> ownLimits() {
        Map<Resource, Limit> limits = new EnumMap<>(Resource.class);
        long[] pair = new long[2];
        for (Resource resource : Resource.values()) {
            if (Libc.getrlimit(number(resource), pair) == 0) {
                limits.put(resource, new Limit(fromKernel(pair[0]), fromKernel(pair[1])));
            }
        }
        return limits;
    }

    /** Linux's {@code RLIMIT_} constants. */
    private static int number(Resource resource) {
        return switch (resource) {
            case CPU_TIME -> 0;
            case FILE_SIZE -> 1;
            case DATA -> 2;
            case STACK -> 3;
            case CORE_FILE -> 4;
            case RESIDENT_MEMORY -> 5;
            case PROCESSES -> 6;
            case OPEN_FILES -> 7;
            case LOCKED_MEMORY -> 8;
            case ADDRESS_SPACE -> 9;
        };
    }
}
