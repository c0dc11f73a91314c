package org.dandori.files.node;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Account;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.Publication;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.folder.outputs.ReceivedOutputs;
import org.dandori.internal.json.Json;
import org.dandori.internal.names.Named;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.spawning.BroughtInputs;
import org.dandori.internal.text.Printable;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** A run in a folder of its own: its inputs are brought, and what it makes is collected and sent on. */
final class PrivateRunFolder extends RunFolder {
    /** Undeclared files beyond this wait in the node's cache instead of going to the manager. */
    private static final long MOST_LEFT_BYTES = 64 << 20;

    private static final int MOST_LEFT_FILES = 10_000;
    /** The news that a run has ended does not wait until so many are deleted. */
    private static final int MANY_FILES = 1000;

    private static final String PARTIAL = ".partial";

    private final Folder folder;

    /** What was put there, with its stamp: whatever has another in the end is the task's doing. */
    private final Map<String, String> staged = new HashMap<>();

    private @Nullable FileEntry cachedImage;
    private String lacked = "";
    private List<String> left = List.of();
    private List<String> partial = List.of();

    PrivateRunFolder(NodeCache cache, NodeJob job, Assignment run, @Nullable SavedFiles resumed) throws IOException {
        super(cache, job, run, resumed, job.shares ? job.home : cache.foreign(job.owner, run.account()));
        // A process image names its files by path, so that must be the same on every node.
        Path root = task.migrate() == Migrate.SNAPSHOT
                ? Path.of(
                        "/var/tmp",
                        "dandori-run-"
                                + Digests.of(job.owner + task.id() + run.start().rank())
                                        .substring(0, 24))
                : cache.workFolder().resolve(Long.toString(run.start().run()));
        folder = new Folder(root, job.rights, root.resolve(FilePaths.OWN));
    }

    @Override
    public Path folder() {
        return folder.root();
    }

    @Override
    void prepare() throws IOException, RunException, InterruptedException {
        Staging staging = new Staging(this);
        lacked = aboutDeleted();
        if (!task.outputs().isEmpty()) {
            staging.readInputs();
            decide(staging.named());
        }
        if (reused()) {
            return;
        }
        create();
        List<FileEntry> brought = staging.into(folder);
        cachedImage = staging.fetchedImage();
        brought.forEach(file -> staged.put(file.path(), folder.stamp(file.path())));
        List<FileEntry> fromHome = brought.stream()
                .filter(file -> !file.isFolder()
                        && (known.get(file.path()) == null
                                || known.get(file.path()).isHome()))
                .toList();
        job.rights.run(() -> BroughtInputs.note(folder(), fromHome, staged));
        if (resumed != null) {
            restore(
                    resumed.inPlace()
                            ? cache.fetcher
                                    .resolve(job.owner.job(), task.outputs(), true)
                                    .files()
                            : resumed.files());
        }
        makeOutputFolders(folder);
        if (!task.dir().isEmpty() && FilePaths.isInside(task.dir())) {
            job.rights.run(() -> Files.createDirectories(folder().resolve(task.dir())));
        }
        if (job.shares && !FolderChoice.causeOfStaying(task).isEmpty()) {
            linkUndeclared(".");
        }
        if (!task.outputs().isEmpty()) {
            Named named = job.shares ? staging.named() : record.names(folder());
            // Those of a spawned task were not listed at submission.
            for (String name : named.files()) {
                if (name.startsWith("/")) {
                    record.read(name, record.list(name));
                }
            }
            record.begin(folder(), named, resumed);
        }
    }

    @Override
    public ImageFile imageFile() throws RunException {
        FileEntry file = cachedImage;
        return file == null
                ? super.imageFile()
                : new ImageFile(FileRequest.Content.of(file), () -> cache.store.open(job.owner.user(), file.digest()));
    }

    record HandedPrivateFolder(
            RunRecord.HandedRecord record, String folder, Map<String, String> staged, String lacked) {}

    @Override
    public void handOver(Notes notes) {
        notes.put(new HandedPrivateFolder(record.handOver(), folder().toString(), staged, lacked));
    }

