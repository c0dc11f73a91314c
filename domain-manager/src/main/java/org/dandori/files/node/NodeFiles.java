package org.dandori.files.node;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.Parking;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.text.Printable;
import org.dandori.table.FolderUse;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Decides where each run takes place on this node, and does the node's part in moving files. */
public final class NodeFiles implements Extension {
    private final NodeCache cache;
    private final OrderRunner orders;
    private final StateParking parking;
    private final Map<String, NodeJob> jobs = new ConcurrentHashMap<>();
    private final OpenOutputs openOutputs;
    private final Map<Long, RunFolder> saving = new ConcurrentHashMap<>();
    private boolean connectedBefore;

    public NodeFiles(Host host) {
        cache = new NodeCache(host);
        orders = new OrderRunner(cache);
        openOutputs = new OpenOutputs(host);
        parking = new StateParking(cache, this::job, saving);
    }

    @Override
    public void connected() {
        if (connectedBefore) {
            cache.calls.hangUp();
        } else {
            cache.calls.inBackground(openOutputs::undoLastLife);
        }
        connectedBefore = true;
    }

    @Override
    public void receive(ToAgent message) {
        if (message instanceof ToAgent.AboutFiles about) {
            orders.take(about.order());
        } else if (message instanceof ToAgent.Registered registered) {
            cache.registered(registered.soleCopies());
        } else if (message instanceof ToAgent.JobContext context) {
            jobs.remove(context.job());
        } else if (message instanceof ToAgent.ForgetJob forget) {
            jobs.remove(forget.job());
            cache.release(forget.job());
        }
    }

    @Override
    public @Nullable Workspace prepare(Assignment run) throws RunException, InterruptedException {
        NodeJob job = job(run);
        Task task = run.start().task();
        job.requireFit(task);
        announceSharing(job);
        boolean filesOfItsOwn = !task.outputs().isEmpty()
                || !task.inputs().isEmpty()
                || !ImageName.fileOf(task, job.owner.folder()).isEmpty()
                || !run.start().inputs().isEmpty();
        if (!filesOfItsOwn
                && task.folder() != FolderUse.PRIVATE
                && (task.dir().startsWith("/")
                        || (job.shares && !task.repeatable() && run.start().saved() == null))) {
            return null;
        }
        if (!job.shares && job.owner.mark().isEmpty() && task.folder() == FolderUse.AUTO) {
            // Nobody has sent the files of a job without a mark, and nobody would fetch its outputs.
            throw new RunException(
                    Ending.Kind.UNFIT_ALIKE,
                    "the job's folder " + Printable.line(job.owner.folder()) + " does not exist");
        }
        RunFolder place = null;
        boolean ready = false;
        try {
            place = choose(job, run);
            place.catchUp();
            place.requireFinishedInputs();
            place.prepare();
            ready = true;
            return entered(place);
        } catch (IOException e) {
            throw blame(place, e);
        } catch (RefusedException e) {
            throw new RunException(Ending.Kind.INPUT_LOST, e.refusal().message());
        } finally {
            if (place != null && !ready) {
                place.close();
            }
        }
    }

    private RunFolder entered(RunFolder place) {
        if (place.task.migrate() == Migrate.CHECKPOINT || place.task.migrate() == Migrate.SNAPSHOT) {
            saving.put(place.run.start().run(), place);
        }
        return place;
    }

    @Override
    public @Nullable Workspace takeOver(Assignment run, Notes notes) throws IOException {
        var shared = notes.find(SharedRunFolder.HandedSharedFolder.class);
        if (shared.isPresent()) {
            return entered(new SharedRunFolder(cache, job(run), run, null, openOutputs).takeOver(shared.get()));
        }
        var own = notes.find(PrivateRunFolder.HandedPrivateFolder.class);
        return own.isEmpty() ? null : entered(new PrivateRunFolder(cache, job(run), run, null).takeOver(own.get()));
    }

    /** A node that was not there to be asked is about to change the folder, so other nodes must no longer trust their lists. */
    private void announceSharing(NodeJob job) throws RunException, InterruptedException {
        if (job.shares && job.origin.reading() != null && !job.origin.sharing().contains(cache.name())) {
            try {
                cache.calls.run(manager -> manager.call(new FileRequest.Placed(job.owner.job(), List.of())));
            } catch (IOException | RefusedException e) {
                throw new RunException(
                        Ending.Kind.INPUT_LOST,
                        "the manager could not be told that the node sees the job's folder: " + e.getMessage());
            }
        }
    }

    private RunException blame(@Nullable RunFolder place, IOException fault) {
        String message = Printable.line(Disk.explain(fault));
        if (place instanceof SharedRunFolder) {
            return new RunException(Ending.Kind.FAILED, "its files could not be made ready: " + message);
        }
        return DiskSpace.isFull(cache.store)
                ? new RunException(Ending.Kind.NODE_FAULT, "its disk is full: " + message)
                : new RunException(Ending.Kind.UNFIT, "its private folder could not be made ready: " + message);
    }

    private RunFolder choose(NodeJob job, Assignment run) throws IOException, RunException, InterruptedException {
        Task task = run.start().task();
        SavedFiles resumed = resumed(run);
        boolean stays = !FolderChoice.causeOfStaying(task).isEmpty();
        // Data that lives on other nodes is not poured into the user's folder.
        boolean foreignData = !stays
                && run.start().inputs().stream()
                        .anyMatch(file -> !file.isHome()
                                && FilePaths.isInside(file.path())
                                && !job.placedOn(file.path()).isEmpty());
        boolean reachesOut = !FilePaths.isInside(task.dir())
                || Stream.concat(task.inputs().stream().filter(path -> !path.startsWith("/")), task.outputs().stream())
                        .anyMatch(path -> !FilePaths.isSafe(path));
        // Only in a private folder can it be kept from what a failed task's earlier run has left.
        boolean avoidsStale = !stays
                && !reachesOut
                && !task.outputs().isEmpty()
                && !RunFolder.staleOutputs(job, run).isEmpty();
        boolean wantsItsOwn = task.repeatable() || task.folder() == FolderUse.PRIVATE || avoidsStale;
        boolean inPlace = resumed != null ? resumed.inPlace() : (stays && reachesOut) || (!wantsItsOwn && !foreignData);

        return job.shares && inPlace
                ? new SharedRunFolder(cache, job, run, resumed, openOutputs)
                : new PrivateRunFolder(cache, job, run, resumed);
    }

    private @Nullable SavedFiles resumed(Assignment run) throws IOException, RunException, InterruptedException {
        SavedState saved = run.start().saved();
        try {
            return saved == null ? null : parking.read(run, saved.digest());
        } catch (RefusedException gone) {
            // The agent finds the same, says so, and starts the task afresh.
            return null;
        }
    }

    private NodeJob job(Assignment run) {
        NodeJob known = jobs.get(run.start().job());
        if (known == null) {
            // Not under the map's lock, as a look at a folder on a dead server may never return.
            known = new NodeJob(run);
            jobs.put(run.start().job(), known);
        }
        return known;
    }

    @Override
    public void forget(Assignment run) {
        saving.remove(run.start().run());
    }

    @Override
    public Parking parking() {
        return parking;
    }

    @Override
    public void close() {
        orders.close();
        cache.calls.close();
        cache.fetcher.close();
    }
}
