package org.dandori.files.node;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.names.Named;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathSet;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Works out what a private folder needs and where each file is to come from, and fills it. */
final class Staging {
    private final RunFolder place;
    /** Inputs that this node can read where they lie: in the job's folder, or where the table says they are. */
    private final Map<String, FileEntry> near = new TreeMap<>();

    private final Map<String, FileEntry> far = new TreeMap<>();
    /** The same, by the name that stands for them. */
    private final Map<String, List<FileEntry>> nearByName = new LinkedHashMap<>();

    private final Folder nearby;
    private final Named named;

    /** The path of the task's image file; empty if it has none. */
    private final String image;

    private final List<FileEntry> vanished;

    Staging(RunFolder place) throws IOException, RunException, InterruptedException {
        this.place = place;
        NodeJob job = place.job;
        Task task = place.task;
        nearby = place.record.sources;
        image = ImageName.fileOf(task, job.owner.folder());
        named = job.shares && !task.outputs().isEmpty() ? place.record.names(job.home.root()) : Named.NOTHING;
        List<String> kept = task.outputs().stream()
                .flatMap(output -> job.kept.covers(output) ? Stream.of(output) : job.kept.within(output).stream())
                .toList();

        List<String> names = Reads.of(
                task, Stream.concat(named.files().stream(), kept.stream()).toList());
        Set<String> required = Set.copyOf(Reads.required(task));
        Set<String> foreseen = Set.copyOf(Reads.of(task, kept));
        place.resolve(names.stream()
                .filter(name ->
                        isInDoubt(name, required.contains(name)) || (!foreseen.contains(name) && mayBeOnItsWay(name)))
                .toList());
        vanished = job.shares ? place.vanished() : List.of();
        for (String name : names) {
            locate(name, required.contains(name));
        }
        vanished.forEach(file -> far.put(file.path(), file));
        near.keySet().removeAll(far.keySet());
        PathSet unmade = new PathSet(place.plan.unmade());
        Predicate<String> leftOver =
                path -> (FilePaths.anyCovers(task.outputs(), path) ? !Reads.isUpdated(task, path) : unmade.covers(path))
                        && !job.kept.covers(path);
        near.keySet().removeIf(leftOver);
        far.keySet().removeIf(leftOver);
    }

    private void locate(String name, boolean required) throws IOException, RunException {
        NodeJob job = place.job;
        boolean outside = !FilePaths.isInside(name);
        List<FileEntry> here = new ArrayList<>(
                outside ? place.record.list(name) : job.shares ? place.current(place.record.list(name)) : List.of());
        List<FileEntry> known = outside ? List.of() : place.knownOf(name);
        boolean coming =
                known.stream().anyMatch(file -> !job.shares || !file.isHome() || job.temporaries.covers(file.path()));
        if (here.isEmpty() && !coming && (required || (outside && !job.shares))) {
            // Only a node that sees the folder has the last word on what is in it.
            boolean certain = !name.startsWith("/")
                    && (job.shares
                            || (!outside
                                    && job.origin.reading() != null
                                    && job.origin.sharing().isEmpty()));
            throw place.missingInput(certain ? Ending.Kind.FAILED : Ending.Kind.UNFIT, name);
        }
        for (FileEntry file : known) {
            if (isPlacedHere(file) && nearby.exists(file.path())) {
                here.addAll(nearby.list(file.path()));
            } else if (!(job.shares && file.isHome())) {
                far.put(file.path(), file);
            }
        }
        here.forEach(file -> near.put(file.path(), file));
        nearByName.put(name, here);
    }

    /** The task's image file, if {@link #into} brings it to the cache. */
    @Nullable
    FileEntry fetchedImage() {
        FileEntry file = far.get(image);
        return file == null || file.isFolder() ? null : file;
    }

    /** What the task names in the job's folder, on a node that sees it. */
    Named named() {
        return named;
    }

    /** A file that the table puts on this node. Once it has a checksum, a copy that differs from it will not do. */
    private boolean isPlacedHere(FileEntry file) {
        boolean placed = place.job.placedOn(file.path()).contains(place.cache.name());
        return placed && !file.isFolder() && (file.lacksDigest() || nearby.has(file));
    }

