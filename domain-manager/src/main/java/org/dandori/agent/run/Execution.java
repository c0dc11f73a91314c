package org.dandori.agent.run;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.dandori.agent.container.Container;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.LogStore;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.LaunchException;
import org.dandori.agent.process.ProcessTree;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.agent.run.RunControls.Intent;
import org.dandori.agent.saving.Criu;
import org.dandori.agent.terminal.TaskTerminal;
import org.dandori.agent.terminal.Terminals;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.paths.RequiredPaths;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Ending.Kind;
import org.dandori.internal.protocol.job.Needs;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Takes one run from its turn to its exit, on the run's own thread, and decides who is to blame for a bad end. */
final class Execution {
    private static final int SIGTERM = 15;
    private static final Duration SHUTDOWN_NOTICE = Duration.ofSeconds(2);

    private static final String LOG_LIMIT = "DANDORI_LOG_LIMIT";

    private final RunControls run;
    private final Task task;
    private final RunResources node;
    private final AgentDisk disk;
    private final Executor helpers;
    private final Consumer<FromAgent> manager;

    private @Nullable Inherited inherited;
    private @Nullable Assignment assignment;
    private @Nullable Workspace workspace;
    private @Nullable StateSaver saves;
    private @Nullable ProcessArguments arguments;
    private @Nullable TaskTerminal terminal;
    private @Nullable Container container;
    private ProcessTree.@Nullable Termination exit;
    private @Nullable SavedState saved;
    private @Nullable MetricsFile metricsFile;
    private MetricsFile.Report metrics = MetricsFile.Report.NONE;
    private List<FileEntry> outputs = List.of();
    private String remark = "";

    private record Outcome(Kind kind, String message) {}

    private record Inherited(StartedRun started, ProcessTree tree) {}

    Execution(RunControls run, RunResources node, AgentDisk disk, Executor helpers, Consumer<FromAgent> manager) {
        this.run = run;
        this.task = run.start.task();
        this.node = node;
        this.disk = disk;
        this.helpers = helpers;
        this.manager = manager;
    }

    /** Makes {@link #perform} go on with a process that the last build started. */
    void takeOver(RunControls.HandedRun handed, Notes notes) throws IOException, RunException {
        StartedRun started = StartedRun.takeOver(notes, run, node, helpers, manager);
        ProcessTree tree = node.launcher().takeOver(started.launch(), notes);
        run.takeOver(handed, tree, started);
        node.gpus().hold(run.start, run);
        inherited = new Inherited(started, tree);
        assignment = started.assignment();
        workspace = started.workspace();
        saves = started.saves();
        arguments = started.arguments();
        metricsFile = started.metrics();
        terminal = started.terminal();
        container = started.container();
    }

    /** Never throws: whatever happens, the run has an exit. */
    FromAgent.Exited perform() {
        Outcome outcome;
        try {
            outcome = inherited == null ? attempt() : goOn(inherited.started(), inherited.tree());
        } catch (RunException refused) {
            outputs = refused.files();
            outcome = new Outcome(refused.kind(), String.valueOf(refused.getMessage()));
        } catch (InterruptedException ended) {
            outcome = stopped("");
        } catch (InputException | InvalidPathException bad) {
            outcome = new Outcome(Kind.FAILED, String.valueOf(bad.getMessage()));
        } catch (IOException | UncheckedIOException failed) {
            outcome = new Outcome(
                    Kind.NODE_FAULT, disk.fault().orElse("the agent could not use its own files: " + failed));
        } catch (RuntimeException | OutOfMemoryError bug) {
            outcome = new Outcome(Kind.NODE_FAULT, "the agent failed: " + bug);
        }
        run.endWaiting();
        node.gpus().release(run.start.run());
        if (exit == null && run.intent().overrides(Intent.LIMIT)) {
            // An interruption can surface as any error.
            outcome = stopped("");
        }
        long[] sizes = new long[2];
        try {
            sizes = tidy(outcome.kind());
        } catch (IOException | RuntimeException failed) {
            outcome = new Outcome(
                    outcome.kind(),
                    (outcome.message() + " Its logs or folder could not be put away: " + failed).strip());
        }
        Ending ending = ending(outcome, sizes).withRemark(remark);
        Assignment accepted = assignment;
        if (accepted != null) {
            node.extensions().forEach(extension -> extension.ended(accepted, ending));
        }
        return new FromAgent.Exited(run.start.run(), ending, saved, outputs, saves != null && saves.unusable());
    }

