package org.dandori.files.manager;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.dandori.files.ContentStore;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.threads.Threads;

/** Brings contents from nodes into the manager's store, for those who cannot dial the nodes. Each comes once. */
final class ContentRelay {
    private final ContentStore store;
    private final NodeOrders orders;
    private final Set<String> coming = new HashSet<>();
    private final Set<String> jobs = ConcurrentHashMap.newKeySet();

    ContentRelay(ContentStore store, NodeOrders orders) {
        this.store = store;
        this.orders = orders;
    }

    List<FileEntry> lacking(String user, List<FileEntry> files) throws IOException {
        List<FileEntry> lacking = new ArrayList<>();
        for (FileEntry file : files) {
            if (!store.has(user, FileRequest.Content.of(file))) {
                lacking.add(file);
            }
        }
        return lacking;
    }

    /** The caller holds the contents. Returns the node's complaint, if it has one. */
    String pull(FileOrder.Owner owner, String node, List<FileEntry> files) throws IOException {
        Set<String> keys =
                files.stream().map(file -> owner.user() + "/" + file.digest()).collect(Collectors.toSet());
        jobs.add(owner.job());
        begin(keys);
        try {
            List<FileEntry> lacking = lacking(owner.user(), files);
            return lacking.isEmpty()
                    ? ""
                    : orders.carryOut(node, ticket -> new FileOrder.Serve(ticket, owner, lacking, true))
                            .problem();
        } finally {
            end(keys);
        }
    }

    /** Whether anything was brought for the job since this was last asked. */
    boolean forget(String job) {
        return jobs.remove(job);
    }

    synchronized boolean expectsAny() {
        return !coming.isEmpty();
    }

    /** Whether all these contents were asked for. */
    synchronized boolean expects(String user, List<FileRequest.Content> contents) {
        return contents.stream().allMatch(content -> coming.contains(user + "/" + content.digest()));
    }

    private synchronized void begin(Set<String> keys) throws InterruptedIOException {
        try {
            while (!Collections.disjoint(coming, keys)) {
                wait();
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted("the manager is stopping");
        }
        coming.addAll(keys);
    }

    private synchronized void end(Set<String> keys) {
        coming.removeAll(keys);
        notifyAll();
    }
}
