package org.dandori.manager.core.spawn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.files.FileCatalog;
import org.dandori.manager.core.files.FileConflicts;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Followers;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The tasks that one job's running tasks have added, and the adding of more. */
public final class AddedTasks {
    private static final int LONGEST_ID = 1000;

    private final World world;
    private final Tasks lifecycle;

    private final Attempts attempts;
    private final Schedulers schedulers;
    private final JobEntry job;
    private final FileCatalog catalog;
    private final FileConflicts conflicts;
    private final Map<String, List<TaskEntry>> children = new HashMap<>();

    /** The first task of each batch, by its parent and fingerprint. */
    private final Map<List<String>, List<TaskEntry>> batches = new HashMap<>();

    public AddedTasks(
            World world, Tasks lifecycle, Attempts attempts, Schedulers schedulers, FileTracker tracker, JobEntry job) {
        this.world = world;
        this.lifecycle = lifecycle;
        this.attempts = attempts;
        this.schedulers = schedulers;
        this.job = job;
        catalog = tracker.of(job);
        conflicts = tracker.conflicts;
        job.graph.tasks.stream().filter(task -> !task.parent().isEmpty()).forEach(this::enter);
    }

    private void enter(TaskEntry task) {
        children.computeIfAbsent(task.parent(), parent -> new ArrayList<>()).add(task);
        if (task.batch() != null) {
            batches.computeIfAbsent(List.of(task.parent(), task.batch().fingerprint()), key -> new ArrayList<>())
                    .add(task);
        }
    }

    List<TaskEntry> childrenOf(TaskEntry parent) {
        return children.getOrDefault(parent.id(), List.of());
    }

    /** The tasks with everything that they have added, and so on down. */
    public List<TaskEntry> withDescendants(List<TaskEntry> tasks) {
        if (children.isEmpty()) {
            return tasks;
        }
        Set<TaskEntry> all = new LinkedHashSet<>(tasks);
        ArrayDeque<TaskEntry> pending = new ArrayDeque<>(tasks);
        while (!pending.isEmpty()) {
            childrenOf(pending.remove()).stream().filter(all::add).forEach(pending::add);
        }
        return List.copyOf(all);
    }

    public JobRequest.Spawned spawn(LiveRun run, JobRequest.Spawn request) {
        LiveAttempt attempt = run.attempt;
        if (attempt.stop() != null
                || job.cancelled.get()
                || attempt.task.state().ended()) {
            throw Refusals.conflict("task " + attempt.task.quoted() + " is being stopped, and cannot add tasks");
        }
        if (request.tasks().isEmpty() || request.nonce().isEmpty()) {
            throw Refusals.badInput("there is no task to add");
        }
        if (request.files().stream().anyMatch(file -> !FilePaths.isSafe(file.path()) || FilePaths.isOwn(file.path()))) {
            throw Refusals.badInput("the inputs of added tasks must lie in the job's folder");
        }
        endRace(attempt);
        String fingerprint = run.rank + " " + request.fingerprint();
        Stored.Batch batch = new Stored.Batch(fingerprint, request.tasks().size(), attempt.number, request.nonce());
        TaskEntry first = earlier(attempt.task, batch);
        List<TaskEntry> tasks =
                first == null ? add(attempt.task, request.tasks(), batch) : adopt(first, batch, request);
        if (first == null) {
            recordInputs(tasks, request.files());
        }
        conflicts.enter(job);
        if (tasks.stream()
                .anyMatch(task -> !task.like().outputs().isEmpty()
                        || !task.like().inputs().isEmpty())) {
            conflicts.needsMore(job);
        }
        return new JobRequest.Spawned(tasks.stream().map(task -> task.id()).toList());
    }

    /** Two copies of a parent would each add its children, so the first to add any goes on alone. */
    private void endRace(LiveAttempt attempt) {
        for (LiveAttempt other : attempt.task.live()) {
            if (other.equals(attempt) || other.stop() != null) {
                continue;
            }
            if (childrenOf(attempt.task).stream()
                    .anyMatch(child -> child.batch() != null && child.batch().attempt() == other.number)) {
                attempts.stop(attempt, StopReason.OUTRUN);
                throw Refusals.conflict(
                        "another copy of task " + attempt.task.quoted() + " has added its tasks already");
            }
            attempts.stop(other, StopReason.OUTRUN);
        }
    }

    /** The parent's copy replaces what the job knows, unless it is the same or the children wait for a newer one. */
    private void recordInputs(List<TaskEntry> tasks, List<FileEntry> files) {
        Set<Integer> awaited = new HashSet<>();
        tasks.forEach(task -> job.graph.dependencies(task).stream()
                .filter(other -> other.index < tasks.get(0).index && !other.id().equals(task.parent()))
                .forEach(other -> awaited.add(other.index)));
        for (FileEntry file : files) {
            FileEntry known = catalog.get(file.path());
            if (catalog.writersOf(file.path()).stream().anyMatch(awaited::contains)) {
                continue;
            }
            boolean same = known != null
                    && known.digest().equals(file.digest())
                    && known.mode() == file.mode()
                    && !known.holders().isEmpty();
            catalog.record(List.of(
                    known != null && same
                            ? file.holders().stream().reduce(known, FileEntry::alsoAt, (one, other) -> other)
                            : file));
        }
    }