    private Ending ending(Outcome outcome, long[] sizes) {
        ProcessTree.Termination last = exit;
        return new Ending(
                outcome.kind(),
                last == null || last.signal() != 0 ? null : last.code(),
                last == null || last.signal() == 0 ? null : last.signal(),
                outcome.message(),
                run.seconds(),
                run.cpuSeconds(),
                run.peakMemory(),
                sizes[RunLog.OUTPUT],
                sizes[RunLog.ERRORS],
                "",
                outcome.kind() == Kind.FAILED && run.passedMemory(),
                metrics.json(),
                metrics.fault());
    }

    private long[] tidy(Kind kind) throws IOException {
        Assignment accepted = assignment;
        if (accepted == null) {
            return new long[2];
        }
        long[] sizes;
        try {
            if (terminal != null) {
                terminal.close();
            }
            sizes = node.logs().close(logKey(), run.job.user(), accepted.account());
            remark = workspace == null ? "" : workspace.settle(kind);
        } finally {
            if (container != null) {
                container.close();
            }
            if (arguments != null) {
                arguments.close();
            }
            if (saves != null) {
                saves.close();
            }
            if (metricsFile != null) {
                metricsFile.delete();
            }
            if (workspace != null) {
                workspace.close();
            }
            node.extensions().forEach(extension -> extension.forget(accepted));
        }
        return sizes;
    }

    private Outcome attempt() throws RunException, InterruptedException, IOException {
        Assignment accepted =
                new Assignment(run.start, run.job, node.acceptRule().admit(run.job.user(), run.job.account()));
        assignment = accepted;
        run.beginWaiting(Intent.NONE);
        if (disk.wasFull()) {
            disk.require();
        }
        requirePaths(accepted);
        node.gpus().take(run.start, run);
        Workspace place = prepare(accepted);
        if (place.reused()) {
            outputs = place.collect();
            return new Outcome(Kind.REUSED, "");
        }
        Path folder = place.folder().resolve(task.dir());
        Map<String, String> variables = Invocation.variables(accepted, folder, node);
        MetricsFile reported = new MetricsFile(accepted, node);
        metricsFile = reported;
        reported.clear();
        variables.put(TaskVariables.METRICS, reported.path());
        variables.put(TaskVariables.FOLDER, place.folder().toString());
        variables.compute(
                TaskVariables.STAGED,
                (name, old) -> place.folder().equals(Path.of(run.job.spec().folder())) ? null : "1");
        Task command = task;
        for (Extension extension : node.extensions()) {
            extension.addVariables(accepted, variables);
            command = extension.command(accepted, command);
        }
        RunLog log = node.logs().open(logKey(), run.job.user(), accepted.account(), logLimit(variables));
        if (!task.image().isEmpty()) {
            container = node.containers().open(accepted, place, log::note);
        }
        arguments = new ProcessArguments(accepted, node);
        List<String> argv = arguments.of(command);
        terminal = Terminals.openFor(node.extensions(), accepted, log, variables);
        List<Path> files = terminal == null ? log.files() : terminal.outputs();
        if (run.canSave()) {
            log.name();
            StateSaver state = new StateSaver(run, accepted, node, log, helpers, manager);
            saves = state;
            state.prepare();
            files = new ArrayList<>(log.files());
            if (state.snapshots()) {
                files.add(state.statusFile());
                argv = Criu.wrap(argv);
            } else {
                variables.put("DANDORI_CHECKPOINT_DIR", state.checkpointFolder().toString());
            }
        }
        Launch.Limits limits = new Launch.Limits(run.start.cpus(), node.capped() && !task.exclusive(), task.memory());
        Launch launch = new Launch(
                argv,
                variables,
                folder,
                files,
                accepted.account(),
                limits,
                ProcessSettings.in(run.job.spec().env()));
        if (container != null) {
            launch = container.around(
                    launch, node.checkpoints().resolveSibling(""), node.gpus().givenTo(run.start));
        }
        return conclude(
                new StartedRun(accepted, workspace, launch, log, reported, arguments, terminal, saves, container),
                null);
    }

    private Outcome goOn(StartedRun started, ProcessTree tree) throws RunException, InterruptedException, IOException {
        if (tree.lostItsParent()) {
            // Whatever it makes of that signal, even an exit with 0, is no result.
            tree.kill();
            run.end(Intent.ABANDON);
            started.log()
                    .note(
                            "its program had asked to be signalled when its parent ends, which the upgrade of the agent set off");
        }
        return conclude(started, await(started, tree));
    }

