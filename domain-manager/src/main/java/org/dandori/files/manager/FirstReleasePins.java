package org.dandori.files.manager;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.server.service.ManagerContext;

/**
 * The files in which the first release listed what it must not evict: a folder for each job, and a file for each pin.
 * They are honoured from the start, until the core has taken them over as pins.
 */
final class FirstReleasePins {
    private final ManagerContext manager;
    private final Path folder;
    private final Map<String, List<Pinned>> byJob = new HashMap<>();

    /** One line of a pin's file. */
    record Line(String user, String name, List<String> digests) {}

    private record Pinned(Line line, ContentStore.Pin pin) {}

    FirstReleasePins(ManagerContext manager, ContentStore store, Path folder) throws IOException {
        this.manager = manager;
        this.folder = folder;
        for (Path job : Files.isDirectory(folder) ? Disk.children(folder) : List.<Path>of()) {
            List<Pinned> pinned = byJob.computeIfAbsent(String.valueOf(job.getFileName()), unused -> new ArrayList<>());
            for (Path file : Disk.children(job)) {
                for (String text : Files.readAllLines(file)) {
                    try {
                        Line line = Json.read(text, Line.class);
                        ContentStore.Pin pin = store.pin(line.user());
                        line.digests().forEach(pin::add);
                        pinned.add(new Pinned(line, pin));
                    } catch (MalformedException halfWritten) {
                        // Nobody was told that these were kept.
                    }
                }
            }
        }
    }

    /** Reads each job from the store, which is too slow for the manager's start. */
    synchronized void handOver() throws IOException {
        for (Map.Entry<String, List<Pinned>> each : List.copyOf(byJob.entrySet())) {
            String job = each.getKey();
            Optional<String> owner = manager.query(domain -> domain.ownerOf(job));
            if (owner.isPresent()) {
                // Any question loads the job, and the core then pins what its catalogue needs.
                manager.ask(
                        new Caller.OfUser(owner.get()),
                        new FileRequest.ListFiles(job, "", FileRequest.Kind.WAITING, Integer.MAX_VALUE));
                Map<String, List<String>> byName = new HashMap<>();
                each.getValue()
                        .forEach(pinned -> byName.computeIfAbsent(pinned.line().name(), unused -> new ArrayList<>())
                                .addAll(pinned.line().digests()));
                byName.forEach((name, digests) ->
                        manager.tell(new Event.FilesExpected(job, "", StateUpload.in(name), digests)));
            }
            Disk.deleteTree(folder.resolve(job));
            each.getValue().forEach(pinned -> pinned.pin().close());
            byJob.remove(job);
        }
    }
}
