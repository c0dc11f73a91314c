package org.dandori.engine.live;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.dandori.estimates.History;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link History} in the account's home. It is only a help, so losing it stops nothing. */
final class HistoryFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryFile.class);
    private static final long USUAL_PAUSE_SECONDS = 60;
    /** Writing takes at most one part in so many of the time, however quickly jobs end. */
    private static final int THRIFT = 20;

    private final Path file;
    private final History history;
    private final BlockingQueue<Boolean> wishes = new ArrayBlockingQueue<>(1);
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread writer = Threads.create("history", this::keep);
    private long savedVersion;

    private HistoryFile(Home home) {
        file = path(home);
        history = read(home);
    }

    static HistoryFile open(Home home) {
        HistoryFile kept = new HistoryFile(home);
        kept.writer.start();
        return kept;
    }

    private static Path path(Home home) {
        return home.shared().resolve("run-times.json");
    }

    static History read(Home home) {
        try {
            return PrivateFiles.read(path(home), History.Saved.class)
                    .map(History::of)
                    .orElseGet(History::new);
        } catch (IOException e) {
            LOG.warn("run times will be learned afresh: {}", e.getMessage());
            return new History();
        }
    }

    History history() {
        return history;
    }

    void saveSoon() {
        boolean unusedFirstWish = wishes.offer(true);
    }

    private void keep() {
        try {
            long took;
            do {
                wishes.poll(USUAL_PAUSE_SECONDS, TimeUnit.SECONDS);
                long began = System.nanoTime();
                save();
                took = System.nanoTime() - began;
            } while (!closing.await(THRIFT * took, TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void save() {
        long version = history.version();
        try {
            if (version != savedVersion) {
                PrivateFiles.write(file, history.saved());
                savedVersion = version;
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("cannot store run times in {}: {}", file, e.toString());
        }
    }

    @Override
    public void close() {
        save();
        closing.countDown();
        saveSoon();
    }
}
