package org.dandori.internal.threads;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The manager's threads. None keeps the process alive, and their stacks are small because there may be thousands. */
public final class Threads {
    private static final long STACK_BYTES = 512 * 1024;

    private Threads() {}

    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }

    public static ExecutorService pool(String name) {
        return Executors.newCachedThreadPool(work -> create(name, work));
    }
}
