package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.files.Disk;
import org.dandori.internal.files.FilePaths;
import org.dandori.internal.files.Made;
import org.dandori.internal.files.Publication;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.FileRequest;
import org.dandori.internal.wire.Backoff;

/** A run in the job's own folder. Nothing is copied, except inputs that were made on a node without the folder. */
final class SharedPlace extends Place {
    /** The longest that Linux's NFS client believes its cache of a folder. */
    private static final long LATEST_NANOS = Duration.ofSeconds(60).toNanos();

    /** For a task with ranks: the outputs of an earlier job, which another node's rank may be about to replace. */
    private final Map<String, String> stale = new HashMap<>();

    SharedPlace(Depot depot, JobHere job, Assignment run) {
        super(depot, job, run);
    }

    @Override
    public Path folder() {
        return job.home.root();
    }

    @Override
    void prepare() throws IOException, RunException, InterruptedException {
        Predicate<FileEntry> isAway = file -> !file.isHome() && FilePaths.isSafe(file.path());
        resolve(known.values().stream()
                .filter(isAway)
                .filter(FileEntry::lacksDigest)
                .map(FileEntry::path)
                .toList());
        List<FileEntry> away = known.values().stream().filter(isAway).toList();
        awaitLateFiles();
        if (!task.outputs().isEmpty()) {
            Map<String, FileEntry> inputs = new HashMap<>();
            task.inputs().stream()
                    .flatMap(input -> FilePaths.select(known, input).stream())
                    .filter(isAway)
                    .forEach(file -> inputs.put(file.path(), file));
            for (FileEntry file : job.home.list(task.inputs())) {
                if (!inputs.containsKey(file.path())) {
                    inputs.put(file.path(), job.home.summed(file));
                }
            }
            begin(inputs.values());
        }
        if (!reused()) {
            bringHome(away);
            makeOutputFolders(job.home);
            if (task.ranks() > 1) {
                job.home.list(task.outputs()).forEach(file -> stale.put(file.path(), job.home.stamp(file.path())));
            }
        }
    }

    /** On a network file system, what another node has just written may take a while to show here. */
    private void awaitLateFiles() throws IOException, InterruptedException {
        Backoff pauses = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));
        long start = System.nanoTime();
        for (FileEntry file : known.values()) {
            // Only an output that was made in place has a node after HOME.
            boolean fromOther = file.isHome()
                    && file.holders().size() > 1
                    && file.holders().get(0).equals(FileEntry.HOME)
                    && !file.holders().contains(depot.name())
                    && !file.holders().contains(FileEntry.MANAGER);
            while (fromOther && !job.home.exists(file.path()) && System.nanoTime() - start < LATEST_NANOS) {
                Thread.sleep(pauses.next().toMillis());
                Path parent = folder().resolve(file.path()).resolveSibling("");
                // Listing a folder makes the client ask the server again.
                job.rights.call(() -> Optional.ofNullable(parent.toFile().list()));
            }
        }
    }

    private void bringHome(List<FileEntry> away) throws IOException, RunException, InterruptedException {
        if (away.isEmpty()) {
            return;
        }
        Map<String, String> stamps = new HashMap<>();
        away.forEach(file -> stamps.put(file.path(), job.home.stamp(file.path())));
        List<FileEntry> missing =
                away.stream().filter(file -> !job.home.holds(file)).toList();
        fetch(missing);
        try (Publication publication = new Publication(job.home, true)) {
            for (FileEntry file : missing) {
                depot.add(publication, job.owner.user(), file);
            }
            publication.commit(path -> job.home.stamp(path).equals(stamps.get(path)));
        }
        depot.courier.run(manager -> manager.call(new FileRequest.Placed(job.owner.job(), away)));
    }

    @Override
    List<FileEntry> gather() throws IOException, RunException, InterruptedException {
        if (task.outputs().isEmpty()) {
            return List.of();
        }
        Found found = findOutputs(job.home);
        List<FileEntry> outputs = job.home.summed(found.files().stream()
                .filter(file -> !stale.containsKey(file.path())
                        || !job.home.stamp(file.path()).equals(stale.get(file.path())))
                .toList());
        if (found.missing().isEmpty() && outputs.size() == found.files().size()) {
            byte[] record = record(outputs);
            try {
                job.rights.run(() -> Disk.replace(folder().resolve(Made.pathOf(task)), record));
            } catch (IOException readOnly) {
                // Without a record it runs again next time, which is never wrong.
            }
        }
        List<String> holders = List.of(FileEntry.HOME, depot.name());
        return outputs.stream()
                .filter(file -> FilePaths.isSafe(file.path()))
                .map(file -> file.withHolders(holders))
                .toList();
    }
}