    PrivateRunFolder takeOver(HandedPrivateFolder handed) throws IOException {
        if (!folder().toString().equals(handed.folder())) {
            throw new IOException("a run is in " + handed.folder() + ", and this build looks for it in " + folder());
        }
        record.takeOver(handed.record(), folder());
        staged.putAll(handed.staged());
        lacked = handed.lacked();
        return this;
    }

    private void create() throws IOException {
        if (task.migrate() == Migrate.SNAPSHOT) {
            job.rights.run(() -> Disk.deleteTree(folder()));
        }
        Files.createDirectory(
                folder(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Account account = run.account();
        if (account != null) {
            account.give(folder());
        }
    }

    private void restore(List<FileEntry> files) throws IOException, RunException, InterruptedException {
        fetch(files);
        try (Publication publication = new Publication(folder, false)) {
            for (FileEntry file : files) {
                cache.add(publication, job.owner.user(), file);
            }
            publication.commit();
        }
    }

    /** A repeatable task that reads what it does not declare still sees the rest of the job's folder. */
    private void linkUndeclared(String path) throws IOException {
        for (Path child : job.rights.call(() -> Disk.children(job.home.root().resolve(path)))) {
            String name = (path.equals(".") ? "" : path + "/") + child.getFileName();
            if (FilePaths.isOwn(name) || FilePaths.anyCovers(task.outputs(), name)) {
                continue;
            }
            if (!folder.exists(name)) {
                job.rights.run(
                        () -> Files.createSymbolicLink(folder().resolve(path).resolve(child.getFileName()), child));
            } else if (job.rights.call(() -> Files.isDirectory(child) && Files.isDirectory(folder().resolve(name)))) {
                linkUndeclared(name);
            }
        }
    }

    @Override
    List<FileEntry> gather() throws IOException, RunException, InterruptedException {
        DiskSpace.requireNotFull(cache.store, folder());
        List<FileEntry> report = new ArrayList<>();
        if (!task.outputs().isEmpty()) {
            OutputLinks.requireNoneOut(folder(), task, job.rights);
            Found found = findOutputs();
            requireAll(found);
            List<FileEntry> outputs = take(sendLarge(found.files()), true);
            OutputRecord made = found.missing().isEmpty()
                    ? record.verify().map(begun -> begun.withOutputs(outputs)).orElse(null)
                    : null;
            if (made != null) {
                made.expectation(task).ifPresent(report::add);
                outputs.add(takeRecord(OutputRecord.pathOf(task), made));
            } else {
                outputs.add(takeRecord(OutputRecord.originOf(task), record.origin(outputs)));
            }
            List<FileEntry> lasting = outputs.stream()
                    .filter(file -> !job.temporaries.covers(file.path()))
                    .toList();
            cache.upload(job.owner, FileRequest.FOR_JOB, lasting);
            for (FileEntry file : outputs) {
                boolean temporary = job.temporaries.covers(file.path());
                if (temporary && !file.isFolder()) {
                    cache.keep(job.owner, file);
                }
                report.add(temporary ? file : file.alsoAt(FileEntry.MANAGER));
            }
        }
        report.addAll(takeLeftovers(List.of()));
        return report;
    }

    /** Those that are sent come back with their checksums, which saves reading them first. */
    private List<FileEntry> sendLarge(List<FileEntry> outputs) throws IOException, RunException, InterruptedException {
        List<FileEntry> all = new ArrayList<>();
        for (FileEntry file : outputs) {
            all.add(
                    job.temporaries.covers(file.path()) || !isBesideCache()
                            ? file
                            : cache.uploadUnsummed(job.owner, folder, file)
                                    .map(sent -> file.withDigest(sent.digest()))
                                    .orElse(file));
        }
        return all;
    }

    private Found findOutputs() throws IOException {
        Map<String, FileEntry> files = new TreeMap<>();
        List<String> missing = new ArrayList<>();
        Set<String> nested = Set.copyOf(plan.nested());
        for (String output : task.outputs()) {
            List<FileEntry> some = folder.list(output);
            if (some.isEmpty()) {
                missing.add(output);
            }
            for (FileEntry file : some) {
                // An input that lies in an output folder is not thereby its work.
                boolean brought = !file.isFolder()
                        && staged.containsKey(file.path())
                        && !Reads.isUpdated(task, output)
                        && !job.kept.covers(file.path())
                        && !task.outputs().contains(file.path())
                        && folder.stamp(file.path()).equals(staged.get(file.path()));
                if (!brought && !(FilePaths.liesIn(nested, file.path()) && handedOver(file.path()))) {
                    files.put(file.path(), file);
                }
            }
        }
        return new Found(List.copyOf(files.values()), missing);
    }

    private boolean handedOver(String path) throws IOException {
        return job.rights.call(() -> new ReceivedOutputs(new Folder(folder(), Rights.OWN)).isUntouched(path));
    }

    /** Of a failed attempt: its undeclared files, its partial outputs to look at, and those that the next is to find. */
    private List<FileEntry> takeRemains() throws IOException, RunException, InterruptedException {
        List<FileEntry> written = new ArrayList<>();
        walk("", true, written::add);
        written.removeIf(file -> !FilePaths.anyCovers(task.outputs(), file.path()));
        List<FileEntry> kept = take(
                written.stream().filter(file -> job.kept.covers(file.path())).toList(), true);
        cache.upload(job.owner, FileRequest.FOR_JOB, kept);
        written.removeIf(file -> file.isFolder() || job.kept.covers(file.path()));
        partial = written.stream().map(file -> file.path() + PARTIAL).toList();
        List<FileEntry> files = new ArrayList<>(takeLeftovers(written));
        kept.forEach(file -> files.add(file.alsoAt(FileEntry.MANAGER)));
        return files;
    }

    @Override
    public String settle(Ending.Kind kind) {
        if (kind == Ending.Kind.DONE) {
            return joined(lacked, record.remark());
        }
        return partial.isEmpty()
                ? ""
                : aboutPartial(
                        "is " + FilePaths.some(partial) + ", which `dandori fetch " + job.owner.job() + "` gets");
    }

    @Override
    RunException missing(String message) throws IOException, InterruptedException {
        try {
            List<FileEntry> files = takeRemains();
            return new RunException(Ending.Kind.FAILED, left.isEmpty() ? message : message + "; " + remark(), files);
        } catch (RunException | RefusedException noRoom) {
            return super.missing(message);
        }
    }

    @Override
    public void finish(Ending failure) throws RunException, InterruptedException {
        try {
            DiskSpace.requireNotFull(cache.store, folder());
            List<FileEntry> files = takeRemains();
            if (!files.isEmpty()) {
                throw new RunException(failure.kind(), failure.message(), files);
            }
        } catch (IOException | RefusedException unreadable) {
            // The failure itself is what the user must hear of.
        }
    }

    @Override
    public String remark() {
        return left.isEmpty()
                ? ""
                : "it left undeclared " + FilePaths.some(left) + ", which `dandori fetch " + job.owner.job() + "` gets"
                        + (left.size() > MOST_LEFT_FILES ? " (the " + MOST_LEFT_FILES + " smallest)" : "");
    }

    /** Everything that the task has written so far, for resuming it elsewhere. The contents are then in the cache. */
    List<FileEntry> unfinished() throws IOException, RunException {
        List<FileEntry> files = new ArrayList<>();
        walk("", true, files::add);
        return take(files, false);
    }

    /** @param unfinished outputs, which get other names so that nobody takes them for results */
    private List<FileEntry> takeLeftovers(List<FileEntry> unfinished)
            throws IOException, RunException, InterruptedException {
        List<FileEntry> found = new ArrayList<>();
        walk("", false, found::add);
        left = found.stream().map(FileEntry::path).toList();
        found.addAll(unfinished);
        if (found.isEmpty()) {
            return List.of();
        }
        found.sort(Comparator.comparingLong(FileEntry::size));
        List<FileEntry> files = take(found.subList(0, Math.min(MOST_LEFT_FILES, found.size())), true);
        long bytes = 0;
        int sent = 0;
        while (sent < files.size() && (bytes += files.get(sent).size()) <= MOST_LEFT_BYTES) {
            sent++;
        }
        try {
            cache.upload(job.owner, FileRequest.FOR_FETCH, files.subList(0, sent));
        } catch (RefusedException noRoom) {
            sent = 0;
        }
        new Unfetched(cache.host).note(job.owner.user(), files.subList(sent, files.size()));
        for (int i = 0; i < files.size(); i++) {
            String path = files.get(i).path();
            FileEntry file = files.get(i)
                    .withPath(FilePaths.LEFT + path + (FilePaths.anyCovers(task.outputs(), path) ? PARTIAL : ""));
            files.set(i, i < sent ? file.alsoAt(FileEntry.MANAGER) : file);
        }
        return files;
    }

    /**
     * Finds the plain files that the task wrote, following no link.
     *
     * @param all its outputs too, and folders
     */
    private void walk(String path, boolean all, Consumer<FileEntry> written) throws IOException {
        for (Path child : job.rights.call(() ->
                Files.isReadable(folder().resolve(path)) ? Disk.children(folder().resolve(path)) : List.<Path>of())) {
            String name = (path.isEmpty() ? "" : path + "/") + FileNames.of(child);
            if (FilePaths.isOwn(name)
                    || (!all && (FilePaths.anyCovers(task.outputs(), name) || name.endsWith("__pycache__")))) {
                continue;
            }
            boolean asStaged = staged.containsKey(name) && folder.stamp(name).equals(staged.get(name));
            if (job.rights.call(() -> Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS))) {
                if (all) {
                    written.accept(new FileEntry(name, "", 0, 0755 | FileEntry.FOLDER, List.of()));
                }
                walk(name, all, written);
            } else if (!asStaged
                    && job.rights.call(
                            () -> Files.isRegularFile(child, LinkOption.NOFOLLOW_LINKS) && Files.isReadable(child))
                    && (all
                            || !job.rights.call(
                                    () -> new ReceivedOutputs(new Folder(folder(), Rights.OWN)).isUntouched(name)))) {
                folder.list(name).forEach(written);
            }
        }
    }

    /**
     * Puts files into the cache, held.
     *
     * @param ended nothing will write them again
     */
    private List<FileEntry> take(List<FileEntry> files, boolean ended) throws IOException, RunException {
        List<FileEntry> taken = new ArrayList<>();
        for (FileEntry file : files) {
            taken.add((file.isFolder() ? file : file.withDigest(take(file, ended))).withHolders(List.of(cache.name())));
        }
        return taken;
    }

    private String take(FileEntry file, boolean ended) throws IOException, RunException {
        Path path = folder().resolve(file.path());
        if (ended && isBesideCache() && Files.getAttribute(path, "unix:nlink").equals(1)) {
            Path real = Files.isSymbolicLink(path) ? path.toRealPath() : path;
            return file.lacksDigest()
                    ? cache.store.intake().link(pin, real, file.size())
                    : cache.store.intake().link(pin, real, FileRequest.Content.of(file));
        }
        DiskSpace.require(cache.store, file.size(), "the output " + Printable.quote(file.path()));
        try (InputStream in = Channels.newInputStream(folder.open(file.path()))) {
            return cache.store.intake().add(pin, in, file.size(), false);
        }
    }

    private FileEntry takeRecord(String path, OutputRecord made) throws IOException {
        byte[] record = Json.bytes(made);
        String digest = cache.store.intake().add(pin, new ByteArrayInputStream(record), record.length, false);
        return new FileEntry(path, digest, record.length, 0644, List.of());
    }

    @Override
    public void close() {
        cache.loans.takeBack(folder(), path -> folder.stamp(path).equals(staged.get(path)));
        if (staged.size() > MANY_FILES && task.migrate() != Migrate.SNAPSHOT) {
            cache.calls.inBackground(() -> cache.remove(folder(), job.rights));
        } else {
            cache.remove(folder(), job.rights);
        }
        super.close();
    }
}
