package org.dandori.files.node;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Parking;
import org.dandori.agent.extension.RunException;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.wire.Client;

/** Parks a run's state at the manager. The name that it gives is the checksum and size of a {@link SavedFiles}. */
final class StateParking implements Parking {
    private final NodeCache cache;
    private final Function<Assignment, NodeJob> jobs;
    private final Map<Long, RunFolder> places;

    /** @param places those of the runs that can save, by run */
    StateParking(NodeCache cache, Function<Assignment, NodeJob> jobs, Map<Long, RunFolder> places) {
        this.cache = cache;
        this.jobs = jobs;
        this.places = places;
    }

    @Override
    public String put(Assignment run, Path file) throws IOException, InterruptedException {
        FileOrder.Owner owner = jobs.apply(run).owner;
        RunFolder where = places.get(run.start().run());
        PrivateRunFolder place = where instanceof PrivateRunFolder own ? own : null;
        List<FileEntry> all = new ArrayList<>();
        try (ContentStore.Pin pin = cache.store.pin(owner.user())) {
            FileEntry state = entry(cache.store.intake().link(pin, file, Files.size(file)), Files.size(file));
            List<FileEntry> written = place == null
                    ? List.of()
                    : place.unfinished().stream()
                            .map(each -> each.alsoAt(FileEntry.MANAGER))
                            .toList();
            byte[] list = Json.bytes(new SavedFiles(
                    state,
                    written,
                    place == null,
                    where == null ? null : where.record.verify().orElse(null)));
            FileEntry index = entry(
                    cache.store.intake().add(pin, new ByteArrayInputStream(list), list.length, false), list.length);
            all.addAll(written);
            all.addAll(List.of(state, index));
            cache.upload(owner, new StateUpload(run.start().task().id(), index.digest()).asHold(), all);
            return index.digest() + ":" + index.size();
        } catch (RunException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            for (FileEntry each : all) {
                if (!each.isFolder()) {
                    cache.store.discard(owner.user(), each.digest());
                }
            }
        }
    }

    @Override
    public void get(Assignment run, String digest, Path file) throws IOException, InterruptedException {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
            FileEntry state = read(run, digest).state();
            cache.calls.run(manager -> {
                // A second try would write after what the first one left.
                if (Files.size(file) > 0) {
                    throw new RunException(Ending.Kind.LOST, "the transfer was cut short");
                }
                return download(manager, run, state, out);
            });
        } catch (RunException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    SavedFiles read(Assignment run, String name) throws IOException, RunException, InterruptedException {
        int colon = name.indexOf(':');
        FileEntry index = entry(name.substring(0, colon), Long.parseLong(name.substring(colon + 1)));
        return cache.calls.run(manager -> {
            ByteArrayOutputStream list = new ByteArrayOutputStream();
            download(manager, run, index, list);
            return Json.read(list.toByteArray(), SavedFiles.class);
        });
    }

    private static Done download(Client manager, Assignment run, FileEntry file, OutputStream out) throws IOException {
        Done done = manager.call(new FileRequest.GetContents(run.start().job(), List.of(file)));
        InputStream in = manager.bytes();
        Digests.copy(in, out, FileRequest.Content.of(file));
        in.transferTo(OutputStream.nullOutputStream());
        return done;
    }

    private static FileEntry entry(String digest, long size) {
        return new FileEntry("the saved state", digest, size, 0600, List.of(FileEntry.MANAGER));
    }
}
