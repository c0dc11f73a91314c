package org.dandori.files.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.folder.outputs.SetAside;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.names.Named;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Where a run with files takes place: what a shared folder and a private one have in common. */
abstract class RunFolder implements Workspace {
    final NodeCache cache;
    final NodeJob job;
    final Assignment run;
    final Task task;
    final ContentStore.Pin pin;
    /** What the manager knows of the inputs, by path. */
    final NavigableMap<String, FileEntry> known = new TreeMap<>();

    final RunRecord record;
    final FilePlan plan;
    final @Nullable SavedFiles resumed;

    /** The known inputs that have gone from the job's folder, other than temporary ones. */
    private final NavigableMap<String, String> deleted = new TreeMap<>();

    private String expected = "";
    private boolean reused;

    /** @param sources where the inputs lie that need not be brought */
    RunFolder(NodeCache cache, NodeJob job, Assignment run, @Nullable SavedFiles resumed, Folder sources) {
        this.cache = cache;
        this.job = job;
        this.run = run;
        this.resumed = resumed;
        task = run.start().task();
        record = new RunRecord(job, run, sources);
        plan = Objects.requireNonNullElse(
                run.start().files(), new FilePlan(List.of(), List.of(), List.of(), List.of(), false, List.of()));
        pin = cache.store.pin(job.owner.user());
        for (FileEntry file : run.start().inputs()) {
            if (file.path().startsWith(FilePaths.EXPECTED)) {
                expected = file.digest();
            } else {
                known.put(file.path(), file);
            }
        }
    }

    abstract void prepare() throws IOException, RunException, InterruptedException;

    abstract List<FileEntry> gather() throws IOException, RunException, InterruptedException;

    /** Lets this node see what other machines have done in the job's folder, to the files that the task uses. */
    final void catchUp() throws IOException, RunException, InterruptedException {
        if (!job.shares
                || (known.isEmpty() && task.inputs().isEmpty() && task.outputs().isEmpty())) {
            return;
        }
        job.rights.run(() -> NetworkCache.refreshWithRecords(
                job.home.root(),
                Stream.of(known.keySet(), Reads.of(task), task.outputs()).flatMap(Collection::stream)));
        new LateFiles(job.home, cache.name(), paths -> cache.fetcher.resolve(job.owner.job(), paths, false))
                .await(known.values());
        for (FileEntry file : known.values()) {
            if (file.isHome() && !job.temporaries.covers(file.path()) && !job.home.exists(file.path())) {
                deleted.put(file.path(), file.path());
            }
        }
    }

    /**
     * For the user; empty if there is nothing to say. An earlier task may have meant to delete them, so they are neither
     * made again nor required.
     */
    final String aboutDeleted() {
        List<String> missed = task.inputs().stream()
                .filter(input -> !input.equals(ProjectBounds.NAME))
                .flatMap(input -> FilePaths.select(deleted, input).stream())
                .filter(path -> !FilePaths.anyCovers(task.outputs(), path))
                .distinct()
                .toList();
        return missed.isEmpty() ? "" : "its inputs lacked " + FilePaths.some(missed) + ", deleted while the job ran";
    }

    /** Another job had these open at submission. It has been waited for since, unless its attempt is dead. */
    final void requireFinishedInputs() throws IOException, RunException {
        Origin.Reading reading = job.origin.reading();
        for (String output : reading == null ? List.<String>of() : reading.unproven()) {
            if (Reads.of(task).stream().anyMatch(name -> Reads.overlap(name, output))) {
                SetAside aside = new SetAside(job.home.root(), output);
                if (job.shares ? job.rights.call(aside::isUnproven) : !plan.reread()) {
                    throw new RunException(Ending.Kind.FAILED, aside.complaint());
                }
            }
        }
    }

    /** Decides whether the task need run, once {@link #record} has all its inputs. */
    final void decide(Named named) throws IOException, RunException, InterruptedException {
        List<FileEntry> earlier =
                plan.earlier().stream().filter(file -> !file.isForeign()).toList();
        reused = !expected.isEmpty()
                && run.start().saved() == null
                && record.matches(expected, earlier, named)
                && areThere(earlier);
    }