    /** @param first null if the process is to be started */
    private Outcome conclude(StartedRun started, @Nullable Outcome first)
            throws RunException, InterruptedException, IOException {
        Assignment accepted = started.assignment();
        Workspace place = place();
        Launch launch = started.launch();
        RunLog log = started.log();
        Outcome outcome = first;
        while (outcome == null) {
            outcome = await(started, startOnce(launch, log));
        }
        metrics = started.metrics().read();
        if (!metrics.fault().isEmpty()) {
            log.note(metrics.fault());
        }
        if (outcome.kind() == Kind.FAILED) {
            diagnose(accepted, launch, log);
            place.finish(ending(outcome, new long[2]));
        } else if (outcome.kind() == Kind.DONE) {
            for (Extension extension : node.extensions()) {
                extension.verify(accepted);
            }
            place.ran(ending(outcome, new long[2]));
            outputs = collect(place);
            return new Outcome(Kind.DONE, place.remark());
        }
        return outcome;
    }

    private void requirePaths(Assignment accepted) throws RunException {
        for (String path : RequiredPaths.of(task)) {
            File file = Path.of(run.job.spec().folder()).resolve(path).toFile();
            if (!accepted.asUser(file::exists)) {
                throw new RunException(Kind.UNFIT_ALIKE, "the required path " + file + " does not exist");
            }
        }
    }

    private Workspace prepare(Assignment accepted) throws RunException, InterruptedException {
        for (Extension extension : node.extensions()) {
            workspace = extension.prepare(accepted);
            if (workspace != null) {
                break;
            }
        }
        return place();
    }

    private Workspace place() {
        return workspace != null ? workspace : () -> Path.of(run.job.spec().folder());
    }

    /** Finished work is worth more than a move: only an outright stop interrupts this. */
    private List<FileEntry> collect(Workspace place) throws RunException, InterruptedException {
        run.beginWaiting(Intent.ABANDON);
        return place.collect();
    }

    private LogStore.Key logKey() {
        return new LogStore.Key(run.start.job(), run.start.run());
    }

    private long logLimit(Map<String, String> variables) {
        String chosen = variables.get(LOG_LIMIT);
        try {
            return chosen == null ? node.logLimit() : Sizes.parse(chosen);
        } catch (InputException bad) {
            throw new InputException(LOG_LIMIT + ": " + bad.getMessage(), bad);
        }
    }

    private ProcessTree startOnce(Launch launch, RunLog log) throws RunException, InterruptedException, IOException {
        StateSaver state = saves;
        run.awaitThaw();
        run.endWaiting();
        if (container != null) {
            container.reset();
        }
        List<String> restore = state == null ? List.of() : state.restoreCommand(launch.outputs());
        ProcessTree tree = start(
                restore.isEmpty()
                        ? launch
                        : new Launch(
                                restore,
                                Map.of("PATH", ProgramSearch.DEFAULT_PATH, Launch.MARK, launch.mark()),
                                Path.of("/"),
                                launch.outputs(),
                                null,
                                launch.limits(),
                                ProcessSettings.NONE));
        if (container != null) {
            tree.expectContainer(container.started());
        }
        run.attach(tree, log, state == null ? null : state.snapshotter(tree, launch.outputs()));
        return tree;
    }