    /** Whether the input has yet to be read where it lies, or a task that ran in place may have changed it. */
    private boolean isInDoubt(String input, boolean required) {
        if (!FilePaths.isInside(input)) {
            return false;
        }
        List<FileEntry> known = place.knownOf(input);
        if (known.stream()
                .anyMatch(file -> file.lacksDigest() && !isPlacedHere(file) && !(place.job.shares && file.isHome()))) {
            return true;
        }
        boolean mayHaveChanged = (!place.task.after().isEmpty() || place.plan.reread())
                && !place.job.origin.sharing().isEmpty()
                && (Globs.isGlob(input) || known.isEmpty() || known.stream().anyMatch(FileEntry::isHome));
        return !place.job.shares && ((required && known.isEmpty()) || mayHaveChanged);
    }

    /** The manager has told the run only of the files that were named at submission. */
    private boolean mayBeOnItsWay(String name) {
        return FilePaths.isInside(name) && !place.task.after().isEmpty();
    }

    /** Gives the run's record the checksums of all that is to be staged. */
    void readInputs() throws IOException {
        far.values().forEach(place.record::add);
        for (Map.Entry<String, List<FileEntry>> name : nearByName.entrySet()) {
            place.record.read(name.getKey(), name.getValue());
        }
    }

    /** Returns what it put there. The files are the task's alone, so one that writes to them harms no other. */
    List<FileEntry> into(Folder folder) throws IOException, RunException, InterruptedException {
        if (near.isEmpty() && far.isEmpty()) {
            return List.of();
        }
        if (!vanished.isEmpty()) {
            throw Fetcher.lost(vanished, "");
        }
        place.fetch(List.copyOf(far.values()));
        Map<String, FileEntry> all = new TreeMap<>(far);
        near.values().stream()
                .filter(file -> FilePaths.isSafe(file.path()))
                .forEach(file -> all.put(file.path(), file));
        // An image is large, and is unpacked from where it lies.
        if (!image.isEmpty()
                && !Reads.isDeclared(place.task, image)
                && !CommandText.unquoted(place.task).contains(FilePaths.nameOf(image))) {
            all.remove(image);
        }
        long bytes = all.values().stream().mapToLong(FileEntry::size).sum();
        DiskSpace.require(place.cache.store, bytes, "a copy of its inputs");
        try {
            fill(folder, all.values());
        } catch (IOException e) {
            DiskSpace.require(place.cache.store, bytes, "a copy of its inputs");
            throw e;
        }
        return List.copyOf(all.values());
    }

    /** Nothing looks into the folder yet, so the files are written under their own names. */
    private void fill(Folder folder, Collection<FileEntry> files) throws IOException {
        Map<String, Integer> uses = new HashMap<>();
        far.values().forEach(file -> uses.merge(file.digest(), 1, Integer::sum));
        Set<String> made = new HashSet<>(Set.of(""));
        Deque<FileEntry> folders = new ArrayDeque<>();
        for (FileEntry file : files) {
            if (!FilePaths.isSafe(file.path())) {
                throw new IOException(Printable.quote(file.path()) + " does not lie in the job's folder");
            }
            String within = file.isFolder() ? file.path() : FilePaths.parent(file.path());
            if (made.add(within)) {
                folder.rights().run(() -> folder.makeFolders(folder.root().resolve(within)));
            }
            Path to = folder.root().resolve(file.path());
            if (file.isFolder()) {
                folders.push(file);
                continue;
            }
            boolean cached = far.containsKey(file.path());
            boolean lendable = cached
                    && uses.getOrDefault(file.digest(), 0) == 1
                    && !file.path().equals(image);
            String user = place.job.owner.user();
            Path from = cached
                    ? place.cache.store.place(user, file.digest())
                    : nearby.root().resolve(file.path());
            boolean there = place.isBesideCache()
                    && (Clones.make(from, to, file.size()) || (lendable && place.cache.loans.lend(user, file, to)));
            if (!there) {
                copy(file, to, folder.rights());
            }
            folder.rights().run(() -> Disk.setMode(to, file.mode()));
        }
        // Innermost first, as a folder may be read-only.
        for (FileEntry each : folders) {
            folder.rights().run(() -> Disk.setMode(folder.root().resolve(each.path()), each.mode()));
        }
    }

    private void copy(FileEntry file, Path to, Rights rights) throws IOException {
        try (FileChannel in = far.containsKey(file.path())
                        ? place.cache.store.open(place.job.owner.user(), file.digest())
                        : nearby.open(file.path());
                FileChannel out = rights.call(
                        () -> FileChannel.open(to, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE))) {
            NodeCache.copy(in, out, file.size());
        }
    }
}
