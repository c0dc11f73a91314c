package org.dandori.agent.run;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.agent.process.Proc;
import org.dandori.agent.process.ProcessTree;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.slurm.Recipients;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.slurm.SlurmVariables;

/** Signals the processes of a Slurm job's element as Slurm would. Its user locks it. */
final class SlurmSignals {
    /** A warning that is due from the start waits this long, so that there is a handler to take it. */
    private static final double TIME_TO_SET_HANDLERS = 30;

    private static final int SIGTERM = 15;

    private final SlurmJob job;
    private final boolean runsScript;
    private final double limit;
    private boolean warned;

    SlurmSignals(SlurmJob job, ToAgent.Start start) {
        this.job = job;
        runsScript = job.script() != null && start.rank() == 0;
        limit = start.task().timeout();
    }

    /** @param seconds how long it has run */
    void warnIfDue(ProcessTree tree, double seconds) {
        SlurmJob.Warning warning = job.warning();
        if (warned || warning == null || limit == 0) {
            return;
        }
        double due = limit > warning.lead() ? limit - warning.lead() : Math.min(TIME_TO_SET_HANDLERS, limit / 2);
        // Without a lead it must still come before the limit's own signal.
        if (seconds >= Math.min(due, limit - 1)) {
            warned = true;
            send(tree, warning.signal(), warning.recipients(), "");
        }
    }

    boolean hasWarned() {
        return warned;
    }

    void noteWarned() {
        warned = true;
    }

    /** @param step empty for all of them */
    void send(ProcessTree tree, int signal, Recipients recipients, String step) {
        List<Long> chosen = new ArrayList<>();
        Set<Long> inStep = new HashSet<>();
        for (long pid : tree.pids()) {
            String own = Proc.variable((int) pid, SlurmVariables.STEP);
            Proc.Status status = Proc.status((int) pid);
            // A process that has cleared its variables is still known by its parent.
            if (own.isEmpty()
                    ? status != null && inStep.contains((long) status.parent())
                    : step.isEmpty() || own.equals(step)) {
                inStep.add(pid);
            }
            boolean wanted = switch (recipients) {
                case STEPS -> inStep.contains(pid);
                case SCRIPT -> runsScript && pid == tree.pid();
                case ALL -> runsScript || inStep.contains(pid);
            };
            if (wanted && (recipients == Recipients.SCRIPT || !isSrun(pid))) {
                chosen.add(pid);
            }
        }
        tree.signal(signal, chosen);
    }

    /** The steps have their grace even if the script dies at once, and {@code srun} passes on their last output. */
    void terminate(ProcessTree tree) {
        tree.awaitAlso(SlurmVariables.SRUN);
        tree.signal(SIGTERM, tree.pids().stream().filter(pid -> !isSrun(pid)).toList());
        tree.thaw();
    }

    private static boolean isSrun(long pid) {
        return !Proc.variable((int) pid, SlurmVariables.SRUN).isEmpty();
    }
}
