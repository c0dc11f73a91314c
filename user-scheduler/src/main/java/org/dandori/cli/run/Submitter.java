package org.dandori.cli.run;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.cli.failures.OnEnd;
import org.dandori.cli.terminal.LocalWindow;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.internal.folder.Drafts;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.folder.submission.JobFiles;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.json.Ability;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.FailureRules;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.terminal.TerminalSettings;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.wire.Client;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/** Turns a table and its options into a job. */
public final class Submitter {
    private static final int TASKS_PER_MESSAGE = 4000;

    private static final Duration SCHEDULER_STAYS = Duration.ofSeconds(10);

    private static final int MOST_READINGS = 6;
    private static final String OVERTAKEN = "another job uses its files";

    private final Context context;
    private final LoadedTable loaded;
    private final JobOptions options;
    private final List<String> after;
    private final FailureRules failureRules;
    private final int maxRunning;
    private final String policy;
    /** The same however often the submission is repeated, so that it makes one job. */
    String key;

    private final boolean interactive;
    private final String command;

    /** The table's tasks, with their images settled. */
    private final List<Task> asked;

    /** The manager has found another job at work on the same files. */
    private boolean overtaken;

    private long wakeAgainAt = System.nanoTime();
    private JobFiles jobFiles;
    private JobFiles.@Nullable Prepared prepared;
    private List<Task> tasks = List.of();
    private List<FileEntry> attached = List.of();
    private Uploads.@Nullable Opener attachedFrom;

    /** Until the job exists, the manager keeps its inputs only for the connection that brought them. */
    private @Nullable Client uploadedOn;

    /** Refuses bad options now, before any process is started for them. */
    public Submitter(Context context, TableOptions.Tasks given, JobOptions options, List<String> after) {
        this.context = context;
        loaded = given.loaded();
        command = given.command();
        this.options = options;
        this.after = options.failures.earlierJobs(after);
        failureRules = options.failures.rules(after, loaded.table().tasks().size());
        maxRunning = options.maxRunning == null
                ? 0
                : Values.parse("-j", options.maxRunning, typed -> Numbers.parseWhole(typed, 0));
        policy = choosePolicy();
        ThreadLocalRandom random = ThreadLocalRandom.current();
        key = new UUID(random.nextLong(), random.nextLong()) + "-"
                + ProcessHandle.current().pid();
        interactive = given.typed() && (loaded.table().tasks().size() == 1 || options.shellLine);
        asked = JobImages.settle(context, loaded, !this.after.isEmpty());
        jobFiles = read(doubtOfAfter());
    }

    private String doubtOfAfter() {
        return after.isEmpty() ? "" : "it runs if job " + String.join(" or ", after) + " changes its files";
    }

    private FolderSurvey folders() {
        return new FolderSurvey(loaded.table().tasks(), jobFiles.tasks(), interactive);
    }

    /** Another job may move files while they are being read. */
    private JobFiles read(String doubt) {
        String within = context.environment().getOrDefault("DANDORI_JOB", "");
        for (int readings = 1; ; readings++) {
            try {
                return new JobFiles(
                        spec(),
                        asked,
                        new JobFiles.Purpose(options.only, options.force, within, doubt, overtaken, null));
            } catch (InputException e) {
                if (readings == MOST_READINGS || !JobFiles.isPassing(e)) {
                    throw e;
                }
            }
        }
    }

    /** Adds files that lie elsewhere than in the job's folder. They stay at the manager, where tasks can ask for them. */
    public void attach(List<FileEntry> files, Uploads.Opener opener) {
        attached = files;
        attachedFrom = opener;
    }

    /** Shows what would run. */
    void rehearse(boolean json) throws IOException {
        DryRun.print(context, jobFiles, folders(), json);
    }

    /** The table as far as it is to run. */
    TaskTable table() {
        TaskTable whole = loaded.table();
        return options.only.isEmpty()
                ? whole
                : new TaskTable(whole.name(), whole.policy(), jobFiles.tasks(), whole.files());
    }

    /** Sends the inputs where they must go. That may take long, and leaves no job behind if it is interrupted. */
    public JobFiles.Prepared prepare(Session session) throws IOException, InterruptedException {
        wakeScheduler(session);
        for (int readings = 1; prepared == null; readings++) {
            try {
                prepared = upload(session);
            } catch (InputException | RefusedException e) {
                boolean passing = e instanceof InputException fault
                        ? JobFiles.isPassing(fault)
                        : ((RefusedException) e).code() == Refusal.Code.CONFLICT;
                if (!passing || readings == MOST_READINGS) {
                    throw e;
                }
                jobFiles = read(OVERTAKEN);
            }
        }
        return prepared;
    }

