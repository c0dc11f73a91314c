package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.LastingFiles;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.store.Store;
import org.slf4j.LoggerFactory;

/** Keeps a domain's store from being cleaned away, and a lost one from being replaced by an empty one. */
final class LastingStore {
    private static final Duration EVERY = Duration.ofHours(1);

    private LastingStore() {}

    static void requirePresent(Home home) throws IOException {
        Path store = folder(home).resolve(Store.FILE);
        if (home.domain().filter(domain -> domain.runsAt(home)).isPresent() && !Files.exists(store)) {
            throw new IOException("your domain's store, " + store + ", is gone. 'dandori domain restore' brings back a"
                    + " backup; to begin an empty domain instead, delete " + home.domainFile());
        }
    }

    /** Protects what the manager keeps: now, as it runs, and once more on closing. */
    static AutoCloseable protect(Home home) throws IOException {
        Path folder = folder(home);
        if (!LastingFiles.isAtRisk(folder)) {
            return () -> {};
        }
        LastingFiles.protect(folder);
        Thread repeating = Threads.start("lasting-store", () -> repeat(folder));
        return () -> {
            repeating.interrupt();
            LastingFiles.protect(folder);
        };
    }

    private static void repeat(Path folder) {
        try {
            while (true) {
                Thread.sleep(EVERY.toMillis());
                LastingFiles.protect(folder);
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (IOException e) {
            LoggerFactory.getLogger(LastingStore.class).warn("could not protect {} from cleaning", folder, e);
        }
    }

    private static Path folder(Home home) {
        return home.local().resolve(ManagerFolder.NAME);
    }
}