    public JobRequest.ChildOutputs outputs(TaskEntry parent, JobRequest.ListChildOutputs request) {
        List<TaskEntry> all = withDescendants(
                request.tasks().isEmpty()
                        ? childrenOf(parent)
                        : request.tasks().stream().map(id -> child(parent, id)).toList());
        List<FileRequest.Left> page = new ArrayList<>();
        int next = Math.max(0, request.from());
        for (int count = 0; next < all.size() && count < FileRequest.BATCH; next++) {
            TaskEntry task = all.get(next);
            List<FileEntry> files = task.state() != State.DONE
                    ? List.of()
                    : catalog.select(task.like().outputs()).stream()
                            .filter(file -> !file.holders().isEmpty())
                            .toList();
            if (!files.isEmpty()) {
                page.add(new FileRequest.Left(task.id(), files));
                count += files.size();
            }
        }
        return new JobRequest.ChildOutputs(page, next < all.size() ? next : 0);
    }

    TaskEntry child(TaskEntry parent, String id) {
        TaskEntry task = job.graph.byId.get(id);
        if (task == null || !task.parent().equals(parent.id())) {
            throw Refusals.badInput("task " + parent.quoted() + " has added no task " + Printable.quote(id));
        }
        return task;
    }

    /** The batch that this very request made, or else the first like it that only earlier attempts have asked for. */
    private @Nullable TaskEntry earlier(TaskEntry parent, Stored.Batch wanted) {
        TaskEntry found = null;
        for (TaskEntry first : batches.getOrDefault(List.of(parent.id(), wanted.fingerprint()), List.of())) {
            Stored.Batch batch = Objects.requireNonNull(first.batch());
            if (batch.nonce().equals(wanted.nonce()) && batch.size() == wanted.size()) {
                return first;
            }
            if (found == null && batch.attempt() < wanted.attempt() && batch.size() == wanted.size()) {
                found = first;
            }
        }
        return found;
    }

    /** A retried parent gets its children back as they are, but those that failed or lost their outputs run again. */
    private List<TaskEntry> adopt(TaskEntry first, Stored.Batch batch, JobRequest.Spawn request) {
        List<TaskEntry> tasks = List.copyOf(job.graph.tasks.subList(first.index, first.index + batch.size()));
        if (batch.equals(first.batch())) {
            return tasks;
        }
        Followers.requireAtRest(tasks);
        first.setParent(first.parent(), batch);
        Set<String> absent = Set.copyOf(request.absent());
        List<TaskEntry> again = tasks.stream()
                .filter(task ->
                        task.state().endedBadly() || (task.state() == State.DONE && !keepsOutputs(task, absent)))
                .toList();
        if (!again.isEmpty()) {
            recordInputs(tasks, request.files());
            Followers.reopenWith(lifecycle, again);
            skipHopeless(again);
            schedulers.offerAgain(job);
        }
        return tasks;
    }

    /** The earlier attempt may have deleted them, or gone on to an iteration that wrote the same paths. */
    private boolean keepsOutputs(TaskEntry task, Set<String> absent) {
        for (String output : task.like().outputs()) {
            FileEntry known = catalog.get(output);
            if (catalog.writersOf(output).size() > 1 || (known != null && known.isHome() && absent.contains(output))) {
                return false;
            }
        }
        return true;
    }

    private List<TaskEntry> add(TaskEntry parent, List<Task> asked, Stored.Batch batch) {
        List<Task> specs = renamed(parent, asked);
        Fit.check(world, job.user, job.spec, specs);
        List<TaskEntry> tasks = job.graph.append(specs);
        world.out.add(new Change.AppendTasks(job.id, job.key, tasks.get(0).index, specs));
        for (TaskEntry task : tasks) {
            job.add(task);
            task.setParent(parent.id(), task.equals(tasks.get(0)) ? batch : null);
            enter(task);
            lifecycle.refresh(task);
        }
        skipHopeless(tasks);
        schedulers.hurry(job);
        return tasks;
    }

    private void skipHopeless(List<TaskEntry> tasks) {
        for (TaskEntry task : tasks) {
            lifecycle.skipIfHalted(task);
            job.graph.dependencies(task).stream()
                    .filter(dependency -> dependency.state().endedBadly()
                            && !task.tolerates(dependency)
                            && !task.state().ended())
                    .findFirst()
                    .ifPresent(lifecycle::skipDependents);
        }
    }

    /** A child's id is its parent's, a dot and its own. Rows without ids are numbered on from the last child. */
    private List<Task> renamed(TaskEntry parent, List<Task> asked) {
        boolean numbered = IntStream.range(0, asked.size())
                .allMatch(row -> asked.get(row).id().equals(Integer.toString(row + 1)));
        int before = childrenOf(parent).size();
        Map<String, String> ids = new HashMap<>();
        for (int row = 0; row < asked.size(); row++) {
            String own = asked.get(row).id();
            String id = parent.id() + "." + (numbered ? Integer.toString(before + row + 1) : own);
            if (job.graph.byId.containsKey(id)) {
                id += "~" + (before + row + 1);
            }
            if (id.length() > LONGEST_ID) {
                throw Refusals.badTask(
                        own, "a task's id may have " + LONGEST_ID + " characters, with those of its parents");
            }
            ids.put(own, id);
        }
        return asked.stream()
                .map(task -> task.toBuilder()
                        .id(Objects.requireNonNull(ids.get(task.id())))
                        .after(task.after().stream()
                                .map(id -> ids.getOrDefault(id, id))
                                .toList())
                        .afterAny(task.afterAny().stream()
                                .map(id -> ids.getOrDefault(id, id))
                                .toList())
                        .build())
                .toList();
    }
}
