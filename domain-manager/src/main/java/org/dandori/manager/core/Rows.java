package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;

/** Turns the core's state into the rows that are stored. {@link Recovery} goes the other way. */
final class Rows {
    private Rows() {}

    static Stored.NodeRow of(NodeEntry node) {
        return new Stored.NodeRow(
                node.name,
                node.inviter,
                node.life,
                node.inventory,
                node.admission,
                node.letFinish,
                node.pausedUntil,
                node.groupSetting,
                node.labelSetting,
                node.speedSetting,
                node.rules,
                node.lastHeard);
    }

    static Stored.JobRow of(JobEntry job) {
        return new Stored.JobRow(
                job.key, job.summary(), job.scheduler, job.cancelled, job.held, job.gated, job.reread, job.retained);
    }

    static Stored.TaskRow of(TaskEntry task) {
        // Being skipped follows from other rows, and would be wrong here after a retry of those.
        State state = task.state == State.SKIPPED ? State.WAITING : task.state;
        List<Stored.LiveRow> live = task.live.isEmpty()
                ? List.of()
                : task.live.stream().map(Rows::of).toList();
        return new Stored.TaskRow(
                task.index,
                state,
                task.attemptCount,
                task.attempts,
                live,
                task.failures,
                task.losses,
                task.reused,
                task.reason,
                task.held,
                task.parked,
                task.saved,
                task.parent,
                task.batch,
                task.planned,
                task.revised ? new JobRequest.Revision(task.spec.id(), task.spec.inputs(), task.spec.found()) : null);
    }

    private static Stored.LiveRow of(LiveAttempt attempt) {
        List<Stored.RunRow> runs = new ArrayList<>(attempt.runs.size());
        for (Run run : attempt.runs) {
            runs.add(new Stored.RunRow(
                    run.number,
                    run.node.name,
                    run.rank,
                    run.amount.cpus(),
                    run.gpus,
                    run.predecessor == null ? 0 : run.predecessor.number));
        }
        return new Stored.LiveRow(
                attempt.toRecord(0, null), runs, attempt.frozen, attempt.joining, attempt.stop, attempt.verdict);
    }
}
