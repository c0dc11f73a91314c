package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Publication;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;

/** Brings what a job's tasks made on other nodes into its folder. A command and the user scheduler may both be at it. */
public final class OutputDelivery {
    private static final int TRIES = 3;
    private static final Duration TURN = Duration.ofMillis(20);

    private final Client client;
    private final String job;

    public OutputDelivery(Client client, String job) {
        this.client = client;
        this.job = job;
    }

    /**
     * What came of it.
     *
     * @param files those written, by path
     * @param problems a sentence each
     * @param replaced where the files went that lay in their way and that Dandori had not made
     */
    public record Report(List<String> files, List<String> problems, List<String> replaced) {
        static Report empty() {
            return new Report(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        }
    }

    /** Every page of a listing as one. */
    public FileRequest.Listing list(String task, FileRequest.Kind kind) throws IOException {
        List<FileRequest.Left> tasks = new ArrayList<>();
        FileRequest.Listing page;
        int from = 0;
        do {
            page = client.call(new FileRequest.ListFiles(job, task, kind, from));
            tasks.addAll(page.tasks());
            from = page.next();
        } while (from > 0);
        return new FileRequest.Listing(
                page.folder(), page.mark(), page.host(), tasks, 0, page.settled(), page.remarks(), page.umask());
    }

    /** Delivers what waits for those of the jobs whose folders this process sees, and returns the problems. */
    public static List<String> deliverAll(Client client, Home home, List<FileRequest.Undelivered> jobs)
            throws IOException {
        List<String> problems = new ArrayList<>();
        for (FileRequest.Undelivered each : jobs) {
            if (FolderMark.isAt(Path.of(each.folder()), each.mark(), each.host().equals(Home.hostName()))) {
                new OutputDelivery(client, each.job())
                        .deliver(home, "")
                        .problems()
                        .forEach(problem -> problems.add("job " + each.job() + ": " + problem));
            }
        }
        return problems;
    }

    /** Whether this process sees the job's own folder. */
    public static boolean isHere(FileRequest.Listing listing) {
        return FolderMark.isAt(
                Path.of(listing.folder()), listing.mark(), listing.host().equals(Home.hostName()));
    }

    /** Delivers the outputs that are waiting, unless the job's folder is out of sight. */
    public Report deliver(Home home, String task) throws IOException {
        Report report = Report.empty();
        FileRequest.Listing first =
                client.call(new FileRequest.ListFiles(job, task, FileRequest.Kind.WAITING, 0, true));
        if (first.tasks().isEmpty()) {
            return report;
        }
        if (!isHere(first)) {
            report.problems()
                    .add("the outputs wait at the manager, as " + Printable.line(first.host() + ":" + first.folder())
                            + " cannot be seen from here; `dandori fetch " + job
                            + "` gets them there, or here with --into");
            return report;
        }
        Folder folder = new Folder(Path.of(first.folder()), Rights.OWN)
                .withUmask(Objects.requireNonNullElse(first.umask(), ProcessSettings.NO_UMASK));
        ProcessLock turn = awaitTurn(home);
        try (turn) {
            int from = 0;
            while (true) {
                Page page = new Page(folder, new FileRequest.ListFiles(job, task, FileRequest.Kind.WAITING, from));
                List<FileEntry> arrived = write(page.open(report), page, report);
                client.call(new FileRequest.Delivered(job, arrived, List.copyOf(report.replaced())));
                report.replaced().clear();
                if (!page.overtaken && page.next == 0) {
                    break;
                }
                from = page.overtaken ? from : page.next;
            }
        }
        return report;
    }

    /** Has the last word on whether files that have been downloaded get their names. */
    private interface Gate {
        /** Says whether it took the step. */
        boolean pass(List<FileRequest.Left> tasks, Rights.Step commit) throws IOException;
    }

    /**
     * Tasks' files, for which way has been made.
     *
     * @param stamps of what lay at their paths then. Whoever writes one afterwards is the later
     */
    private record Cleared(
            Folder folder,
            List<FileRequest.Left> tasks,
            Map<String, String> stamps,
            IdentityHashMap<FileRequest.Left, String> obstacles,
            IdentityHashMap<FileRequest.Whole, Replacement> replacements) {}

