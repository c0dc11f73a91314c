package org.dandori.manager.server.routes;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.manager.server.service.ManagerContext;

/** What the manager's copies of logs come to, for each user. The folder is first read when someone asks. */
final class LogSizes {
    private final ManagerContext manager;
    private final Path folder;
    private final Map<String, OfJob> byJob = new HashMap<>();
    private final Map<String, Long> byUser = new HashMap<>();
    private boolean read;

    private record OfJob(String user, long bytes) {}

    LogSizes(ManagerContext manager, Path folder) {
        this.manager = manager;
        this.folder = folder;
    }

    synchronized long of(String user) throws IOException {
        if (!read) {
            List<Path> jobs = Disk.children(folder);
            List<Optional<String>> owners = manager.query(domain -> jobs.stream()
                    .map(job -> domain.ownerOf(String.valueOf(job.getFileName())))
                    .toList());
            read = true;
            for (int index = 0; index < jobs.size(); index++) {
                File job = jobs.get(index).toFile();
                long bytes = Stream.of(Objects.requireNonNullElse(job.listFiles(), new File[0]))
                        .mapToLong(File::length)
                        .sum();
                owners.get(index).ifPresent(owner -> added(job.getName(), owner, bytes));
            }
        }
        return byUser.getOrDefault(user, 0L);
    }

    synchronized void added(String job, String user, long bytes) {
        if (read) {
            byJob.merge(job, new OfJob(user, bytes), (old, more) -> new OfJob(user, old.bytes() + bytes));
            byUser.merge(user, bytes, Long::sum);
        }
    }

    synchronized void deleted(String job) {
        OfJob gone = byJob.remove(job);
        if (gone != null) {
            byUser.merge(gone.user(), -gone.bytes(), Long::sum);
        }
    }
}
