package org.dandori.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.folder.submission.JobFiles;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskLimits;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Reads a job's folder again for a retry, so that what the user has mended reaches the nodes that lack the folder. */
final class FreshRetry {
    private static final int MOST_WARNINGS = 3;

    private final Context context;
    private final JobRef ref;
    private final List<Task> tasks = new ArrayList<>();
    private final Set<String> done = new HashSet<>();

    private FreshRetry(Context context, JobRef ref) {
        this.context = context;
        this.ref = ref;
    }

    /** @param scheduler the one that is to take the job */
    static Done retry(Context context, Session session, JobRef ref, String scheduler, @Nullable TaskLimits limits)
            throws IOException, InterruptedException {
        return new FreshRetry(context, ref).retry(session, scheduler, limits);
    }

    private Done retry(Session session, String scheduler, @Nullable TaskLimits limits)
            throws IOException, InterruptedException {
        JobRequest.TablePage page = ref.table(session);
        JobSpec spec = page.spec();
        tasks.addAll(page.tasks());

        boolean hasFiles = tasks.stream()
                .anyMatch(task -> !task.inputs().isEmpty() || !task.outputs().isEmpty());
        if (!hasFiles
                || spec.origin() == null
                || ref.firstPage(session, List.of(State.FAILED, State.CANCELLED, State.SKIPPED), 1)
                        .tasks()
                        .isEmpty()) {
            return session.call(new JobRequest.Retry(ref.job(), ref.task(), scheduler, null, limits));
        }
        if (!FolderMark.isAt(
                Path.of(spec.folder()), spec.folderMark(), spec.host().equals(Home.hostName()))) {
            context.warn("the job's folder " + Printable.line(spec.host() + ":" + spec.folder())
                    + " cannot be seen from here, so changes to its files reach only nodes that share it");
            return session.call(new JobRequest.Retry(ref.job(), ref.task(), scheduler, null, limits));
        }
        new JobRef(ref.job(), "")
                .forEachPage(session, List.of(State.DONE), some -> some.tasks().forEach(task -> done.add(task.id())));
        forgetFollowers(session);
        return session.exchange(client -> {
            new OutputDelivery(client, ref.job())
                    .deliver(context.home(), "")
                    .problems()
                    .forEach(context::warn);
            // On one connection, as the manager keeps the new inputs only for it until the job has them.
            return client.call(new JobRequest.Retry(ref.job(), ref.task(), scheduler, read(client, spec), limits));
        });
    }

    /** What went ahead in spite of the retried tasks runs again after them, and so does all that comes after it. */
    private void forgetFollowers(Session session) throws IOException, InterruptedException {
        if (tasks.stream().allMatch(task -> task.afterAny().isEmpty())) {
            return;
        }
        Map<String, List<String>> dependents = new HashMap<>();
        tasks.forEach(task -> task.after()
                .forEach(id -> dependents
                        .computeIfAbsent(id, unused -> new ArrayList<>())
                        .add(task.id())));
        Deque<String> pending = new ArrayDeque<>();
        ref.forEachPage(
                session,
                List.of(State.FAILED, State.CANCELLED),
                some -> some.tasks().forEach(task -> pending.add(task.id())));
        Set<String> later = new HashSet<>();
        while (!pending.isEmpty()) {
            dependents.getOrDefault(pending.remove(), List.of()).stream()
                    .filter(later::add)
                    .forEach(pending::add);
        }
        done.removeAll(later);
    }

    private JobRequest.Afresh read(Client client, JobSpec spec) throws IOException {
        Origin.Reading first = spec.knownOrigin().reading();
        boolean forced = first == null || first.forced();
        JobFiles jobFiles = new JobFiles(
                spec,
                tasks.stream().map(FreshRetry::asDeclared).toList(),
                new JobFiles.Purpose(
                        List.of(), forced, first == null ? "" : first.within(), "it is retried", true, done));
        warnOfOutdated(jobFiles);
        JobFiles.Prepared prepared = jobFiles.prepare(client, context.home(), context::say);
        List<JobRequest.Revision> revisions = new ArrayList<>();
        for (int i = 0; i < tasks.size(); i++) {
            Task was = tasks.get(i);
            Task now = jobFiles.tasks().get(i);
            if (!done.contains(was.id())
                    && !(was.inputs().equals(now.inputs()) && was.found().equals(now.found()))) {
                revisions.add(new JobRequest.Revision(was.id(), now.inputs(), now.found()));
            }
        }
        return new JobRequest.Afresh(
                prepared.spec().folderMark(), prepared.spec().knownOrigin(), prepared.files(), revisions);
    }

    private static Task asDeclared(Task task) {
        Set<String> found = Set.copyOf(task.found());
        return task.toBuilder()
                .inputs(task.inputs().stream()
                        .filter(input -> !found.contains(input))
                        .toList())
                .found(List.of())
                .build();
    }

    /** A retry leaves done tasks alone, and so would mix their old results with new ones. */
    private void warnOfOutdated(JobFiles jobFiles) {
        int said = 0;
        for (int i = 0; i < tasks.size() && said < MOST_WARNINGS; i++) {
            Task task = tasks.get(i);
            if (done.contains(task.id()) && jobFiles.verdict(i).outdated()) {
                said++;
                context.warn("task " + Printable.quote(task.id()) + " stays done although "
                        + jobFiles.verdict(i).reason() + "; run the table again to bring it up to date");
            }
        }
    }
}
