package org.dandori.internal.folder.submission;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.NetworkFolders;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.wire.Client;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The submitter's part: what of a table must run, what it reads, and getting that to where the nodes can reach it. */
public final class JobFiles {
    private static final long WORTH_SAYING_BYTES = 16 << 20;

    private final JobSpec spec;
    private final Folder folder;
    private final Declarations declared;
    private final Map<String, Origin.Program> programs;
    private final FolderReading reading;
    private final NavigableMap<String, FileEntry> files;
    private final long began = System.nanoTime();
    private final Purpose purpose;
    private final ProjectBounds project;
    private final String leftovers;

    /**
     * What the folder is read for.
     *
     * @param only globs of ids: just these tasks and what they depend on. Empty for all
     * @param force run the chosen tasks even if they are up to date
     * @param within the job whose task is submitting; else empty
     * @param doubt why no task can be called up to date before its turn comes; empty if there is no such cause
     * @param marksUsersOwn see {@link Origin.Reading}
     * @param done for a retry: the tasks that stay done, by id. Else null
     */
    public record Purpose(
            List<String> only,
            boolean force,
            String within,
            String doubt,
            boolean marksUsersOwn,
            @Nullable Set<String> done) {}

    /**
     * Reads the job's folder; the manager is not asked.
     *
     * @throws InputException if an input is missing or cannot be read
     */
    public JobFiles(JobSpec asked, List<Task> table, Purpose purpose) {
        this.purpose = purpose;
        List<String> only = purpose.only();
        Path root = Path.of(asked.folder());
        folder = new Folder(root, Rights.OWN).cached();
        Map<String, DataFile> facts = new LinkedHashMap<>();
        asked.files().forEach((path, file) -> facts.put(FilePaths.normalize(asked.folder(), path), file));
        Predicate<Task> named = task -> only.isEmpty() || only.stream().anyMatch(glob -> isNamed(task, glob));
        try {
            NetworkFolders.Mount mount = NetworkFolders.mountOf(root);
            if (mount.isRemote()) {
                NetworkCache.refreshWithRecords(root, Stream.empty());
            }
            Declarations whole = new Declarations(root, asked.env(), table);
            declared = only.isEmpty()
                    ? whole
                    : new Declarations(root, asked.env(), chosen(table, whole.tasks(), only, named));
            if (mount.isRemote()) {
                NetworkCache.refresh(
                        root,
                        IntStream.range(0, declared.tasks().size()).boxed().flatMap(this::pathsOf));
            }
            leftovers = whole.leftovers();
            programs = declared.programs(folder);
            Set<String> done = Objects.requireNonNullElse(purpose.done(), Set.of());
            Map<String, DataFile> stated = Map.copyOf(facts);
            if (declared.tasks().size() < table.size()) {
                // The readers that were left out would have to make them again.
                facts.replaceAll((path, file) -> new DataFile(file.size(), file.on(), false, file.keep()));
            }
            spec = new JobSpec(
                            asked.name(),
                            asked.folder(),
                            "",
                            asked.env(),
                            asked.policy(),
                            asked.scheduler(),
                            asked.maxRunning(),
                            asked.after(),
                            asked.waitForNodes(),
                            facts,
                            asked.host())
                    .withFailureRules(asked.failureRules());
            reading = new FolderReading(
                    spec,
                    stated,
                    folder,
                    declared,
                    declared.tasks(),
                    task -> purpose.force() && named.test(task) && !done.contains(task.id())
                            ? Reuse.Verdict.run("it is forced")
                            : null,
                    purpose.doubt().isEmpty() ? mount.doubt() : purpose.doubt(),
                    done,
                    purpose.within().isEmpty(),
                    purpose.marksUsersOwn(),
                    whole.projectBounds(List.of()));
            project = whole.projectBounds(reading.files().keySet());
        } catch (IOException e) {
            throw unreadable(e);
        } catch (UncheckedIOException e) {
            throw unreadable(Objects.requireNonNull(e.getCause()));
        }
        files = reading.files();
        if (purpose.done() == null && !reading.missing().isEmpty()) {
            throw new InputException(reading.missing());
        }
    }

    private Stream<String> pathsOf(int place) {
        Task task = declared.tasks().get(place);
        return Stream.concat(Reads.of(task, declared.named(place).files()).stream(), task.outputs().stream());
    }

    /** As they are to be submitted. */
    public List<Task> tasks() {
        return reading.tasks();
    }

    public Reuse.Verdict verdict(int task) {
        return reading.verdict(task);
    }

    /** The runs that made the outputs of the reused tasks between these places, by id. */
    public Map<String, Making> makings(int from, int to) {
        Map<String, Making> makings = new HashMap<>();
        for (int i = from; i < to; i++) {
            OutputRecord record = verdict(i).made();
            if (verdict(i).fate() == Reuse.Fate.REUSE && record != null && record.made() != null) {
                makings.put(tasks().get(i).id(), record.made());
            }
        }
        return makings;
    }

    /** Why a task stays where the folder is shared, by id. */
    public Map<String, String> staying() {
        return declared.staying();
    }

    private static boolean isNamed(Task task, String glob) {
        return task.id().equals(glob) || Globs.matches(glob, task.id());
    }

