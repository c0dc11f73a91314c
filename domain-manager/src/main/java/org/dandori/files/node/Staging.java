package org.dandori.files.node;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.files.FilePaths;
import org.dandori.internal.files.Folder;
import org.dandori.internal.files.Publication;
import org.dandori.internal.protocol.Ending;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.text.Globs;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Works out what a private folder needs and where each file is to come from, and fills it. */
final class Staging {
    private final Place place;
    /** Inputs that this node can read where they lie: in the job's folder, or where the table says they are. */
    private final Map<String, FileEntry> near = new TreeMap<>();

    private final Map<String, FileEntry> far = new TreeMap<>();
    private final @Nullable Folder nearby;

    Staging(Place place) throws IOException, RunException, InterruptedException {
        this.place = place;
        JobHere job = place.job;
        List<String> inputs = place.task.inputs();
        nearby = inputs.isEmpty() ? null : job.shares ? job.home : place.depot.foreign(job.owner, place.run.account());
        if (nearby == null) {
            return;
        }
        place.resolve(inputs.stream().filter(this::isInDoubt).toList());
        for (String input : inputs) {
            List<FileEntry> known = FilePaths.select(place.known, input);
            boolean outside = !FilePaths.isInside(input);
            List<FileEntry> here = outside || job.shares ? nearby.list(input) : List.of();
            here.forEach(file -> near.put(file.path(), file));
            if (here.isEmpty() && (outside || known.isEmpty())) {
                throw new RunException(
                        Ending.Kind.UNFIT,
                        "the input " + Printable.quote(input)
                                + (outside
                                        ? " does not exist there"
                                        : " is not in the job's folder, and no task has output it"));
            }
            for (FileEntry file : outside ? List.<FileEntry>of() : known) {
                if (isPlacedHere(file) && nearby.exists(file.path())) {
                    nearby.list(file.path()).forEach(each -> near.put(each.path(), each));
                } else if (!(job.shares && file.isHome())) {
                    far.put(file.path(), file);
                }
            }
        }
        near.keySet().removeAll(far.keySet());
    }

    /** A file that the table puts on this node. Once it has a checksum, a copy that differs from it will not do. */
    private boolean isPlacedHere(FileEntry file) {
        boolean placed = place.job.placedOn(file.path()).contains(place.depot.name());
        return placed
                && !file.isFolder()
                && (file.lacksDigest() || Objects.requireNonNull(nearby).holds(file));
    }

    /** Whether the input has yet to be read where it lies, or a task that ran in place may have changed it. */
    private boolean isInDoubt(String input) {
        if (!FilePaths.isInside(input)) {
            return false;
        }
        List<FileEntry> known = FilePaths.select(place.known, input);
        if (known.stream()
                .anyMatch(file -> file.lacksDigest() && !isPlacedHere(file) && !(place.job.shares && file.isHome()))) {
            return true;
        }
        boolean mayHaveChanged = !place.task.after().isEmpty()
                && !place.job.origin.sharing().isEmpty()
                && (Globs.isGlob(input) || known.stream().anyMatch(FileEntry::isHome));
        return !place.job.shares && (known.isEmpty() || mayHaveChanged);
    }

    List<FileEntry> summed() throws IOException {
        List<FileEntry> all = new ArrayList<>(far.values());
        if (nearby != null) {
            all.addAll(nearby.summed(List.copyOf(near.values())));
        }
        return all;
    }

    /** Returns what it put there. They are copies, so a task that writes to one harms no other. */
    List<FileEntry> into(Folder folder) throws IOException, RunException, InterruptedException {
        if (nearby == null) {
            return List.of();
        }
        place.fetch(List.copyOf(far.values()));
        Map<String, FileEntry> all = new TreeMap<>(far);
        near.values().stream()
                .filter(file -> FilePaths.isInside(file.path()))
                .forEach(file -> all.put(file.path(), file));
        long bytes = all.values().stream().mapToLong(FileEntry::size).sum();
        Space.require(place.depot.store, bytes, "a copy of its inputs");
        try (Publication publication = new Publication(folder, false)) {
            for (FileEntry file : all.values()) {
                if (far.containsKey(file.path())) {
                    place.depot.add(publication, place.job.owner.user(), file);
                } else {
                    publication.add(file, out -> {
                        try (FileChannel in = nearby.open(file.path())) {
                            Depot.copy(in, out, file.size());
                        }
                    });
                }
            }
            publication.commit();
        } catch (IOException e) {
            Space.require(place.depot.store, bytes, "a copy of its inputs");
            throw e;
        }
        return List.copyOf(all.values());
    }
}
