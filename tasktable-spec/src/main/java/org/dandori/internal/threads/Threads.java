package org.dandori.internal.threads;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Makes every thread. Each has a name, and none keeps the process alive. */
public final class Threads {
    private static final long SMALL_STACK_BYTES = 512 * 1024;

    private Threads() {}

    /** Not yet started. */
    public static Thread create(String name, Runnable work) {
        return create(name, work, 0);
    }

    private static Thread create(String name, Runnable work, long stackBytes) {
        Thread thread = new Thread(null, work, name, stackBytes);
        thread.setDaemon(true);
        return thread;
    }

    public static Thread start(String name, Runnable work) {
        Thread thread = create(name, work);
        thread.start();
        return thread;
    }

    public static ThreadFactory named(String name) {
        return work -> create(name, work);
    }

    /** Has as many threads as there is work. */
    public static ExecutorService pool(String name) {
        return Executors.newCachedThreadPool(named(name));
    }

    /** As {@link #pool}, with small stacks, for work of which there may be thousands at once. */
    public static ExecutorService largePool(String name) {
        return Executors.newCachedThreadPool(work -> create(name, work, SMALL_STACK_BYTES));
    }

    /** Those that pass a test which may block, tried all at once, in their given order. */
    public static <T> List<T> filter(List<T> items, Predicate<T> test) {
        List<CompletableFuture<Optional<T>>> tries = items.stream()
                .map(item ->
                        CompletableFuture.supplyAsync(() -> Optional.of(item).filter(test), job -> start("trial", job)))
                .toList();
        return tries.stream().flatMap(each -> each.join().stream()).toList();
    }

    /**
     * Has a thread for each processor, for brief pieces of work in any number. While one of them waits for a
     * {@link java.util.concurrent.CompletableFuture}, another takes its place.
     */
    public static ExecutorService processorPool(String name) {
        return new ForkJoinPool(
                Math.max(2, Runtime.getRuntime().availableProcessors()),
                pool -> {
                    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
                    thread.setName(name);
                    return thread;
                },
                null,
                true);
    }

    /** Lets the work that was handed over finish, and interrupts what is left after the time given. */
    public static void shutDown(ExecutorService threads, Duration patience) {
        threads.shutdown();
        try {
            if (!threads.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                threads.shutdownNow();
            }
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits for work that fails only with an I/O fault or an unchecked one, and throws that. */
    public static <T> T await(Future<T> work) throws IOException {
        try {
            return work.get();
        } catch (InterruptedException e) {
            throw interrupted("stopped");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw e.getCause() instanceof IOException fault ? fault : new IOException(e.getCause());
        }
    }

    /** Sleeps where only an I/O fault can be thrown. */
    public static void sleep(Duration time, String whenInterrupted) throws InterruptedIOException {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(whenInterrupted);
        }
    }

    /** Keeps the thread interrupted, and gives the fault to throw in the interrupt's place. */
    public static InterruptedIOException interrupted(String message) {
        Thread.currentThread().interrupt();
        return new InterruptedIOException(message);
    }
}
