package org.dandori.cli.calls;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.run.JobOptions;
import org.dandori.cli.run.Submitter;
import org.dandori.cli.run.TableOptions;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.json.Ability;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;

/** The jobs of one calling program that have not ended. Closing cancels them. */
final class CallJobs implements AutoCloseable {
    /** Where a task finds the caller's contents among its job's files. Nothing is ever written there. */
    private static final String CONTENTS = FilePaths.OWN + "/calls/";

    /** The manager pins what a connection has brought for as long as that lasts, so it is renewed after so much. */
    private static final long BYTES_PER_CONNECTION = 8 << 20;

    private final Context context;
    private final Session session;
    private final Path spool;
    private final Consumer<ToCaller> tell;
    private final Set<CallJob> jobs = new LinkedHashSet<>();
    private final Map<String, CallJob> byTask = new HashMap<>();
    private final Set<String> warned = new HashSet<>();
    private long brought;

    CallJobs(Context context, Session session, Path spool, Consumer<ToCaller> tell) {
        this.context = context;
        this.session = session;
        this.spool = spool;
        this.tell = tell;
    }

    void open() throws IOException, InterruptedException {
        if (!Ability.RETURNED_VALUES.isIn(session.welcome().abilities())) {
            throw new IOException("the domain's manager is too old to run function calls; upgrade the manager");
        }
        session.rideOutRestarts(context::say);
        tell.accept(new ToCaller.CallsOpen(spool.toString(), cpus()));
    }

    private int cpus() throws IOException, InterruptedException {
        return session.call(new DomainRequest.ListNodes()).nodes().stream()
                .filter(NodeStatus::up)
                .mapToInt(node -> node.inventory().cpus())
                .sum();
    }

    void carryOut(FromCaller order) throws IOException, InterruptedException {
        if (order instanceof FromCaller.CancelCalls cancel) {
            List<String> cancelled = new ArrayList<>();
            for (String task : cancel.tasks()) {
                CallJob job = byTask.get(task);
                if (job != null && job.cancel(task, cancel.running())) {
                    cancelled.add(task);
                }
            }
            tell.accept(new ToCaller.CallsCancelled(cancelled));
            return;
        }
        String job;
        try {
            job = submit((FromCaller.SubmitCalls) order);
        } catch (InputException | RefusedException refused) {
            tell.accept(new ToCaller.CallsRefused(withoutPlace(String.valueOf(refused.getMessage()))));
            return;
        }
        tell.accept(new ToCaller.CallsAccepted(job, cpus()));
    }

    /** The user has never seen the table. */
    private static String withoutPlace(String message) {
        return message.replaceFirst("^calls\\.json[^:]*: ", "");
    }

    private String submit(FromCaller.SubmitCalls order) throws IOException, InterruptedException {
        LoadedTable table = new TableReader(context.folder(), context.environment()).parse(order.table(), "calls.json");
        table.warnings().stream()
                .map(CallJobs::withoutPlace)
                .filter(warned::add)
                .forEach(context::warn);
        Submitter submitter = new Submitter(
                context,
                new TableOptions.Tasks(table, false, order.command()),
                JobOptions.forCalls(order.maxRunning(), order.waitForNodes()),
                List.of());
        submitter.attach(
                order.contents().stream()
                        .map(content -> new FileEntry(
                                CONTENTS + content.digest(),
                                content.digest(),
                                content.size(),
                                0600,
                                List.of(FileEntry.MANAGER)))
                        .toList(),
                file -> FileChannel.open(spool.resolve(file.digest())));
        String id = submitter.submit(session);
        CallJob job = new CallJob(context, session, id, table.table().tasks(), spool, tell);
        jobs.add(job);
        job.tasks().forEach(task -> byTask.put(task, job));
        brought +=
                order.contents().stream().mapToLong(FileRequest.Content::size).sum();
        if (brought > BYTES_PER_CONNECTION) {
            brought = 0;
            session.close();
        }
        return id;
    }

    /** Passes on what has happened since the last look, and tells whether there was anything. */
    boolean look() throws IOException, InterruptedException {
        boolean news = false;
        for (CallJob job : List.copyOf(jobs)) {
            news |= job.look();
            if (job.hasEnded()) {
                jobs.remove(job);
                job.tasks().forEach(byTask::remove);
            }
        }
        return news;
    }

    @Override
    public void close() throws IOException {
        Thread.interrupted();
        try {
            for (CallJob job : jobs) {
                job.abandon();
            }
        } catch (InterruptedException secondSignal) {
            Thread.currentThread().interrupt();
        }
    }
}
