package org.dandori.manager.core.files;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.jspecify.annotations.Nullable;

/**
 * Works out from one job's catalogue and tasks which contents must not be evicted. While the job runs, that is all that
 * the catalogue places at the manager. After it, only what exists nowhere else: outputs that are not home, undeclared
 * files, and the saved states that a retry would resume.
 */
public final class JobPins {
    /** The manager's file service repeats a delay far more often than this. */
    private static final double DELAY_SECONDS = 15;

    private final World world;
    private final Pins pins;
    private final FileCatalog catalog;
    private final JobEntry job;

    /** The paths whose entries say that they are at the manager. */
    private final Set<String> atManager = new HashSet<>();

    private final Map<String, String> pinnedByPath = new HashMap<>();
    private final Map<String, Integer> pathCounts = new HashMap<>();
    private final Map<String, String> savedByTask = new HashMap<>();

    /** By the node that made them, and then by path. */
    private final Map<String, Map<String, FileEntry>> soleCopies = new HashMap<>();

    private final Map<String, Delay> delays = new HashMap<>();
    private Set<String> changed = new HashSet<>();
    private boolean reviewed;
    private boolean reviewedActive;

    private record Delay(String cause, double until) {}

    JobPins(World world, Pins pins, JobEntry job, FileCatalog catalog) {
        this.world = world;
        this.pins = pins;
        this.job = job;
        this.catalog = catalog;
    }

    /** An entry of the catalogue was added, replaced or dropped. */
    void replaced(@Nullable FileEntry old, @Nullable FileEntry now) {
        if (old != null && isOnNodesOnly(old)) {
            soleCopies.computeIfPresent(old.holders().get(0), (node, files) -> {
                files.remove(old.path());
                return files.isEmpty() ? null : files;
            });
        }
        if (now != null && isOnNodesOnly(now)) {
            soleCopies
                    .computeIfAbsent(now.holders().get(0), node -> new HashMap<>())
                    .put(now.path(), now);
            pins.withSoleCopies.add(job);
            pins.due.add(job);
        }
        boolean was = old != null && atManager.remove(old.path());
        boolean is = now != null
                && now.holders().contains(FileEntry.MANAGER)
                && Digests.isDigest(now.digest())
                && atManager.add(now.path());
        if (was || is) {
            changed.add(Objects.requireNonNullElse(now, old).path());
            pins.due.add(job);
        }
    }

    private static boolean isOnNodesOnly(FileEntry file) {
        return !file.holders().isEmpty()
                && !file.isHome()
                && !file.holders().contains(FileEntry.MANAGER)
                && !FilePaths.isOwn(file.path())
                && Digests.isDigest(file.digest());
    }

    /** What the job's tasks made on the node and left there. A file that the table places is not in the node's cache. */
    List<FileEntry> soleCopies(NodeEntry node) {
        return soleCopies.getOrDefault(node.name, Map.of()).values().stream()
                .filter(file -> !catalog.writersOf(file.path()).isEmpty())
                .toList();
    }

    /** Pins contents that a node is about to send, before any entry names them. */
    void expect(Event.FilesExpected event) {
        Pin.Reason reason = reasonFor(event.node(), event.state());
        event.digests().stream().filter(Digests::isDigest).forEach(digest -> pins.add(job, reason, digest));
        TaskEntry task = reason.purpose() == Pin.Purpose.STATE ? job.graph.byId.get(reason.owner()) : null;
        if (task != null) {
            reviewStates(task);
        }
        pins.due.add(job);
    }

    private Pin.Reason reasonFor(String node, @Nullable StateUpload state) {
        if (state != null && job.graph.byId.containsKey(state.task())) {
            return new Pin.Reason(Pin.Purpose.STATE, state.task(), state.checksum());
        }
        // An upload does not name its run, so it is kept for all that it could belong to.
        return new Pin.Reason(
                Pin.Purpose.UPLOAD, node, Long.toString(runsOn(node).max().orElse(0)));
    }

