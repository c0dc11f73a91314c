package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Publication;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.DeliveryTurns;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.folder.outputs.RecordedOutputs;
import org.dandori.internal.folder.outputs.Replacement;
import org.dandori.internal.json.Json;
import org.dandori.internal.names.Named;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.jspecify.annotations.Nullable;

/** A run in the job's own folder. Nothing is copied, except inputs that were made on a node without the folder. */
final class SharedRunFolder extends RunFolder {
    private final InPlaceOutputs outputs;
    private boolean settled;

    /** What it saw that it should not have, or did not see. */
    private String aboutStale = "";

    /** No other rank is still running, and may still add tasks. */
    private boolean last;

    SharedRunFolder(NodeCache cache, NodeJob job, Assignment run, @Nullable SavedFiles resumed, OpenOutputs open) {
        super(cache, job, run, resumed, job.home);
        outputs = new InPlaceOutputs(job, run, open);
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
        List<FileEntry> vanished = vanished();
        requireInputs();
        List<String> stale = staleOutputs(job, run);
        aboutStale = joined(
                stale.isEmpty()
                        ? ""
                        : "it could see " + FilePaths.some(stale)
                                + " from an earlier run, which this job did not make again",
                aboutDeleted());
        Named named = Named.NOTHING;
        if (!task.outputs().isEmpty()) {
            named = record.names(folder());
            readInputs(named, isAway.or(Set.copyOf(vanished)::contains));
            decide(named);
        }
        if (reused()) {
            return;
        }
        if (!vanished.isEmpty()) {
            throw Fetcher.lost(vanished, "");
        }
        bringHome(away);
        if (!away.isEmpty()
                || !plan.shared().isEmpty()
                || task.outputs().stream().anyMatch(this::isRead)) {
            job.rights.run(() -> DeliveryTurns.startTask(folder()));
        }
        if (!task.outputs().isEmpty()) {
            if (!away.isEmpty()) {
                // A script that has only now arrived may name more.
                named = record.names(folder());
                readInputs(named, isAway);
                away.stream().filter(file -> Reads.counts(task, file)).forEach(record::watchArrived);
            }
            record.begin(folder(), named, resumed);
            outputs.begin(resumed != null);
            makeOutputFolders(job.home);
        }
    }

    private boolean isRead(String output) {
        return task.inputs().stream().anyMatch(input -> Reads.overlap(input, output));
    }

    record HandedSharedFolder(RunRecord.HandedRecord record, InPlaceOutputs.HandedOutputs outputs, String aboutStale) {}

    @Override
    public void handOver(Notes notes) {
        notes.put(new HandedSharedFolder(record.handOver(), outputs.handOver(), aboutStale));
    }

    SharedRunFolder takeOver(HandedSharedFolder handed) {
        record.takeOver(handed.record(), folder());
        outputs.takeOver(handed.outputs());
        aboutStale = handed.aboutStale();
        return this;
    }

    private void requireInputs() throws IOException, RunException {
        for (String input : Reads.required(task)) {
            boolean coming = FilePaths.select(known, input).stream()
                    .anyMatch(file -> !file.isHome() || job.temporaries.covers(file.path()));
            if (!coming
                    && !job.home.exists(input)
                    && (!Globs.isGlob(input) || current(job.home.list(input)).isEmpty())) {
                // What lies outside the folder may be on another node.
                throw missingInput(input.startsWith("/") ? Ending.Kind.UNFIT : Ending.Kind.FAILED, input);
            }
        }
    }

    /** @param elsewhere the inputs that go by the manager's word, as they are not in the folder */
    private void readInputs(Named named, Predicate<FileEntry> elsewhere) throws IOException {
        for (String name : Reads.of(task, named.files())) {
            knownOf(name).stream().filter(elsewhere).forEach(record::add);
            record.read(name, current(record.list(name)));
        }
    }

