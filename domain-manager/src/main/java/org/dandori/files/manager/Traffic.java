package org.dandori.files.manager;

import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.dandori.files.ContentStore;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.server.service.Call;
import org.jspecify.annotations.Nullable;

/** The transfers that are under way, so that a node can wait for a neighbour's copy and sources share the load. */
final class Traffic {
    private final Set<Trip> trips = new HashSet<>();

    /** What one connection was last told to fetch. It ends with the node's report, or with the connection. */
    final class Trip implements Call.Scoped {
        private String node = "";
        private String source = "";
        private Set<String> keys = Set.of();
        private long began;
        private ContentStore.@Nullable Pin pin;

        /** @param kept keeps the contents at the manager meanwhile */
        void begin(String fetcher, String from, String user, List<FileEntry> files, ContentStore.Pin kept) {
            synchronized (Traffic.this) {
                close();
                began = System.nanoTime();
                node = fetcher;
                source = from;
                keys = files.stream().map(file -> user + "/" + file.digest()).collect(Collectors.toSet());
                pin = kept;
                trips.add(this);
            }
        }

        @Override
        public void close() {
            synchronized (Traffic.this) {
                if (pin != null) {
                    pin.close();
                    pin = null;
                }
                if (trips.remove(this)) {
                    ended++;
                    Traffic.this.notifyAll();
                }
            }
        }
    }

    private long ended;

    Trip trip(Call call) {
        return call.scoped(Trip.class, Trip::new);
    }

    /** Goes up whenever a transfer ends, and so perhaps a holder is added. */
    synchronized long version() {
        return ended;
    }

    /** @param seconds for which it has been at it */
    record Fetch(String node, double seconds) {}

    synchronized List<Fetch> fetching(String user, FileEntry file) {
        String key = user + "/" + file.digest();
        return trips.stream()
                .filter(trip -> trip.keys.contains(key))
                .map(trip -> new Fetch(trip.node, (System.nanoTime() - trip.began) / 1e9))
                .toList();
    }

    synchronized long load(String source) {
        return trips.stream().filter(trip -> trip.source.equals(source)).count();
    }

    /** Waits a little for the version to pass. */
    synchronized void awaitChange(long seen) throws InterruptedIOException {
        try {
            long deadline = System.nanoTime() + 500_000_000;
            while (ended == seen && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted("the manager is stopping");
        }
    }
}