    /** One listing of what waits, kept from being acted on once it is out of date. */
    private final class Page implements Gate {
        private final Folder folder;
        private final FileRequest.ListFiles request;
        private Set<String> waiting = Set.of();
        private long startsSeen;
        private int next;
        private boolean overtaken;

        Page(Folder folder, FileRequest.ListFiles request) {
            this.folder = folder;
            this.request = request;
        }

        Cleared open(Report report) throws IOException {
            return DeliveryTurns.take(folder.root(), starts -> {
                FileRequest.Listing listing = ask(starts);
                next = listing.next();
                return clear(folder, listing.tasks(), report);
            });
        }

        @Override
        public boolean pass(List<FileRequest.Left> tasks, Rights.Step commit) throws IOException {
            return DeliveryTurns.take(folder.root(), starts -> {
                if (starts != startsSeen) {
                    ask(starts);
                }
                if (!waiting.containsAll(contentsOf(tasks))) {
                    overtaken = true;
                    return false;
                }
                commit.run();
                return true;
            });
        }

        private FileRequest.Listing ask(long starts) throws IOException {
            FileRequest.Listing listing = client.call(request);
            waiting = contentsOf(listing.tasks());
            startsSeen = starts;
            return listing;
        }

        private static Set<String> contentsOf(List<FileRequest.Left> tasks) {
            return tasks.stream()
                    .flatMap(task ->
                            task.files().stream().map(file -> task.task() + "\0" + file.path() + "\0" + file.digest()))
                    .collect(Collectors.toSet());
        }
    }

    private ProcessLock awaitTurn(Home home) throws IOException {
        Path lock = home.local("fetching").resolve(Math.floorMod(job.hashCode(), 64) + ".lock");
        while (true) {
            Optional<ProcessLock> acquired = ProcessLock.tryAcquire(lock);
            if (acquired.isPresent()) {
                return acquired.get();
            }
            Threads.sleep(TURN, "stopped while waiting to fetch");
        }
    }

    /**
     * Writes files into a folder, each task's together or not at all.
     *
     * @param tasks with the paths that the files are to have
     */
    public Report copy(Path into, List<FileRequest.Left> tasks) throws IOException {
        Report report = Report.empty();
        Gate open = (some, commit) -> {
            commit.run();
            return true;
        };
        write(clear(new Folder(into, Rights.OWN), tasks, report), open, report);
        return report;
    }

    private static Cleared clear(Folder folder, List<FileRequest.Left> tasks, Report report) {
        // A node may have made earlier versions in place.
        NetworkCache.refreshWithRecords(
                folder.root(),
                tasks.stream().flatMap(task -> task.files().stream()).map(FileEntry::path));
        Map<String, String> stamps = new HashMap<>();
        IdentityHashMap<FileRequest.Left, String> obstacles = new IdentityHashMap<>();
        IdentityHashMap<FileRequest.Whole, Replacement> replacements = new IdentityHashMap<>();
        for (FileRequest.Left task : tasks) {
            try {
                makeWay(folder, task, replacements, report.replaced());
            } catch (IOException e) {
                obstacles.put(task, Disk.explain(e));
            }
            task.files().forEach(file -> stamps.put(file.path(), folder.stamp(file.path())));
        }
        return new Cleared(folder, tasks, stamps, obstacles, replacements);
    }

    /** Returns what is now in the folder. */
    private List<FileEntry> write(Cleared cleared, Gate gate, Report report) throws IOException {
        List<FileEntry> arrived = new ArrayList<>();
        for (List<FileRequest.Left> group : DeliveryGroups.of(cleared.tasks(), cleared.obstacles()::containsKey)) {
            // After a fault they go one by one, so that it keeps back only the task that it is about.
            if (group.size() > 1 && bring(group, cleared, gate, report, arrived).isEmpty()) {
                continue;
            }
            for (FileRequest.Left task : group) {
                String problem = cleared.obstacles().containsKey(task)
                        ? cleared.obstacles().get(task)
                        : bring(List.of(task), cleared, gate, report, arrived);
                if (!problem.isEmpty()) {
                    report.problems()
                            .add("the files of task " + Printable.quote(task.task()) + " could not be fetched: "
                                    + Printable.line(problem));
                }
            }
        }
        return arrived;
    }