    /** @param name empty for every node */
    private LongStream runsOn(String name) {
        NodeEntry node = world.nodes.get(name);
        Stream<LiveRun> runs = node != null
                ? node.runs.stream().filter(run -> run.attempt.job.equals(job))
                : name.isEmpty() ? job.live.stream().flatMap(attempt -> attempt.runs.stream()) : Stream.empty();
        return runs.mapToLong(run -> run.number);
    }

    /** Keeps the state that the task would resume, and one that a live attempt may be about to report. */
    void reviewStates(TaskEntry task) {
        List<Pin.Reason> states = pins.reasons(job.id, Pin.Purpose.STATE, task.id());
        if (states.isEmpty()) {
            return;
        }
        String saved = task.saved() == null ? "" : task.saved().checksum();
        String before = savedByTask.put(task.id(), saved);
        for (Pin.Reason state : states) {
            if (!state.version().equals(saved)
                    && (task.live().isEmpty() || state.version().equals(before))) {
                pins.remove(job.id, state);
            }
        }
    }

    public void review() {
        boolean active = world.active.contains(job);
        if (!reviewed || active != reviewedActive) {
            changed.addAll(atManager);
        }
        if (!changed.isEmpty()) {
            // A record comes home with its task's outputs, and so only if that task is still done.
            Set<String> records = active
                    ? Set.of()
                    : catalog.away()
                            .filter(task -> task.state() == State.DONE)
                            .flatMap(task -> OutputRecord.placesOf(task.spec()).stream())
                            .collect(Collectors.toSet());
            changed.forEach(path -> review(path, file -> active || outlivesJob(file, records)));
            changed = new HashSet<>();
        }
        if (!reviewed) {
            pins.digests(job.id, Pin.Reason.CATALOGUE).stream()
                    .filter(digest -> !pathCounts.containsKey(digest))
                    .forEach(digest -> pins.remove(job.id, Pin.Reason.CATALOGUE, digest));
        }
        for (Pin.Reason upload : pins.reasons(job.id, Pin.Purpose.UPLOAD, null)) {
            long last = Long.parseLong(upload.version());
            if (runsOn(upload.owner()).noneMatch(run -> run <= last)) {
                pins.remove(job.id, upload);
            }
        }
        if (active && !soleCopies.isEmpty()) {
            pins.withSoleCopies.add(job);
        } else {
            pins.withSoleCopies.remove(job);
        }
        reviewed = true;
        reviewedActive = active;
    }

    private void review(String path, Predicate<FileEntry> needed) {
        FileEntry file = atManager.contains(path) ? catalog.get(path) : null;
        String digest = file != null && needed.test(file) ? file.digest() : null;
        String before = digest == null ? pinnedByPath.remove(path) : pinnedByPath.put(path, digest);
        if (digest != null && pathCounts.merge(digest, 1, Integer::sum) == 1) {
            pins.add(job, Pin.Reason.CATALOGUE, digest);
        }
        if (before != null
                && pathCounts.computeIfPresent(before, (unused, count) -> count == 1 ? null : count - 1) == null) {
            pins.remove(job.id, Pin.Reason.CATALOGUE, before);
        }
    }

    private boolean outlivesJob(FileEntry file, Set<String> records) {
        return catalog.waits(file)
                && (file.path().startsWith(FilePaths.LEFT)
                        || records.contains(file.path())
                        || catalog.writersOf(file.path()).stream()
                                .anyMatch(index -> job.graph.tasks.get(index).state() == State.DONE));
    }

    public void delayed(Event.UploadDelayed event) {
        if (event.cause().isEmpty()) {
            delays.remove(event.node());
        } else {
            delays.put(event.node(), new Delay(event.cause(), world.now + DELAY_SECONDS));
        }
    }

    /** For {@code why}: what keeps the node from sending the job's files to the manager. */
    public Optional<String> delayOn(NodeEntry node) {
        return Optional.ofNullable(delays.get(node.name))
                .filter(delay -> delay.until() > world.now)
                .map(delay -> "files wait on " + node.name + " until the manager can take them: " + delay.cause());
    }
}