    private JobFiles.Prepared upload(Session session) throws IOException, InterruptedException {
        Drafts.clear(loaded.folder());
        Consumer<String> say = options.quiet ? message -> {} : context::say;
        JobFiles.Prepared files = session.exchange(client -> {
            uploadedOn = client;
            return jobFiles.prepare(client, context.home(), say);
        });
        // A line that the shell puts in the background is quiet, but not by the user's choice.
        tasks = session.exchange(client -> folders().settle(client, files, options.shellLine ? context::say : say));
        return files;
    }

    /** Returns the job's id. Calling it again gives the same job. */
    public String submit(Session session) throws IOException, InterruptedException {
        for (int readings = 1; ; readings++) {
            JobFiles.Prepared files = prepare(session);
            wakeScheduler(session);
            try {
                Submission.Submitted submitted = session.exchange(client -> send(client, files));
                submitted.notes().forEach(context::warn);
                SweepCheck.note(context, session, submitted.job(), loaded, after);
                arrangeEnd(session, submitted.job());
                return submitted.job();
            } catch (RefusedException refused) {
                String task = refused.refusal().task();
                if (refused.code() == Refusal.Code.BAD_INPUT && !task.isEmpty()) {
                    throw new InputException(
                            loaded.locationOf(task), refused.refusal().message());
                }
                if (refused.code() != Refusal.Code.CONFLICT || readings == MOST_READINGS) {
                    throw refused;
                }
                // The other job may have just ended. If not, what is up to date can be told only after it.
                overtaken = true;
                jobFiles = read(readings == 1 ? doubtOfAfter() : OVERTAKEN);
                prepared = null;
            }
        }
    }

    /** It starts while the inputs travel, and may have left again if that took long. */
    private void wakeScheduler(Session session) throws IOException, InterruptedException {
        if (options.scheduler == null && System.nanoTime() - wakeAgainAt >= 0) {
            session.wakeScheduler();
            wakeAgainAt = System.nanoTime() + SCHEDULER_STAYS.toNanos();
        }
    }

    private void arrangeEnd(Session session, String job) throws IOException, InterruptedException {
        String target = options.failures.onEnd;
        if (target != null) {
            Task asTask = Task.builder(job, new Command.Shell(target)).build();
            OnEnd.arrange(
                    context, session, job, target, SubmitterEnvironment.filter(context.environment(), List.of(asTask)));
        }
    }

    private Submission.Submitted send(Client client, JobFiles.Prepared files) throws IOException {
        if (!client.equals(uploadedOn)) {
            Uploads.send(client, "", "", files.uploaded(), new Folder(loaded.folder(), Rights.OWN));
            uploadedOn = client;
        }
        if (attachedFrom != null) {
            Uploads.send(client, "", "", attached, attachedFrom, bytes -> {});
        }
        List<Submission.AddTasks> parts = new ArrayList<>();
        // An older manager gets every task spelt out.
        List<Task> all =
                Ability.PACKED_TASKS.isIn(client.welcome().abilities()) ? tasks : Collections.unmodifiableList(tasks);
        int sent = 0;
        while (all.size() - sent > TASKS_PER_MESSAGE || TaskPages.packedAt(all, sent) != null) {
            List<Task> part = TaskPages.part(all, sent, TASKS_PER_MESSAGE);
            List<AlikeTasks> packed = TaskPages.packedIn(part);
            parts.add(new Submission.AddTasks(
                    key, packed.isEmpty() ? part : List.of(), jobFiles.makings(sent, sent + part.size()), packed));
            sent += part.size();
        }
        client.callEach(parts);
        Submission.Submitted submitted = client.call(new Submission.Submit(
                key,
                files.spec(),
                tasks.subList(sent, tasks.size()),
                Stream.concat(files.files().stream(), attached.stream()).toList(),
                files.reused(),
                jobFiles.makings(sent, tasks.size()),
                command));
        files.keep(client, submitted.job());
        return submitted;
    }

    private JobSpec spec() {
        TaskTable table = loaded.table();
        return new JobSpec(
                        Objects.requireNonNullElse(options.name, table.name()),
                        loaded.folder().toString(),
                        "",
                        environment(table.tasks()),
                        policy,
                        options.scheduler == null ? context.home().schedulerName() : options.scheduler,
                        maxRunning,
                        after,
                        options.waitForNodes,
                        table.files(),
                        context.home().host())
                .withFailureRules(failureRules);
    }

    private Map<String, String> environment(List<Task> all) {
        Map<String, String> variables = new TreeMap<>(SubmitterEnvironment.filter(context.environment(), all));
        for (Task task : TaskPages.examples(all)) {
            if (task.tty()) {
                variables.put(
                        TerminalSettings.VARIABLE, LocalWindow.settings(context).text());
                break;
            }
        }
        return variables;
    }

    private String choosePolicy() {
        String ofTable = loaded.table().policy();
        if (options.policy != null) {
            return PolicyChoice.resolve(options.policy, context.folder());
        }
        return ofTable == null ? "" : PolicyChoice.resolve(ofTable, loaded.folder());
    }
}