    /** Whether the job's folder still has the outputs that it is thought to have. A temporary one can be made again. */
    private boolean areThere(List<FileEntry> earlier) throws IOException, RunException, InterruptedException {
        List<FileEntry> home = earlier.stream()
                .filter(file -> file.isHome() && !job.temporaries.covers(file.path()))
                .toList();
        if (job.shares) {
            return home.stream().allMatch(job.home::has);
        }
        if (home.isEmpty() || job.origin.sharing().isEmpty()) {
            return true;
        }
        Map<String, String> there = new HashMap<>();
        cache.fetcher
                .resolve(job.owner.job(), task.outputs(), true)
                .files()
                .forEach(file -> there.put(file.path(), file.digest()));
        return home.stream().allMatch(file -> file.digest().equals(there.get(file.path())));
    }

    /** What a name stands for in the job's folder, less what is left there of values that have been replaced. */
    final List<FileEntry> current(List<FileEntry> listed) throws IOException {
        List<FileEntry> outdated = outdated(listed);
        return outdated.isEmpty()
                ? listed
                : listed.stream()
                        .filter(Predicate.not(Set.copyOf(outdated)::contains))
                        .toList();
    }

    /** What the manager knows that an input stands for. */
    final List<FileEntry> knownOf(String input) {
        return job.origin.projectBounds().narrow(input, FilePaths.select(known, input));
    }

    /** Whether a private folder for the run is the cache's account's, and on its disk, so that files can pass by name. */
    final boolean isBesideCache() {
        return run.account() == null && task.migrate() != Migrate.SNAPSHOT;
    }

    final boolean isPlainFile(String path) {
        FileEntry file = known.get(path);
        return file != null && !file.isFolder();
    }

    private List<FileEntry> outdated(List<FileEntry> listed) throws IOException {
        List<FileEntry> outdated = new ArrayList<>();
        for (FilePlan.Arriving folder : plan.arriving()) {
            if (isPlainFile(folder.output())) {
                continue;
            }
            Predicate<String> earlier =
                    job.rights.call(() -> new SetAside(job.home.root(), folder.output()).replaced(folder.recordKey()));
            listed.stream()
                    .filter(file -> FilePaths.covers(folder.output(), file.path())
                            && !known.containsKey(file.path())
                            // One that is gone was taken away, since the listing, by whoever brought the new value.
                            && (earlier.test(file.path())
                                    || job.home.stamp(file.path()).isEmpty()))
                    .forEach(outdated::add);
        }
        return outdated;
    }

    /** The temporary inputs that should lie in the job's folder and do not. Their tasks can make them again. */
    final List<FileEntry> vanished() throws IOException {
        List<FileEntry> gone = new ArrayList<>();
        for (FileEntry file : job.temporaries.isEmpty() ? List.<FileEntry>of() : known.values()) {
            if (file.isHome()
                    && !file.isForeign()
                    && !file.isFolder()
                    && job.temporaries.covers(file.path())
                    && !job.home.exists(file.path())) {
                gone.add(file);
            }
        }
        return gone;
    }

    /** The outputs in the job's folder that an earlier run has left, of tasks before this one that did not succeed. */
    static List<String> staleOutputs(NodeJob job, Assignment run) throws IOException {
        FilePlan plan = run.start().files();
        List<String> stale = new ArrayList<>();
        for (String output : plan == null || !job.shares ? List.<String>of() : plan.unmade()) {
            if (!job.kept.covers(output) && !job.home.list(output).isEmpty()) {
                stale.add(output);
            }
        }
        return stale;
    }

    final RunException missingInput(Ending.Kind kind, String input) {
        String complaint;
        if (!FilePaths.select(deleted, input).isEmpty()) {
            complaint = "was deleted from the job's folder while the job ran";
        } else if (input.startsWith("/")) {
            complaint = "does not exist there";
        } else if (Globs.isGlob(input)) {
            complaint = "matches nothing in the job's folder";
        } else {
            complaint = "is not in the job's folder, and no task has output it";
        }
        return new RunException(kind, "the input " + Printable.quote(input) + " " + complaint);
    }

