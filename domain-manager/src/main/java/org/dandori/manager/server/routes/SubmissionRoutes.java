package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.format.table.ShellChoice;
import org.dandori.internal.json.Json;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission.AddTasks;
import org.dandori.internal.protocol.job.Submission.Submit;
import org.dandori.internal.protocol.job.Submission.Submitted;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.DiskQuotas;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;
import org.dandori.table.Task;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers, stores and compiles a job on its submitter's thread, so that the core sees only the finished graph. */
public final class SubmissionRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(SubmissionRoutes.class);
    private static final int CHUNK_TASKS = 5000;
    private static final int LONGEST_KEY = 200;

    /** What compiling and scheduling add to a task in memory. */
    private static final long HEAP_BYTES_PER_TASK = 200;

    private final ManagerContext manager;
    private final Store store;

    public SubmissionRoutes(ManagerContext manager, Store store) {
        this.manager = manager;
        this.store = store;
    }

    public void install(Routes routes) {
        routes.add(AddTasks.class, Access.USERS, (call, request) -> {
            Draft draft = call.scoped(Draft.class, Draft::new);

            draft.add(call.name(), request.key(), request.tasks(), request.packed());
            draft.made.putAll(request.made());
            return new Done();
        });
        routes.add(
                Submit.class,
                Access.USERS,
                (call, request) -> call.scoped(Draft.class, Draft::new).submit(call.name(), request));
    }

    /** A connection builds one job at a time. */
    private final class Draft implements Call.Scoped {
        private String key = "";
        private long number;
        private TaskPages tasks = new TaskPages();
        private int stored;
        private Map<String, Making> made = new HashMap<>();
        /** A chunk was refused, so what follows under this key would be a job with a hole in it. */
        private boolean spoilt;

        void add(String user, String newKey, List<Task> more, List<AlikeTasks> packed) throws IOException {
            if (newKey.isEmpty() || newKey.length() > LONGEST_KEY) {
                throw new RefusedException(
                        Code.BAD_INPUT, "a submission needs a key of 1 to " + LONGEST_KEY + " characters");
            }
            if (!newKey.equals(key)) {
                close();
                key = newKey;
                number = store.newDraft();
            } else if (spoilt) {
                throw new RefusedException(
                        Code.CONFLICT,
                        "a part of this submission was refused; send all of it again on a new connection");
            }
            try {
                long count = tasks.size() + more.size() + (long) packed.size() * AlikeTasks.SIZE;
                requireRoom(count);
                requireQuota(user, count);
                tasks.addAll(more);
                packed.forEach(tasks::addPacked);
                for (List<Task> part = unstored(); stored + part.size() < tasks.size(); part = unstored()) {
                    store.addChunk(number, stored, part);
                    stored += part.size();
                }
            } catch (IOException | RuntimeException e) {
                close();
                key = newKey;
                spoilt = true;
                throw e;
            }
        }

        private List<Task> unstored() {
            return TaskPages.part(tasks, stored, CHUNK_TASKS);
        }

        Submitted submit(String user, Submit request) throws IOException {
            try {
                if (!request.spec().folder().startsWith("/")) {
                    throw new RefusedException(Code.BAD_INPUT, "a job's folder must be an absolute path");
                }
                add(user, request.key(), request.tasks(), List.of());
                Map<String, Making> makings = made;
                makings.putAll(request.made());
                UnmarkedJob unmarked =
                        UnmarkedJob.is(request.spec()) ? UnmarkedJob.of(manager, user, request.spec(), tasks) : null;
                if (request.spec().folderMark().isEmpty()) {
                    // No command has read these tasks, and chosen their shells.
                    List<Task> settled = (unmarked == null ? tasks : unmarked.tasks())
                            .stream().map(ShellChoice::byText).toList();
                    // Some of the tasks may have been stored as they came.
                    close();
                    add(user, request.key(), settled, List.of());
                }
                JobSpec spec = unmarked == null ? request.spec() : unmarked.spec();
                manager.requireRoom(2L * Json.bytes(request.spec()).length
                        + DiskQuotas.BYTES_PER_TASK * request.files().size());
                JobGraph graph = JobGraph.of(tasks);
                makings.forEach(
                        (id, making) -> Optional.ofNullable(graph.byId.get(id)).ifPresent(task -> task.made = making));
                String unique = user + "/" + key;
                if (!store.offer(unique, number, stored, unstored())) {
                    throw new RefusedException(
                            Code.UNAVAILABLE, "this job is being submitted on another connection; ask again");
                }
                try {
                    Submitted submitted = (Submitted) manager.ask(ticket -> new Event.Submitted(
                            ticket, user, unique, spec, graph, request.files(), request.reused(), request.command()));
                    return unmarked == null ? submitted : unmarked.withNotes(submitted);
                } finally {
                    store.withdraw(unique);
                }
            } finally {
                close();
            }
        }

        @Override
        public void close() {
            try {
                if (!tasks.isEmpty()) {
                    store.discard(number);
                }
            } catch (StoreException e) {
                LOG.debug("A draft stays until the next start: {}", e.getMessage());
            }
            key = "";
            tasks = new TaskPages();
            stored = 0;
            made = new HashMap<>();
            spoilt = false;
        }
    }

    private void requireQuota(String user, long tasks) throws IOException {
        manager.diskQuotas().require(user, tasks * DiskQuotas.BYTES_PER_TASK);
    }

    private void requireRoom(long tasks) {
        if (tasks > JobGraph.MOST_TASKS) {
            throw new RefusedException(Code.BAD_INPUT, "a job may have at most " + JobGraph.MOST_TASKS + " tasks");
        }
        manager.requireRoom(tasks * DiskQuotas.BYTES_PER_TASK);
        long most = Runtime.getRuntime().maxMemory();
        long needed = tasks * HEAP_BYTES_PER_TASK;
        if (heapUsed() + needed > 0.85 * most) {
            // Only a collection tells garbage from jobs.
            System.gc();
            if (heapUsed() + needed > 0.75 * most) {
                throw new RefusedException(
                        Code.UNAVAILABLE,
                        "the manager has no memory for " + tasks + " more tasks: " + Sizes.format(heapUsed())
                                + " of its " + Sizes.format(most)
                                + " is in use. Wait for jobs to end, or split this one");
            }
        }
    }

    private static long heapUsed() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
