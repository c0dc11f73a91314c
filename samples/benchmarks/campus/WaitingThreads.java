package benchmarks.campus;

import com.sun.jna.Function;

/**
 * Linux 6.17 and later keep a process's waiting threads in a table that is sized for its processors. With a thread for
 * each light agent, searching that took a sixth of their time, which real agents on their own machines would not spend.
 */
final class WaitingThreads {
    private static final int PR_FUTEX_HASH = 78;
    private static final long SET_SLOTS = 1;
    private static final long SLOTS = 1 << 15;

    private WaitingThreads() {}

    /** For this process alone. An earlier kernel refuses, and has no need of it. */
    static void makeRoom() {
        Function.getFunction("c", "prctl").invokeInt(new Object[] {PR_FUTEX_HASH, SET_SLOTS, SLOTS, 0L, 0L});
    }
}