    /** @param completed the same tasks, which also come after those whose outputs they name */
    private static List<Task> chosen(List<Task> table, List<Task> completed, List<String> only, Predicate<Task> named) {
        Map<String, Task> byId = new HashMap<>();
        completed.forEach(task -> byId.put(task.id(), task));
        for (String glob : only) {
            if (table.stream().noneMatch(task -> isNamed(task, glob))) {
                throw new InputException("--only " + Printable.quote(glob) + " matches no task; the first is "
                        + Printable.quote(table.get(0).id()));
            }
        }
        Set<String> wanted = new HashSet<>();
        Deque<Task> open = completed.stream().filter(named).collect(Collectors.toCollection(ArrayDeque::new));
        while (!open.isEmpty()) {
            Task task = open.remove();
            if (wanted.add(task.id())) {
                task.after().stream().map(byId::get).filter(Objects::nonNull).forEach(open::add);
            }
        }
        return table.stream().filter(task -> wanted.contains(task.id())).toList();
    }

    /**
     * What goes with the tasks.
     *
     * @param uploaded what {@link #keep} must name once the job exists
     */
    public record Prepared(JobSpec spec, List<FileEntry> files, List<String> reused, List<FileEntry> uploaded) {
        /** Keeps the manager from evicting the job's inputs. */
        public void keep(Client client, String job) throws IOException {
            for (List<FileEntry> batch : Uploads.batches(uploaded)) {
                client.call(new FileRequest.Lacking(
                        job,
                        FileRequest.FOR_JOB,
                        batch.stream().map(FileRequest.Content::of).toList()));
            }
        }
    }

    /**
     * Finds out who shares the folder and, if some node does not, sends the inputs to the manager.
     *
     * @param say hears what the user should know
     */
    public Prepared prepare(Client client, Home home, Consumer<String> say) throws IOException {
        String mark = FolderMark.local(folder.root());
        FileRequest.Sharing sharing = client.call(new FileRequest.Survey(spec.folder(), mark, false, 0, List.of()));
        Origin.Reading read = null;
        if (!staying().isEmpty()
                || declared.maySpawn()
                || !TaskPages.examples(tasks()).stream().allMatch(FolderChoice::hasNoFiles)) {
            double before = sharing.now() - (System.nanoTime() - began) / 1e9;
            read = new Origin.Reading(
                    before,
                    folder.root().toRealPath().toString(),
                    purpose.force(),
                    purpose.within(),
                    reading.unproven(),
                    purpose.marksUsersOwn());
            // This job may have to wait for them, and the scheduler that would bring them may be gone.
            OutputDelivery.deliverAll(client, home, sharing.undelivered()).forEach(say);
        }
        if (!sharing.alone()) {
            mark = FolderMark.written(folder.root());
            if (read != null) {
                long bytes = files.values().stream().mapToLong(FileEntry::size).sum()
                        + spec.files().values().stream()
                                .mapToLong(DataFile::size)
                                .sum();
                List<FileEntry> placed = files.values().stream()
                        .filter(file -> !file.isHome() && !file.holders().isEmpty())
                        .toList();
                sharing = client.call(new FileRequest.Survey(spec.folder(), mark, true, bytes, placed));
                sharing.placed().forEach(file -> files.put(file.path(), file));
            }
        }
        if (sharing.upload() && sharing.nodes().isEmpty() && !staying().isEmpty()) {
            Map.Entry<String, String> first = staying().entrySet().iterator().next();
            say.accept("No node that is up shares this folder, and task " + Printable.quote(first.getKey()) + " "
                    + first.getValue()
                    + ". List what tasks read and write under inputs and outputs, and they can run anywhere.");
        }
        if (!declared.doubt().isEmpty()) {
            say.accept(declared.doubt());
        }
        if (!leftovers.isEmpty()) {
            say.accept(leftovers);
        }
        List<FileEntry> uploaded = sharing.upload() ? upload(client, say) : List.of();
        List<String> reused = new ArrayList<>();
        for (int i = 0; i < tasks().size(); i++) {
            if (verdict(i).fate() == Reuse.Fate.REUSE) {
                reused.add(tasks().get(i).id());
            }
        }
        return new Prepared(
                spec.withOrigin(
                        mark,
                        new Origin(
                                sharing.nodes(),
                                programs,
                                read,
                                project.outside().isEmpty() ? null : project)),
                List.copyOf(files.values()),
                reused,
                uploaded);
    }

    /** Its faults are the user's to mend, and must not look like those of the connection. */
    private FileChannel open(FileEntry file) {
        try {
            return folder.open(file.path());
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Whether a refusal of this class's came of a file that went away or shrank while it was being read. */
    public static boolean isPassing(InputException refusal) {
        return refusal.getCause() instanceof NoSuchFileException || refusal.getCause() instanceof EOFException;
    }

    private static InputException unreadable(IOException e) {
        return new InputException("cannot read the job's files: " + Printable.line(Disk.explain(e)), e);
    }

    private List<FileEntry> upload(Client client, Consumer<String> say) throws IOException {
        List<FileEntry> needed = files.values().stream()
                .filter(file -> reading.isNeeded(file)
                        && !file.isFolder()
                        && file.holders().size() == 1)
                .toList();
        Consumer<Long> told = bytes -> {
            if (bytes >= WORTH_SAYING_BYTES) {
                say.accept("Sending " + Sizes.format(bytes) + " of inputs to the manager...");
            }
        };
        Uploads.sendUnsummed(client, folder, needed, told);
        List<FileEntry> sent;
        try {
            sent = folder.summed(needed);
        } catch (IOException e) {
            throw unreadable(e);
        }
        Uploads.send(client, "", "", sent, this::open, told);
        sent.forEach(file -> files.put(file.path(), file.alsoAt(FileEntry.MANAGER)));
        return sent;
    }
}
