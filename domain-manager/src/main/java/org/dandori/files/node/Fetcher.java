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
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.dandori.agent.extension.RunException;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.json.Ability;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;

/** Gets contents into the node's cache from wherever the manager says. Two runs that need one content fetch it once. */
final class Fetcher implements AutoCloseable {
    private static final int TRIES_FOR_EACH_SOURCE = 3;
    private static final int MOST_AT_ONCE = 4;
    private static final long UNREACHABLE_NANOS = Duration.ofMinutes(10).toNanos();

    private final ContentStore store;
    private final Loans loans;
    private final ManagerCalls calls;
    private final PeerCalls peers = new PeerCalls();
    private final Set<String> coming = new HashSet<>();
    private final Map<String, Long> unreachable = new ConcurrentHashMap<>();

    Fetcher(ContentStore store, Loans loans, ManagerCalls calls) {
        this.loans = loans;
        this.store = store;
        this.calls = calls;
    }

    /** The caller holds the contents. */
    void fetch(FileOrder.Owner owner, List<FileEntry> files) throws IOException, RunException, InterruptedException {
        // Files with the same holders come from one of them in one stream. Several streams hide each other's waits.
        Map<List<String>, List<FileEntry>> byHolders = new LinkedHashMap<>();
        for (FileEntry file : lacking(owner, files)) {
            byHolders
                    .computeIfAbsent(isForManager(file) ? List.of() : file.holders(), unused -> new ArrayList<>())
                    .add(file);
        }
        Queue<RunException> losses = new ConcurrentLinkedQueue<>();
        List<ManagerCalls.Errand> errands = new ArrayList<>();
        for (List<FileEntry> some : byHolders.values()) {
            for (List<FileEntry> batch : Uploads.batches(some)) {
                errands.add(() -> {
                    try {
                        fetchBatch(owner, batch);
                    } catch (RunException e) {
                        if (e.kind() != Ending.Kind.INPUT_LOST) {
                            throw e;
                        }
                        losses.add(e);
                    }
                });
            }
        }
        calls.together(errands, MOST_AT_ONCE);
        if (!losses.isEmpty()) {
            // All are named, so that they are made again at the same time.
            throw new RunException(
                    Ending.Kind.INPUT_LOST,
                    String.valueOf(losses.element().getMessage()),
                    losses.stream().flatMap(loss -> loss.files().stream()).toList());
        }
    }

    /** Whether the manager would name itself as the source, so that there is no need to ask. */
    private static boolean isForManager(FileEntry file) {
        return file.size() < FileRequest.SMALL_BYTES && file.holders().contains(FileEntry.MANAGER);
    }

    private void fetchBatch(FileOrder.Owner owner, List<FileEntry> files)
            throws IOException, RunException, InterruptedException {
        List<FileEntry> open = files;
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
            open = mine.size() == open.size() ? List.of() : lacking(owner, open);
        }
    }

    FileRequest.Entries resolve(String job, List<String> inputs, boolean unfinished)
            throws IOException, RunException, InterruptedException {
        return calls.run(manager -> manager.call(new FileRequest.Resolve(job, inputs, unfinished)));
    }

    private List<FileEntry> lacking(FileOrder.Owner owner, List<FileEntry> files) throws IOException {
        Map<String, FileEntry> lacking = new LinkedHashMap<>();
        for (FileEntry file : files) {
            if (!file.isFolder() && !loans.has(owner.user(), file)) {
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
        boolean ask = !files.stream().allMatch(Fetcher::isForManager);
        for (List<FileEntry> open = lacking(owner, files); !open.isEmpty(); open = lacking(owner, open)) {
            unreachable.values().removeIf(since -> System.nanoTime() - since > UNREACHABLE_NANOS);
            List<String> failed = failures.keySet().stream()
                    .filter(source -> failures.getOrDefault(source, 0) >= TRIES_FOR_EACH_SOURCE)
                    .toList();
            FileRequest.Route route = ask
                    ? manager.call(new FileRequest.Locate(owner.job(), open, List.copyOf(unreachable.keySet()), failed))
                    : new FileRequest.Route(FileEntry.MANAGER, null, open, List.of());
            ask = true;
            if (!route.lost().isEmpty()) {
                throw lost(route.lost(), lastFault);
            }
            if (route.files().isEmpty()) {
                continue;
            }
            long start = System.nanoTime();
            String fault = transfer(manager, owner, route);
            double seconds = fault.isEmpty() ? Math.max(1e-6, (System.nanoTime() - start) / 1e9) : 0;
            FileRequest.Fetched report = new FileRequest.Fetched(owner.job(), route.source(), route.files(), seconds);
            // The task need not wait until the manager has stored who holds what, unless that says where to delete
            // them.
            if (Ability.UNSUMMED.isIn(manager.welcome().abilities())
                    && route.files().stream().allMatch(file -> file.holders().contains(FileEntry.MANAGER))) {
                manager.post(report);
            } else {
                manager.call(report);
            }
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
                peers.collect(pass, bytes -> receive(bytes, owner, route.files()));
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
        try {
            store.intake()
                    .put(
                            owner.user(),
                            files.stream().map(FileRequest.Content::of).toList(),
                            in,
                            false);
        } catch (IOException e) {
            List<FileEntry> left = lacking(owner, files);
            if (!left.isEmpty()) {
                DiskSpace.require(
                        store,
                        left.stream().mapToLong(FileEntry::size).sum(),
                        "the input "
                                + FilePaths.some(
                                        left.stream().map(FileEntry::path).toList()));
            }
            throw e;
        }
        in.transferTo(OutputStream.nullOutputStream());
    }

    @Override
    public void close() {
        peers.close();
    }
}