    /** Returns what went wrong, if anything did. */
    private String bring(
            List<FileRequest.Left> tasks, Cleared cleared, Gate gate, Report report, List<FileEntry> arrived)
            throws IOException {
        Folder folder = cleared.folder();
        List<FileEntry> files =
                tasks.stream().flatMap(task -> task.files().stream()).toList();
        List<FileEntry> missing = files.stream()
                .filter(file -> !FilePaths.isSafe(file.path()) || !folder.has(file))
                .toList();
        return download(
                folder,
                missing,
                publication -> gate.pass(tasks, () -> {
                    for (FileRequest.Left task : tasks) {
                        for (FileRequest.Whole whole : task.replacing()) {
                            Objects.requireNonNull(cleared.replacements().get(whole))
                                    .takeOver(whole);
                        }
                    }
                    publication.commit(
                            path -> folder.stamp(path).equals(cleared.stamps().get(path)));
                    arrived.addAll(files);
                    missing.stream()
                            .filter(file -> !file.isFolder() && !FilePaths.isOwn(file.path()))
                            .forEach(file -> report.files().add(file.path()));
                }));
    }

    private static void makeWay(
            Folder folder,
            FileRequest.Left task,
            IdentityHashMap<FileRequest.Whole, Replacement> replacements,
            List<String> replaced)
            throws IOException {
        Set<FileEntry> coming = Set.copyOf(task.files());
        Map<String, RecordedOutputs> records = new HashMap<>();
        for (FileRequest.Whole whole : task.replacing()) {
            if (!FilePaths.isSafe(whole.output())
                    || whole.files().stream().anyMatch(file -> !FilePaths.isSafe(file.path()))) {
                throw new IOException(Printable.quote(whole.output()) + " does not lie in the job's folder");
            }
            Replacement replacement = new Replacement(
                    folder.root(),
                    whole.output(),
                    records.computeIfAbsent(whole.recordKey(), key -> new RecordedOutputs(folder.root(), key)));
            replacement.makeWay(whole);
            if (!whole.updated()) {
                replaced.addAll(replacement.keepUnrecorded(
                        whole.files().stream().filter(coming::contains).toList()));
            }
            // A temporary file stays on its node, so an older one here would outlast the job.
            for (FileEntry file : whole.files()) {
                if (!file.isHome() && !coming.contains(file)) {
                    Replacement.removeOlder(folder, file);
                }
            }
            replacements.put(whole, replacement);
        }
    }

    private interface Commit {
        void run(Publication downloaded) throws IOException;
    }

    /** Returns what went wrong, if anything did that leaves the connection usable. */
    private String download(Folder folder, List<FileEntry> files, Commit commit) throws IOException {
        if (files.isEmpty()) {
            try (Publication nothing = new Publication(folder, true)) {
                commit.run(nothing);
                return "";
            } catch (IOException e) {
                return Disk.explain(e);
            }
        }
        for (int tries = 1; ; tries++) {
            InputStream in;
            try {
                client.call(new FileRequest.GetContents(
                        job, files.stream().filter(file -> !file.isFolder()).toList()));
                in = client.bytes();
            } catch (RefusedException e) {
                return e.refusal().message();
            }
            try (Publication publication = new Publication(folder, true)) {
                for (FileEntry file : files) {
                    publication.add(
                            file, out -> Digests.copy(in, Channels.newOutputStream(out), FileRequest.Content.of(file)));
                }
                in.transferTo(OutputStream.nullOutputStream());
                publication.finish();
                commit.run(publication);
                return "";
            } catch (RefusedException e) {
                return e.refusal().message();
            } catch (IOException e) {
                // Throws in turn if the fault was the connection's.
                in.transferTo(OutputStream.nullOutputStream());
                if (!(e instanceof Digests.MismatchException) || tries == TRIES) {
                    return Disk.explain(e);
                }
            }
        }
    }
}
