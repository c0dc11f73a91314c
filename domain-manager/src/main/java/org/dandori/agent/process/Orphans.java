package org.dandori.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Processes whose parent has died. This process asks to inherit them in place of init, and the kernel lists them under
 * its first thread, so one small read shows whether a task left anything behind.
 */
final class Orphans {
    private static final int SELF = (int) ProcessHandle.current().pid();
    private static final String FILE = "/proc/" + SELF + "/task/" + SELF + "/children";
    private static final int DESCRIPTOR = Libc.open(FILE, Libc.O_RDONLY | Libc.O_CLOEXEC);

    private static final Set<Integer> RESERVED = ConcurrentHashMap.newKeySet();
    private static Set<Proc.Status> zombies = Set.of();

    private Orphans() {}

    static void adopt() {
        Libc.prctl(Libc.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    }

    static List<Integer> list() {
        if (!Proc.listsChildren()) {
            return Proc.children(SELF);
        }
        byte[] buffer = new byte[128];
        int length = (int) Libc.pread(DESCRIPTOR, buffer, buffer.length, 0);
        if (length <= 0) {
            return List.of();
        }
        return Proc.numbers(length < buffer.length ? new String(buffer, 0, length, ISO_8859_1) : Proc.read(FILE));
    }

    /** The children of the last build's threads are listed here too, and their statuses are their runs'. */
    static void reserve(int pid) {
        RESERVED.add(pid);
    }

    static void release(int pid) {
        RESERVED.remove(pid);
    }

    static void reap(int pid) {
        if (!RESERVED.contains(pid)) {
            Libc.wait4(pid, 0, Libc.WNOHANG, 0);
        }
    }

    /** Reaps zombies seen twice. A child that some thread waits for never stays one, so its status is not stolen. */
    static synchronized void reapForgotten() {
        Set<Proc.Status> seen = new HashSet<>();
        for (int pid : list()) {
            Proc.Status status = Proc.status(pid);
            if (status != null && status.zombie()) {
                if (zombies.contains(status)) {
                    reap(pid);
                } else {
                    seen.add(status);
                }
            }
        }
        zombies = seen;
    }
}
