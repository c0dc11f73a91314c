package org.dandori.agent.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Parking;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.ProcessTree;
import org.dandori.agent.saving.Archive;
import org.dandori.agent.saving.Criu;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Backoff;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** The saved state of one run that can save: fetching what it resumes from, and parking what it leaves. */
final class StateSaver implements AutoCloseable {
    /** With the pauses between them, about five minutes. */
    private static final int TRANSFER_TRIES = 40;

    private final RunControls run;
    private final Assignment assignment;
    private final RunResources node;
    private final RunLog log;
    private final Executor helpers;
    private final Consumer<FromAgent> manager;
    private final @Nullable Criu criu;
    private final Path scratch;
    private final Path checkpoint;
    private final Semaphore periodicUpload = new Semaphore(1);
    private volatile CompletableFuture<Boolean> dump = CompletableFuture.completedFuture(false);
    private volatile String dumpFailure = "";
    private boolean restoring;
    private boolean unusable;

    private interface Transfer<T> {
        T run() throws IOException, InterruptedException;
    }

    StateSaver(
            RunControls run,
            Assignment assignment,
            RunResources node,
            RunLog log,
            Executor helpers,
            Consumer<FromAgent> manager) {
        this.run = run;
        this.assignment = assignment;
        this.node = node;
        this.log = log;
        this.helpers = helpers;
        this.manager = manager;
        Criu tool = run.start.task().migrate() == Migrate.SNAPSHOT ? node.criu() : null;
        criu = tool == null ? null : tool.forAccount(assignment.account());
        scratch = scratchFolder(node).resolve(Long.toString(run.start.run()));
        checkpoint = node.checkpoints().resolve(Long.toString(run.start.run()));
    }

    static Path scratchFolder(RunResources node) {
        return node.state().resolve("saving");
    }

    boolean snapshots() {
        return criu != null;
    }

    Path checkpointFolder() {
        return checkpoint;
    }

    Path statusFile() {
        return scratch.resolve("status");
    }

    String dumpFailure() {
        return dumpFailure;
    }

    private Path restored() {
        return scratch.resolve("restored");
    }

    private Path image() {
        return scratch.resolve("image");
    }

    /** Makes its folders, and fills them with the state that the run resumes from. */
    void prepare() throws IOException, RunException, InterruptedException {
        PrivateFiles.folder(scratch);
        Path own = criu == null ? PrivateFiles.folder(checkpoint) : Files.createFile(statusFile());
        Account account = assignment.account();
        if (account != null) {
            account.give(own);
        }
        SavedState saved = run.start.saved();
        if (saved == null) {
            return;
        }
        if (saved.snapshot() != snapshots()) {
            startAfresh("this node takes no snapshots");
            return;
        }
        if (saved.snapshot() && account != null && !saved.isOutOfUsersReach()) {
            startAfresh("the snapshot comes from a node where a user could have altered it");
            return;
        }
        Path file = scratch.resolve("fetched");
        try {
            persist(() -> {
                Files.deleteIfExists(file);
                parking().get(assignment, saved.digest(), file);
                return file;
            });
        } catch (RefusedException gone) {
            startAfresh("the saved state cannot be had (" + gone.getMessage() + ")");
            return;
        }
        try (InputStream in = Files.newInputStream(file)) {
            if (saved.snapshot()) {
                Archive.unpack(in, PrivateFiles.folder(restored()));
                restoring = true;
            } else {
                assignment.asUser(() -> {
                    Archive.unpack(in, checkpoint);
                    return checkpoint;
                });
            }
        }
        Files.delete(file);
    }

    /**
     * Ends the run, as its folder holds the half-written outputs that belong to the saved state. Only an older manager,
     * which would give the same state again for ever, has the task started in this run.
     */
    private void startAfresh(String why) throws RunException {
        log.note("starting afresh: " + why);
        SavedState saved = run.start.saved();
        if (saved != null && saved.maker() != null) {
            unusable = true;
            throw new RunException(
                    Ending.Kind.STOPPED, Durations.format(saved.seconds()) + " of work lost: " + Printable.line(why));
        }
    }

    /** Whether the run has ended because it could not resume. */
    boolean unusable() {
        return unusable;
    }

    /** The words that bring the snapshot back to life; empty where the task is to be started. */
    List<String> restoreCommand(List<Path> outputs) throws IOException {
        return criu != null && restoring ? criu.restore(restored(), outputs) : List.of();
    }

    /** After the tree has ended: whether that was a restore that failed, so that the task must be started instead. */
    boolean restoreFailed() throws RunException {
        String failure = restoring ? Criu.restoreFailure(restored()).orElse("") : "";
        restoring = false;
        if (!failure.isEmpty()) {
            startAfresh("the snapshot could not be restored here. " + failure);
        }
        return !failure.isEmpty();
    }

