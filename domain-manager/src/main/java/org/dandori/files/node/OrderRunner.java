package org.dandori.files.node;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.files.BandwidthProbe;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.jspecify.annotations.Nullable;

/** Carries out the manager's orders, away from the thread that reads them. */
final class OrderRunner implements AutoCloseable {
    private static final int MOST_PREFETCHES = 1000;

    private final NodeCache cache;
    private final PeerPort port;
    /** One at a time and in order, so that what is needed first comes first. One too many is dropped. */
    private final ThreadPoolExecutor prefetches = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MOST_PREFETCHES),
            Threads.named("prefetch"),
            new ThreadPoolExecutor.DiscardPolicy());

    OrderRunner(NodeCache cache) {
        this.cache = cache;
        port = new PeerPort(cache.calls::inBackground);
    }

    private interface Work {
        FileRequest.Answer run() throws IOException, RunException, InterruptedException;
    }

    void take(FileOrder order) {
        if (order instanceof FileOrder.Look look) {
            answer(look.ticket(), () -> {
                Folder folder = folder(look.owner(), true);
                String mark = folder.rights()
                        .call(() -> look.write() ? FolderMark.written(folder.root()) : FolderMark.local(folder.root()));
                return new FileRequest.Answer(look.ticket(), "", List.of(), null, 0, mark);
            });
        } else if (order instanceof FileOrder.Describe describe) {
            answer(describe.ticket(), () -> {
                Folder folder = folder(describe.owner(), describe.home());
                folder.rights().run(() -> NetworkCache.refresh(folder.root(), describe.inputs().stream()));
                List<FileEntry> files = folder.list(describe.inputs());
                return plain(describe.ticket(), "", describe.summed() ? folder.summed(files) : files);
            });
        } else if (order instanceof FileOrder.Serve serve) {
            answer(serve.ticket(), () -> serve(serve));
        } else if (order instanceof FileOrder.Admit admit) {
            answer(
                    admit.ticket(),
                    () -> new FileRequest.Answer(admit.ticket(), "", List.of(), port.issue(null, () -> {}), 0));
        } else if (order instanceof FileOrder.Probe probe) {
            answer(
                    probe.ticket(),
                    () -> new FileRequest.Answer(probe.ticket(), "", List.of(), null, probe(probe.pass())));
        } else if (order instanceof FileOrder.Clear clear) {
            answer(
                    clear.ticket(),
                    () -> new FileRequest.Answer(clear.ticket(), "", List.of(), null, 0, "", clear(clear)));
        } else if (order instanceof FileOrder.Prefetch prefetch) {
            prefetches.execute(() -> prefetch(prefetch));
        } else if (order instanceof FileOrder.Discard discard) {
            cache.calls.inBackground(() -> discard(discard));
        }
    }

    private static FileRequest.Answer plain(long ticket, String problem, List<FileEntry> files) {
        return new FileRequest.Answer(ticket, problem, files, null, 0);
    }

    private void answer(long ticket, Work work) {
        cache.calls.inBackground(() -> {
            try {
                FileRequest.Answer answer = attempt(ticket, work);
                cache.calls.run(manager -> manager.call(answer));
            } catch (IOException | RunException | RefusedException | InterruptedException gone) {
                // The manager gives up on the order when this node's connection goes.
            }
        });
    }

    private static FileRequest.Answer attempt(long ticket, Work work) throws InterruptedException {
        try {
            return work.run();
        } catch (IOException | RunException | RuntimeException e) {
            return plain(ticket, String.valueOf(e.getMessage()), List.of());
        }
    }

    /** @param home it must be the job's own folder */
    private Folder folder(FileOrder.Owner owner, boolean home) throws IOException, RunException {
        Account account = cache.host.admit(owner.user(), owner.account());
        Folder folder = new Folder(Path.of(owner.folder()), NodeJob.rightsOf(account));
        if (folder.rights().call(() -> FolderMark.isAt(folder.root(), owner.mark()))) {
            return folder;
        }
        if (home) {
            throw new IOException("it does not see the job's folder");
        }
        return cache.foreign(owner, account);
    }

    private FileRequest.Answer serve(FileOrder.Serve order) throws IOException, RunException, InterruptedException {
        FileOrder.Owner owner = order.owner();
        Folder folder = folder(owner, false);
        ContentStore.Pin pin = cache.store.pin(owner.user());
        boolean handedOver = false;
        try {
            pin.addAll(order.files());
            folder.rights()
                    .run(() -> NetworkCache.refresh(
                            folder.root(), order.files().stream().map(FileEntry::path)));
            Set<FileEntry> cached = new HashSet<>();
            List<FileEntry> files = new ArrayList<>();
            for (FileEntry file : order.files()) {
                if (cache.loans.has(owner.user(), file)) {
                    cached.add(file);
                }
                if (cached.contains(file) || (!owner.folder().isEmpty() && folder.has(file))) {
                    files.add(file);
                }
            }
            Uploads.Opener opener = file ->
                    cached.contains(file) ? cache.store.open(owner.user(), file.digest()) : folder.open(file.path());
            if (order.push() || files.isEmpty()) {
                return cache.calls.run(manager -> {
                    Uploads.send(manager, owner.job(), "", files, opener, bytes -> {});
                    return plain(order.ticket(), "", files);
                });
            }
            handedOver = true;
            Link.Source bytes = out -> {
                for (FileEntry file : files) {
                    try (FileChannel in = opener.open(file)) {
                        Uploads.copy(in, out, file.size());
                    }
                }
            };
            return new FileRequest.Answer(order.ticket(), "", files, port.issue(bytes, pin::close), 0);
        } finally {
            if (!handedOver) {
                pin.close();
            }
        }
    }

    private double probe(FileRequest.@Nullable Pass pass) throws IOException, RunException, InterruptedException {
        if (pass == null) {
            return cache.calls.run(manager -> {
                manager.call(new FileRequest.Sound());
                return BandwidthProbe.receive(manager.bytes());
            });
        }
        return PeerPort.probe(pass);
    }

    private long clear(FileOrder.Clear order) throws IOException {
        Set<String> spared = order.unfetched() ? Set.of() : new Unfetched(cache.host).of(order.user(), cache.store);
        return cache.store.clear(order.user(), spared, order.dryRun())
                + cache.host.clearImages(order.user(), order.dryRun());
    }

    private void prefetch(FileOrder.Prefetch order) {
        FileOrder.Owner owner = order.owner();
        try (ContentStore.Pin pin = cache.store.pin(owner.user())) {
            Folder folder = folder(owner, false);
            boolean shares = folder.rights().call(() -> FolderMark.isAt(folder.root(), owner.mark()));
            List<FileEntry> files = new ArrayList<>(order.files());
            files.removeIf(file -> shares && file.isHome());
            // What does not fit would be evicted before its task starts, and would take the running task's room.
            if (files.stream().mapToLong(FileEntry::size).sum()
                    > Math.min(cache.store.limit(), cache.store.free() / 4)) {
                return;
            }
            List<String> unread = files.stream()
                    .filter(FileEntry::lacksDigest)
                    .map(FileEntry::path)
                    .toList();
            if (!unread.isEmpty()) {
                files.addAll(cache.fetcher.resolve(owner.job(), unread, false).files());
                files.removeIf(FileEntry::lacksDigest);
            }
            pin.addAll(files);
            cache.fetcher.fetch(owner, files);
        } catch (IOException | RunException | RefusedException | InterruptedException e) {
            // The task that needs them tries again, and reports what stands in the way.
        }
    }

    private void discard(FileOrder.Discard order) {
        FileOrder.Owner owner = order.owner();
        try {
            for (FileEntry file : order.files()) {
                cache.release(owner.job(), file.path());
                if (!file.digest().isEmpty()) {
                    cache.store.discard(owner.user(), file.digest());
                }
            }
            Folder folder = folder(owner, false);
            if (folder.rights().call(() -> FolderMark.isAt(folder.root(), owner.mark()))) {
                folder.deleteUnchanged(
                        order.files().stream().filter(FileEntry::isHome).toList());
            }
        } catch (IOException | RunException e) {
            cache.host.note("could not delete temporary files of job " + owner.job() + ": " + e.getMessage());
        }
    }

    @Override
    public void close() {
        prefetches.shutdownNow();
        port.close();
    }
}
