package org.dandori.files.node;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.agent.extension.RunException;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Link;

/** Gets contents into the node's cache from wherever the manager says. Two runs that need one content fetch it once. */
final class Fetcher {
    private static final int TRIES_FOR_EACH_SOURCE = 3;
    private static final long UNREACHABLE_NANOS = Duration.ofMinutes(10).toNanos();

    private final ContentStore store;
    private final ManagerCalls calls;
    private final Set<String> coming = new HashSet<>();
    private final Map<String, Long> unreachable = new ConcurrentHashMap<>();

    Fetcher(ContentStore store, ManagerCalls calls) {
        this.store = store;
        this.calls = calls;
    }

    /** The caller holds the contents. */
    void fetch(FileOrder.Owner owner, List<FileEntry> files) throws IOException, RunException, InterruptedException {
        for (List<FileEntry> batch : Uploads.batches(files)) {
            fetchBatch(owner, batch);
        }
    }

    private void fetchBatch(FileOrder.Owner owner, List<FileEntry> files)
            throws IOException, RunException, InterruptedException {
        List<FileEntry> open = lacking(owner, files);
        while (!open.isEmpty()) {
            List<FileEntry> mine = claim(owner, open);
            try {
                List<FileEntry> wanted = lacking(owner, mine);
                if (!wanted.isEmpty()) {
                    calls.run(manager -> fetch(manager, owner, wanted));
                }
            } finally {
                release(owner, mine);
            }
            open = lacking(owner, open);
        }
    }

    FileRequest.Entries resolve(String job, List<String> inputs, boolean unfinished)
            throws IOException, RunException, InterruptedException {
        return calls.run(manager -> manager.call(new FileRequest.Resolve(job, inputs, unfinished)));
    }

    private List<FileEntry> lacking(FileOrder.Owner owner, List<FileEntry> files) throws IOException {
        Map<String, FileEntry> lacking = new LinkedHashMap<>();
        for (FileEntry file : files) {
            if (!file.isFolder() && !store.has(owner.user(), FileRequest.Content.of(file))) {
                lacking.putIfAbsent(file.digest(), file);
            }
        }
        return List.copyOf(lacking.values());
    }

    /** Takes those that nobody else is fetching, and waits if there are none. */
    private synchronized List<FileEntry> claim(FileOrder.Owner owner, List<FileEntry> files)
            throws InterruptedException {
        while (true) {
            List<FileEntry> mine = new ArrayList<>();
            for (FileEntry file : files) {
                if (coming.add(owner.user() + "/" + file.digest())) {
                    mine.add(file);
                }
            }
            if (!mine.isEmpty()) {
                return mine;
            }
            wait();
        }
    }

    private synchronized void release(FileOrder.Owner owner, List<FileEntry> files) {
        files.forEach(file -> coming.remove(owner.user() + "/" + file.digest()));
        notifyAll();
    }

    private Done fetch(Client manager, FileOrder.Owner owner, List<FileEntry> files) throws IOException, RunException {
        Map<String, Integer> failures = new HashMap<>();
        String lastFault = "";
        for (List<FileEntry> open = lacking(owner, files); !open.isEmpty(); open = lacking(owner, open)) {
            unreachable.values().removeIf(since -> System.nanoTime() - since > UNREACHABLE_NANOS);
            List<String> failed = failures.keySet().stream()
                    .filter(source -> failures.getOrDefault(source, 0) >= TRIES_FOR_EACH_SOURCE)
                    .toList();
            FileRequest.Route route =
                    manager.call(new FileRequest.Locate(owner.job(), open, List.copyOf(unreachable.keySet()), failed));
            if (!route.lost().isEmpty()) {
                throw lost(route.lost(), lastFault);
            }
            if (route.files().isEmpty()) {
                continue;
            }
            long start = System.nanoTime();
            String fault = transfer(manager, owner, route);
            double seconds = fault.isEmpty() ? Math.max(1e-6, (System.nanoTime() - start) / 1e9) : 0;
            manager.call(new FileRequest.Fetched(owner.job(), route.source(), route.files(), seconds));
            if (!fault.isEmpty()) {
                lastFault = "; from " + route.source() + ", " + fault;
                failures.merge(route.source(), 1, Integer::sum);
            }
        }
        return new Done();
    }

    static RunException lost(List<FileEntry> files, String detail) {
        return new RunException(
                Ending.Kind.INPUT_LOST,
                "no node that is up can deliver "
                        + FilePaths.some(files.stream().map(FileEntry::path).toList()) + Printable.line(detail),
                files);
    }

    /** Returns the source's fault, if it had one. A fault of the manager's connection or of this disk is thrown. */
    private String transfer(Client manager, FileOrder.Owner owner, FileRequest.Route route)
            throws IOException, RunException {
        FileRequest.Pass pass = route.pass();
        try {
            if (pass == null) {
                manager.call(new FileRequest.GetContents(owner.job(), route.files()));
                InputStream in = manager.bytes();
                try {
                    receive(in, owner, route.files());
                } catch (Digests.MismatchException e) {
                    in.transferTo(OutputStream.nullOutputStream());
                    return Disk.explain(e);
                }
            } else {
                try (Link peer = PeerPort.call(pass)) {
                    receive(peer.receiveBytes(), owner, route.files());
                }
            }
            return "";
        } catch (RefusedException e) {
            return e.refusal().message();
        } catch (IOException e) {
            if (pass == null) {
                throw e;
            }
            if (e instanceof ConnectException || e instanceof SocketTimeoutException) {
                unreachable.put(route.source(), System.nanoTime());
            }
            return Disk.explain(e);
        }
    }

    private void receive(InputStream in, FileOrder.Owner owner, List<FileEntry> files)
            throws IOException, RunException {
        for (FileEntry file : files) {
            try {
                store.put(owner.user(), FileRequest.Content.of(file), in, false);
            } catch (IOException e) {
                DiskSpace.require(store, file.size(), "the input " + Printable.quote(file.path()));
                throw e;
            }
        }
        in.transferTo(OutputStream.nullOutputStream());
    }
}
