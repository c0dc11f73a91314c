package org.dandori.files.node;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Publication;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.jspecify.annotations.Nullable;

/** The node's means of keeping and moving contents. */
final class NodeCache {
    final Host host;
    final ContentStore store;
    final ManagerCalls calls;
    final Loans loans;
    final Fetcher fetcher;
    /** The only copies of files, which must outlast their run: by job, and then by path. */
    private final Map<String, Map<String, ContentStore.Pin>> kept = new HashMap<>();

    private @Nullable Path workFolder;

    NodeCache(Host host) {
        this.host = host;
        store = new ContentStore(host.folder("cache"), ContentStore.configuredLimit());
        store.suspendEviction();
        calls = new ManagerCalls(host);
        loans = new Loans(store);
        fetcher = new Fetcher(store, loans, calls);
    }

    String name() {
        return host.credential().node();
    }

    /** Where private folders go. What an earlier life left there is first removed, each folder by its owner. */
    synchronized Path workFolder() throws IOException {
        if (workFolder == null) {
            Path folder = host.folder("work");
            for (Path old : host.hasTakenOver() ? List.<Path>of() : Disk.children(folder)) {
                int uid = (Integer) Files.getAttribute(old, "unix:uid", LinkOption.NOFOLLOW_LINKS);
                int gid = (Integer) Files.getAttribute(old, "unix:gid", LinkOption.NOFOLLOW_LINKS);
                boolean own = Files.getAttribute(folder, "unix:uid").equals(uid);
                remove(old, NodeJob.rightsOf(own ? null : new Account("", uid, gid, List.of(), "")));
            }
            workFolder = folder;
        }
        return workFolder;
    }

    /** The user empties their own folder: root must not walk a tree that someone else can rearrange. */
    void remove(Path folder, Rights rights) {
        try {
            if (!folder.toFile().delete() && Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
                rights.run(() -> {
                    Disk.setMode(folder, 0700);
                    Disk.empty(folder);
                });
                Files.delete(folder);
            }
        } catch (IOException e) {
            host.note("could not remove " + folder + ": " + Disk.explain(e));
        }
    }

    /** A folder on this node's disks that is not the job's own, so that nothing is written into it. */
    Folder foreign(FileOrder.Owner owner, @Nullable Account account) throws IOException {
        Path sums = host.folder("sums").resolve(Digests.of(owner.user()).substring(0, 16));
        if (!Files.isDirectory(sums)) {
            Disk.setMode(Files.createDirectories(sums), 0700);
            if (account != null) {
                account.give(sums);
            }
        }
        return new Folder(
                Path.of(owner.folder()),
                NodeJob.rightsOf(account),
                sums.resolve(Digests.of(owner.folder()).substring(0, 16)));
    }

    /** Sends contents of the cache to the manager. */
    void upload(FileOrder.Owner owner, String pin, List<FileEntry> files)
            throws IOException, RunException, InterruptedException {
        if (files.stream().allMatch(FileEntry::isFolder)) {
            return;
        }
        ManagerCalls.Exchange<Done> sending = manager -> {
            Uploads.send(
                    manager, owner.job(), pin, files, file -> store.open(owner.user(), file.digest()), bytes -> {});
            return new Done();
        };
        if (pin.equals(FileRequest.FOR_FETCH)) {
            calls.runOrGiveUp(sending);
        } else {
            calls.run(sending);
        }
    }

    /** Sends a large output to the manager, which takes its checksum. Empty if that is still to be done here. */
    Optional<FileRequest.Content> uploadUnsummed(FileOrder.Owner owner, Folder folder, FileEntry output)
            throws IOException, RunException, InterruptedException {
        return output.size() < Uploads.UNSUMMED_BYTES
                ? Optional.empty()
                : calls.run(manager ->
                        Uploads.sendUnsummed(manager, owner.job(), FileRequest.FOR_JOB, folder, output, () -> {}));
    }

    /** Writes files whose contents are in the cache, and pinned. */
    void add(Publication publication, String user, FileEntry file) throws IOException {
        publication.add(file, out -> {
            try (FileChannel in = store.open(user, file.digest())) {
                copy(in, out, file.size());
            }
        });
    }

    static void copy(FileChannel in, FileChannel out, long size) throws IOException {
        for (long done = 0; done < size; ) {
            long count = in.transferTo(done, Math.min(size - done, 64 << 20), out);
            if (count == 0) {
                throw new EOFException("a file shrank while it was being copied");
            }
            done += count;
        }
    }

    /**
     * Takes the manager's word for what must be kept, which a restart or an absence has made the node forget or miss.
     *
     * @param copies null from a manager that does not say
     */
    void registered(ToAgent.@Nullable SoleCopies copies) {

        List<ToAgent.SoleCopies.OfJob> jobs = copies == null ? List.of() : copies.jobs();
        jobs.forEach(job -> job.files().forEach(file -> keep(job.owner(), file)));
        if (copies != null) {
            releaseAllBut(jobs.stream().map(job -> job.owner().job()).collect(Collectors.toSet()));
        }
        store.resumeEviction();
        calls.inBackground(this::tidy);
    }

    private synchronized void releaseAllBut(Set<String> jobs) {
        List.copyOf(kept.keySet()).stream().filter(job -> !jobs.contains(job)).forEach(this::release);
    }

    /** Clears what an earlier life left, without waiting for a task that has files. */
    private void tidy() {
        try {
            store.trim();
            workFolder();
        } catch (IOException | UncheckedIOException e) {
            host.note("could not tidy the cache: " + e.getMessage());
        }
    }

    synchronized void keep(FileOrder.Owner owner, FileEntry file) {
        ContentStore.Pin pin = store.pin(owner.user());
        pin.add(file.digest());
        Optional.ofNullable(kept.computeIfAbsent(owner.job(), unused -> new HashMap<>())
                        .put(file.path(), pin))
                .ifPresent(ContentStore.Pin::close);
    }

    synchronized void release(String job, String path) {
        Map<String, ContentStore.Pin> pins = kept.get(job);
        Optional.ofNullable(pins == null ? null : pins.remove(path)).ifPresent(ContentStore.Pin::close);
    }

    synchronized void release(String job) {
        Objects.requireNonNullElse(kept.remove(job), Map.<String, ContentStore.Pin>of())
                .values()
                .forEach(ContentStore.Pin::close);
    }
}