    static String joined(String... remarks) {
        return Stream.of(remarks).filter(text -> !text.isEmpty()).collect(Collectors.joining("; "));
    }

    /** @param where such as "is in 'x'" */
    static String aboutPartial(String where) {
        return "what it wrote " + where
                + "; if its program can resume from that, list the output under files with keep: true";
    }

    @Override
    public ImageFile imageFile() throws RunException {
        String path = ImageName.fileOf(task, job.owner.folder());
        try {
            // A node without the job's folder may have something else at its path.
            if ((job.shares || path.startsWith("/") || !job.placedOn(path).isEmpty()) && record.sources.exists(path)) {
                FileEntry file = record.sources.summed(new FileEntry(path, "", 0, 0, List.of()));
                return new ImageFile(FileRequest.Content.of(file), () -> record.sources.open(path));
            }
        } catch (IOException unreadable) {
            throw new RunException(
                    Ending.Kind.UNFIT_ALIKE, "its image cannot be read: " + Printable.line(Disk.explain(unreadable)));
        }
        throw new RunException(Ending.Kind.UNFIT_ALIKE, "the image " + Printable.quote(path) + " does not exist there");
    }

    @Override
    public final boolean reused() {
        return reused;
    }

    @Override
    public final void ran(Ending ending) {
        record.ran(new Making(
                cache.host.credential().domain(),
                run.start().job(),
                task.id(),
                cache.name(),
                run.start().run(),
                System.currentTimeMillis() / 1e3,
                ending.seconds(),
                ending.peakMemory(),
                ending.metrics()));
    }

    @Override
    public final List<FileEntry> collect() throws RunException, InterruptedException {
        try {
            return reused() ? List.of() : gather();
        } catch (IOException e) {
            throw new RunException(
                    Ending.Kind.FAILED, "its outputs could not be collected: " + Printable.line(Disk.explain(e)));
        } catch (RefusedException e) {
            throw new RunException(
                    Ending.Kind.FAILED,
                    "the manager did not take its outputs: " + e.refusal().message());
        }
    }

    /** Makes the folders that the outputs go into. An output that is itself a folder is its task's to make. */
    final void makeOutputFolders(Folder folder) throws IOException {
        folder.rights().run(() -> {
            for (String output : task.outputs()) {
                folder.makeFolders(folder.root().resolve(output).resolveSibling(""));
            }
        });
    }

    /** The outputs as they lie in a folder, without checksums, and the declared names that have nothing. */
    record Found(List<FileEntry> files, List<String> missing) {}

    final void requireAll(Found found) throws IOException, RunException, InterruptedException {
        // Another rank may have made it, which the manager checks in the end.
        if (!found.missing().isEmpty() && task.ranks() == 1) {
            throw missing("it exited with 0 but did not make the declared output " + FilePaths.some(found.missing()));
        }
    }

    RunException missing(String message) throws IOException, InterruptedException {
        return new RunException(Ending.Kind.FAILED, message);
    }

    /** Has the manager look again at inputs, and takes its word for them. */
    final void resolve(List<String> inputs) throws IOException, RunException, InterruptedException {
        if (!inputs.isEmpty()) {
            FileRequest.Entries found = cache.fetcher.resolve(job.owner.job(), inputs, false);
            found.files().forEach(file -> known.put(file.path(), file));
            // A temporary one is asked for all the same, so that it is found to be lost and is made again.
            found.gone().stream().filter(path -> !job.temporaries.covers(path)).forEach(path -> {
                known.remove(path);
                deleted.put(path, path);
            });
        }
    }

    final void fetch(List<FileEntry> files) throws IOException, RunException, InterruptedException {
        List<FileEntry> unread = files.stream().filter(FileEntry::lacksDigest).toList();
        if (!unread.isEmpty()) {
            throw Fetcher.lost(unread, "");
        }
        pin.addAll(files);
        cache.fetcher.fetch(job.owner, files);
    }

    @Override
    public void close() {

        pin.close();
    }
}