    /** What begins a dump of the tree, or null where the task saves by itself. Runs under the run's lock. */
    @Nullable
    Runnable snapshotter(ProcessTree tree, List<Path> outputs) throws IOException {
        Criu tool = criu;
        if (tool == null) {
            return null;
        }
        long restoredPid = restoring ? Criu.pidIn(restored()) : 0;
        return () -> {
            boolean goOn = run.intent() == RunControls.Intent.PERIODIC;
            dump = dump.thenApplyAsync(taken -> taken || dump(tool, tree, outputs, restoredPid, goOn), helpers);
        };
    }

    private boolean dump(Criu tool, ProcessTree tree, List<Path> outputs, long restoredPid, boolean goOn) {
        try {
            Archive.delete(image());
            tool.dump(tree, outputs, restoredPid, PrivateFiles.folder(image()), goOn);
            if (goOn) {
                parkInBackground();
            }
            return !goOn;
        } catch (IOException | RuntimeException failed) {
            String failure = "no snapshot could be taken. " + failed.getMessage();
            if (!failure.equals(dumpFailure) && !tree.pids().isEmpty()) {
                log.note(failure);
            }
            dumpFailure = failure;
            if (!goOn) {
                run.giveUpSnapshot();
            }
            return false;
        } finally {
            run.carryOn();
        }
    }

    /** After the tree has ended: whether a dump ended it. */
    boolean dumped() {
        return dump.join();
    }

    /** Parks the state, waiting for an absent manager. */
    SavedState park() throws IOException, RunException, InterruptedException {
        double seconds = run.totalSeconds();
        Path file = pack("final");
        return persist(() -> put(file, seconds));
    }

    /** Parks the state while the task goes on. A save that finds the one before still on its way is left out. */
    void parkInBackground() throws IOException {
        if (!periodicUpload.tryAcquire()) {
            return;
        }
        double seconds = run.totalSeconds();
        Path file;
        try {
            file = pack("periodic");
        } catch (IOException | RuntimeException failed) {
            periodicUpload.release();
            throw failed;
        }
        helpers.execute(() -> {
            try {
                manager.accept(new FromAgent.Checkpointed(run.start.run(), put(file, seconds)));
                Files.delete(file);
            } catch (IOException | RefusedException | InterruptedException unreachable) {
                // The next period brings a newer state.
            } finally {
                periodicUpload.release();
            }
        });
    }

    private Path pack(String name) throws IOException {
        Path file = scratch.resolve(name);
        try (OutputStream out = Files.newOutputStream(file)) {
            if (snapshots()) {
                Archive.pack(image(), out);
            } else {
                assignment.asUser(() -> {
                    Archive.pack(checkpoint, out);
                    return file;
                });
            }
        }
        return file;
    }

    private SavedState put(Path file, double seconds) throws IOException, InterruptedException {
        String digest = parking().put(assignment, file);
        return new SavedState(digest, Files.size(file), snapshots(), seconds);
    }

    private Parking parking() {
        return node.extensions().stream()
                .map(Extension::parking)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() ->
                        new RefusedException(Refusal.Code.NOT_FOUND, "this agent has nowhere to park saved state"));
    }

    private static <T> T persist(Transfer<T> transfer) throws RunException, InterruptedException {
        Backoff backoff = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(10));
        for (int tries = 1; ; tries++) {
            try {
                return transfer.run();
            } catch (IOException | RefusedException failed) {
                if (failed instanceof RefusedException refused && refused.code() != Refusal.Code.UNAVAILABLE) {
                    throw refused;
                }
                if (tries == TRANSFER_TRIES) {
                    throw new RunException(
                            Ending.Kind.LOST,
                            "its saved state could not be moved: "
                                    + Printable.line(String.valueOf(failed.getMessage())));
                }
                Thread.sleep(backoff.next().toMillis());
            }
        }
    }

    record HandedSaving(boolean restoring, String dumpFailure) {}

    /** Whether a snapshot is being taken, or a state sent. */
    boolean isBusy() {
        return !dump.isDone() || periodicUpload.availablePermits() == 0;
    }

    void handOver(Notes notes) {
        notes.put(new HandedSaving(restoring, dumpFailure));
    }

    void takeOver(Notes notes) throws IOException {
        HandedSaving handed = notes.get(HandedSaving.class);
        restoring = handed.restoring();

        dumpFailure = handed.dumpFailure();
    }

    @Override
    public void close() {
        try {
            // The user empties their own folder: root must not walk a tree that someone else can rearrange.
            assignment.asUser(() -> {
                Archive.empty(checkpoint);
                return checkpoint;
            });
            Files.deleteIfExists(checkpoint);
            Archive.delete(scratch);
        } catch (IOException leftBehind) {
            // The agent's next life clears it.
        }
    }
}
