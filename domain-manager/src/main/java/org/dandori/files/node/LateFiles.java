package org.dandori.files.node;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Backoff;

/** Waits for inputs that another node has made in the job's folder, and that a network file system has yet to show. */
record LateFiles(Folder home, String node, Inquiry inquiry) {
    /** The longest that Linux's NFS client believes its cache of a folder. */
    private static final long LATEST_NANOS = Duration.ofSeconds(60).toNanos();

    /** Has files looked for by the node that made them, or by another if that one is down. */
    interface Inquiry {
        FileRequest.Entries about(List<String> paths) throws IOException, RunException, InterruptedException;
    }

    void await(Collection<FileEntry> inputs) throws IOException, RunException, InterruptedException {
        Backoff pauses = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));
        long start = System.nanoTime();
        List<FileEntry> late =
                unseen(inputs.stream().filter(this::isFromOtherNode).toList());
        while (!late.isEmpty() && System.nanoTime() - start < LATEST_NANOS) {
            Thread.sleep(pauses.next().toMillis());
            List<FileEntry> awaited = withoutDeleted(late);
            home.rights()
                    .run(() ->
                            NetworkCache.refresh(home.root(), awaited.stream().map(FileEntry::path)));
            late = unseen(awaited);
        }
    }

    /** Only an output that was made in place has a node after HOME. */
    private boolean isFromOtherNode(FileEntry file) {
        return file.holders().size() > 1
                && file.holders().get(0).equals(FileEntry.HOME)
                && !file.holders().contains(node)
                && !file.holders().contains(FileEntry.MANAGER);
    }

    private List<FileEntry> unseen(List<FileEntry> files) throws IOException {
        List<FileEntry> unseen = new ArrayList<>();
        for (FileEntry file : files) {
            if (!home.exists(file.path())) {
                unseen.add(file);
            }
        }
        return unseen;
    }

    /** Only the node that made a file can tell one that has been deleted from one that is late. */
    private List<FileEntry> withoutDeleted(List<FileEntry> files)
            throws IOException, RunException, InterruptedException {
        Map<String, List<FileEntry>> byMaker = files.stream()
                .collect(Collectors.groupingBy(file -> file.holders().get(1)));
        List<FileEntry> awaited = new ArrayList<>();
        for (Map.Entry<String, List<FileEntry>> made : byMaker.entrySet()) {
            FileRequest.Entries found =
                    inquiry.about(made.getValue().stream().map(FileEntry::path).toList());
            Set<String> deleted = made.getKey().equals(found.witness()) ? Set.copyOf(found.gone()) : Set.of();
            made.getValue().stream()
                    .filter(file -> !deleted.contains(file.path()))
                    .forEach(awaited::add);
        }
        return awaited;
    }
}
