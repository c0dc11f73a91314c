package org.dandori.agent.run;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.dandori.agent.container.Container;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.LogStore;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Launch;
import org.dandori.agent.terminal.TaskTerminal;
import org.dandori.agent.terminal.Terminals;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.protocol.agent.FromAgent;
import org.jspecify.annotations.Nullable;

/** All that was made ready for a run's process, and is needed until the run's end. */
record StartedRun(
        Assignment assignment,
        @Nullable Workspace workspace,
        Launch launch,
        RunLog log,
        MetricsFile metrics,
        ProcessArguments arguments,
        @Nullable TaskTerminal terminal,
        @Nullable StateSaver saves,
        @Nullable Container container) {

    /** @param hasWorkspace an extension has made its place ready, and must take that over */
    record HandedLaunch(
            @Nullable Account account,
            boolean hasWorkspace,
            List<String> argv,
            Map<String, String> variables,
            String folder,
            List<String> outputs,
            Launch.Limits limits) {}

    void handOver(Notes notes, Handover handover, RunResources node) throws IOException {
        for (Extension extension : node.extensions()) {
            extension.handOver(assignment, notes, handover);
        }
        if (workspace != null) {
            workspace.handOver(notes);
        }
        log.handOver(notes);
        arguments.handOver(notes);
        if (saves != null) {
            saves.handOver(notes);
        }
        if (container != null) {
            container.handOver(notes);
        }
        // Plain log files have only now got their lasting names.
        List<Path> outputs = terminal == null && saves == null ? log.files() : launch.outputs();
        notes.put(new HandedLaunch(
                assignment.account(),
                workspace != null,
                launch.argv(),
                launch.environment(),
                launch.folder().toString(),
                outputs.stream().map(Path::toString).toList(),
                launch.limits()));
    }

    static StartedRun takeOver(
            Notes notes, RunControls run, RunResources node, Executor helpers, Consumer<FromAgent> manager)
            throws IOException, RunException {
        HandedLaunch handed = notes.get(HandedLaunch.class);
        Assignment assignment = new Assignment(run.start, run.job, handed.account());
        Workspace workspace = null;
        for (Extension extension : node.extensions()) {
            Workspace own = extension.takeOver(assignment, notes);
            workspace = own != null ? own : workspace;
        }
        if (handed.hasWorkspace() && workspace == null) {
            throw new IOException("nothing here knows the folder of run " + run.start.run());
        }
        RunLog log = node.logs().takeOver(new LogStore.Key(run.start.job(), run.start.run()), notes);
        StateSaver saves = run.canSave() ? new StateSaver(run, assignment, node, log, helpers, manager) : null;
        if (saves != null) {
            saves.takeOver(notes);
        } else if (notes.find(StateSaver.HandedSaving.class).isPresent()) {
            throw new IOException("CRIU does not work for this build, and run " + run.start.run() + " needs it");
        }
        ProcessArguments arguments = new ProcessArguments(assignment, node);
        arguments.takeOver(notes);
        return new StartedRun(
                assignment,
                workspace,
                new Launch(
                        handed.argv(),
                        handed.variables(),
                        Path.of(handed.folder()),
                        handed.outputs().stream().map(Path::of).toList(),
                        handed.account(),
                        handed.limits(),
                        ProcessSettings.in(run.job.spec().env())),
                log,
                new MetricsFile(assignment, node),
                arguments,
                Terminals.takeOverFor(node.extensions(), assignment, log, notes),
                saves,
                node.containers().takeOver(assignment, notes));
    }
}