    private void bringHome(List<FileEntry> away) throws IOException, RunException, InterruptedException {
        if (away.isEmpty() && plan.arriving().isEmpty()) {
            return;
        }
        List<String> reads = Reads.of(task);
        boolean readsAll = !FolderChoice.causeOfStaying(task).isEmpty();
        Map<String, RecordedOutputs> records = new HashMap<>();
        for (FilePlan.Arriving folder : plan.arriving()) {
            List<FileEntry> coming = FilePaths.select(known, folder.output()).stream()
                    .filter(file -> !file.isHome() && !job.temporaries.covers(file.path()))
                    .toList();
            job.rights.run(() -> {
                Replacement replacement = new Replacement(
                        folder(),
                        folder.output(),
                        records.computeIfAbsent(folder.recordKey(), key -> new RecordedOutputs(folder(), key)));
                if (!isPlainFile(folder.output())) {
                    Set<String> arrived = Set.copyOf(folder.arrived());
                    replacement.remove(path -> (readsAll || FilePaths.anyCovers(reads, path))
                            && !arrived.contains(path)
                            && (!known.containsKey(path)
                                    || known.get(path).isFolder() != Files.isDirectory(folder().resolve(path))));
                }
                replacement.keepUnrecorded(coming);
            });
        }
        for (FileEntry file : away) {
            if (job.temporaries.covers(file.path())) {
                job.rights.run(() -> Replacement.removeOlder(new Folder(folder(), Rights.OWN), file));
            }
        }
        Map<String, String> stamps = new HashMap<>();
        away.forEach(file -> stamps.put(file.path(), job.home.stamp(file.path())));
        List<FileEntry> missing =
                away.stream().filter(file -> !job.home.has(file)).toList();
        fetch(missing);
        try (Publication publication = new Publication(job.home, true)) {
            for (FileEntry file : missing) {
                cache.add(publication, job.owner.user(), file);
            }
            publication.commit(path -> job.home.stamp(path).equals(stamps.get(path)));
        }
        cache.calls.run(manager -> manager.call(new FileRequest.Placed(job.owner.job(), away)));
    }

    @Override
    List<FileEntry> gather() throws IOException, RunException, InterruptedException {
        if (task.outputs().isEmpty()) {
            return List.of();
        }
        // Its processes on other nodes may have written them.
        job.rights.run(() -> NetworkCache.refresh(folder(), task.outputs().stream()));
        Found found = outputs.find();
        requireAll(found);
        List<FileEntry> files = new ArrayList<>();
        for (FileEntry file : found.files()) {
            files.add(
                    file.isForeign()
                            ? file.withHolders(List.of(FileEntry.HOME))
                            : job.home.summed(file).withHolders(List.of(FileEntry.HOME, cache.name())));
        }
        List<FileEntry> report = new ArrayList<>(files);
        report.removeIf(file -> !FilePaths.isSafe(file.path()));
        last = outputs.accept();
        OutputRecord made = last && found.missing().isEmpty() ? record.verify().orElse(null) : null;
        if (made != null) {
            OutputRecord whole = record.withSideEffects(made).withOutputs(files);
            if (write(OutputRecord.pathOf(task), whole)) {
                whole.expectation(task).ifPresent(report::add);
            }
        } else if (last) {
            write(OutputRecord.originOf(task), record.origin(files));
        }
        return report;
    }

    private boolean write(String path, OutputRecord made) {
        try {
            job.rights.run(() -> Disk.replace(folder().resolve(path), Json.bytes(made)));
            return true;
        } catch (IOException readOnly) {
            if (Thread.interrupted()) {
                // A cancel that comes this late leaves the task done, so its record is still wanted.
                boolean written = write(path, made);
                Thread.currentThread().interrupt();
                return written;
            }
            // Without a record it runs again next time, which is never wrong.
            return false;
        }
    }

    @Override
    public String settle(Ending.Kind kind) throws IOException {
        settled = true;
        if (task.outputs().isEmpty()) {
            return aboutStale;
        }
        outputs.settle(kind);
        return joined(aboutStale, outputs.remark(), kind == Ending.Kind.DONE ? record.remark() : "");
    }

    @Override
    public void close() {
        try {
            // A run that was stopped while it was made ready is never settled.
            if (!settled) {
                settle(Ending.Kind.STOPPED);
            }
        } catch (IOException e) {
            cache.host.note("could not put back the outputs of job " + job.owner.job() + ": " + Disk.explain(e));
        }
        if (last || task.ranks() == 1) {
            record.close();
        }
        super.close();
    }
}
