package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.files.ContentStore;
import org.dandori.internal.files.Disk;
import org.dandori.internal.files.FilePaths;
import org.dandori.internal.files.Folder;
import org.dandori.internal.files.Made;
import org.dandori.internal.protocol.Ending;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.RefusedException;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Where a run with files takes place: what a shared folder and a private one have in common. */
abstract class Place implements Workspace {
    final Depot depot;
    final JobHere job;
    final Assignment run;
    final Task task;
    final ContentStore.Hold hold;
    /** What the manager knows of the inputs, by path. */
    final NavigableMap<String, FileEntry> known = new TreeMap<>();

    private String expected = "";
    private @Nullable Made recipe;

    Place(Depot depot, JobHere job, Assignment run) {
        this.depot = depot;
        this.job = job;
        this.run = run;
        task = run.start().task();
        hold = depot.store.hold(job.owner.user());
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

    /** Notes what the outputs are about to be made from. */
    final void begin(Collection<FileEntry> inputs) {
        recipe = Made.from(task, job.origin, inputs);
    }

    final byte[] record(List<FileEntry> outputs) {
        return Objects.requireNonNull(recipe).bytesWith(outputs);
    }

    @Override
    public final boolean reused() {
        return !expected.isEmpty()
                && recipe != null
                && run.start().saved() == null
                && recipe.fingerprint().equals(expected);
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
                Path parent = folder.root().resolve(output).resolveSibling("");
                if (!Files.isDirectory(parent)) {
                    Files.createDirectories(parent);
                }
            }
        });
    }

    /** The outputs as they lie in a folder, without checksums, and the declared names that have nothing. */
    record Found(List<FileEntry> files, List<String> missing) {}

    final Found findOutputs(Folder folder) throws IOException, RunException, InterruptedException {
        Map<String, FileEntry> files = new TreeMap<>();
        List<String> missing = new ArrayList<>();
        for (String output : task.outputs()) {
            List<FileEntry> some = folder.list(output);
            some.forEach(file -> files.put(file.path(), file));
            if (some.isEmpty()) {
                missing.add(output);
            }
        }
        // Another rank may have made it, which the manager checks in the end.
        if (!missing.isEmpty() && task.ranks() == 1) {
            throw missing("it exited with 0 but did not make the declared output " + FilePaths.some(missing));
        }
        return new Found(List.copyOf(files.values()), missing);
    }

    RunException missing(String message) throws IOException, InterruptedException {
        return new RunException(Ending.Kind.FAILED, message);
    }

    /** Has the manager look again at inputs, and takes its word for them. */
    final void resolve(List<String> inputs) throws IOException, RunException, InterruptedException {
        if (!inputs.isEmpty()) {
            List<FileEntry> found = depot.fetcher.resolve(job.owner.job(), inputs, false);
            found.forEach(file -> known.put(file.path(), file));
        }
    }

    final void fetch(List<FileEntry> files) throws IOException, RunException, InterruptedException {
        List<FileEntry> unread = files.stream().filter(FileEntry::lacksDigest).toList();
        if (!unread.isEmpty()) {
            throw Fetcher.lost(unread, "");
        }
        hold.addAll(files);
        depot.fetcher.fetch(job.owner, files);
    }

    @Override
    public void close() {
        hold.close();
    }
}