    /** Waits for the process. Null means that it is to be started again. */
    private @Nullable Outcome await(StartedRun started, ProcessTree tree)
            throws RunException, InterruptedException, IOException {
        StateSaver state = saves;
        if (terminal != null) {
            terminal.started(tree);
        }
        run.awaitEnd(tree, started);
        ProcessTree.Termination ended = tree.await();
        Intent intent = run.detach(ended);
        if (terminal != null) {
            terminal.close();
        }
        // Slurm and a shutdown signal the agent and its tasks together. A task that is first to die has not failed.
        if (intent == Intent.NONE && (ended.signal() == SIGTERM || ended.code() == 128 + SIGTERM)) {
            intent = run.awaitIntent(SHUTDOWN_NOTICE);
        }
        if (container != null && intent == Intent.NONE && !ended.outOfMemory()) {
            container.requireStarted(started.log()::lastErrors);
        }
        exit = ended;

        if (state != null && state.snapshots()) {
            if (state.dumped()) {
                return park(state);
            }
            if (!intent.overrides(Intent.PERIODIC) && state.restoreFailed()) {
                return null;
            }
            String status = Files.readString(state.statusFile()).strip();
            ended = status.matches("[0-9]{1,3}")
                    ? new ProcessTree.Termination(Integer.parseInt(status), 0, 0, 0, ended.outOfMemory())
                    : new ProcessTree.Termination(
                            0, ended.signal() == 0 ? 9 : ended.signal(), 0, 0, ended.outOfMemory());
            exit = ended;
        }
        boolean checkpointed = state != null && !state.snapshots() && ended.code() == ShellText.CHECKPOINTED;
        boolean succeeded = ended.code() == 0 && ended.signal() == 0;
        if (intent == Intent.LIMIT) {
            return new Outcome(Kind.FAILED, run.complaint());
        }
        if (intent.overrides(Intent.LIMIT)) {
            return stopped("");
        }
        // A script goes on after one of its programs was killed for memory, and what it then makes is partial.
        if (succeeded && !ended.outOfMemory()) {
            return new Outcome(Kind.DONE, "");
        }
        if (state != null && checkpointed) {
            return afterCheckpoint(state, started.log());
        }
        if (ended.outOfMemory()) {
            String asked = Sizes.format(task.memory());
            return new Outcome(
                    Kind.FAILED,
                    "it asked for " + asked + " of memory, used all " + asked + " and was killed for taking more");
        }
        if (state != null && intent != Intent.NONE && !state.snapshots()) {
            String message =
                    "it was sent SIGTERM to make it save, and did not exit with 85 as 'migrate: checkpoint' promises";
            return intent == Intent.SAVE ? stopped(message) : new Outcome(Kind.FAILED, message);
        }
        return state != null && intent == Intent.SAVE ? stopped(state.dumpFailure()) : new Outcome(Kind.FAILED, "");
    }

    private @Nullable Outcome afterCheckpoint(StateSaver state, RunLog log) throws RunException, InterruptedException {
        if (run.intent().overrides(Intent.PERIODIC)) {
            return park(state);
        }
        try {
            state.parkInBackground();
        } catch (IOException unreadable) {
            log.note("the checkpoint could not be sent to the manager: " + unreadable);
        }
        run.carryOn();
        try {
            run.awaitThaw();
            return null;
        } catch (InterruptedException ended) {
            return park(state);
        }
    }

    private Outcome park(StateSaver state) throws RunException, InterruptedException {
        run.beginWaiting(Intent.SAVE);
        try {
            saved = state.park();
            return new Outcome(Kind.SAVED, "");
        } catch (IOException | RefusedException failed) {
            return stopped("its saved state could not be parked: " + failed.getMessage());
        }
    }

    private ProcessTree start(Launch launch) throws RunException {
        try {
            return node.launcher().start(launch);
        } catch (LaunchException failed) {
            Kind kind = switch (failed.blame()) {
                case MISSING -> Kind.UNFIT_ALIKE;
                case COMMAND -> Kind.FAILED;
                case MACHINE -> Kind.NODE_FAULT;
            };
            throw new RunException(kind, String.valueOf(failed.getMessage()));
        }
    }

    /** Throws if a failure is not the task's own: the node's disk is full, or its shell did not find its program. */
    private void diagnose(Assignment accepted, Launch launch, RunLog log) throws RunException {
        if (exit == null || run.intent() != Intent.NONE) {
            return;
        }
        disk.require();
        String program = Needs.of(task).program();
        // What an image lacks, it lacks on every node.
        boolean notRun = container == null && (exit.code() == 126 || exit.code() == 127);
        if (notRun && ShellText.complainsOf(log.lastErrors(), program)) {
            // A setup may have changed the PATH or the folder, so then the shell's word has to do.
            String problem = task.setup().isBlank()
                    ? accepted.asUser(
                            () -> ProgramSearch.problem(launch, program).orElse(""))
                    : "the program " + program + " cannot be run, even after the setup";
            if (!problem.isEmpty()) {
                throw new RunException(Kind.UNFIT_ALIKE, problem);
            }
        }
        for (String manager : ShellText.MANAGER_NAMES) {
            if (notRun
                    && task.setup().contains(manager + " activate")
                    && ShellText.complainsOf(log.lastErrors(), manager)) {
                throw new RunException(Kind.UNFIT_ALIKE, "the setup's " + manager + " is not on the PATH");
            }
        }
    }

    private Outcome stopped(String message) {
        return new Outcome(run.intent() == Intent.ABANDON ? Kind.ABANDONED : Kind.STOPPED, message);
    }
}
