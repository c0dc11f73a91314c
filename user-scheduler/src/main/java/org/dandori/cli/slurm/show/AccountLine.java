package org.dandori.cli.slurm.show;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmState;

/**
 * One line of {@code sacct}: an element, its script, or one of its steps.
 *
 * @param suffix empty for the element itself; else such as {@code .batch}
 * @param end 0 while it lasts
 */
public record AccountLine(
        Row row,
        String suffix,
        String name,
        SlurmState state,
        int exit,
        int signal,
        double start,
        double end,
        double seconds,
        List<String> nodes,
        int tasks,
        int cpus) {
    private static final int SIGNALLED = 128;
    private static final int HIGHEST_SIGNAL = 64;
    private static final int SIGTERM = 15;

    public static List<AccountLine> of(Row row, boolean withSteps) {
        SlurmListing.Run run = row.run();
        // Slurm's accounting has no state between running and ended.
        SlurmState state = row.state() == SlurmState.COMPLETING ? SlurmState.RUNNING : row.state();
        boolean stopped = state == SlurmState.CANCELLED || state == SlurmState.TIMEOUT;
        double end = row.element().end();
        List<AccountLine> lines = new ArrayList<>();
        lines.add(new AccountLine(
                row,
                "",
                row.job().name(),
                state,
                stopped ? 0 : run.exit(),
                stopped ? 0 : run.signal(),
                row.hasRun() ? run.start() : end,
                end,
                run.seconds(),
                run.nodes(),
                0,
                row.cpus()));
        if (withSteps && row.hasRun() && row.details().job().script() != null) {
            boolean killed = stopped || (run.signal() > 0 && state == SlurmState.FAILED);
            lines.add(new AccountLine(
                    row,
                    ".batch",
                    "batch",
                    killed ? SlurmState.CANCELLED : state,
                    run.exit(),
                    run.signal(),
                    run.start(),
                    end,
                    run.seconds(),
                    run.nodes().subList(0, 1),
                    1,
                    row.cpus() / row.job().nodes()));
        }
        for (SlurmListing.Step step : withSteps ? run.steps() : List.<SlurmListing.Step>of()) {
            lines.add(of(row, step));
        }
        return lines;
    }

    private static AccountLine of(Row row, SlurmListing.Step step) {
        double end = step.end() > 0 ? step.end() : row.element().end();
        int status = step.end() == 0 && end > 0 ? SIGNALLED + SIGTERM : step.status();
        boolean signalled = status > SIGNALLED && status <= SIGNALLED + HIGHEST_SIGNAL;
        SlurmState outcome = signalled ? SlurmState.CANCELLED : status == 0 ? SlurmState.COMPLETED : SlurmState.FAILED;
        return new AccountLine(
                row,
                "." + step.number(),
                step.name(),
                end == 0 ? SlurmState.RUNNING : outcome,
                signalled ? 0 : status,
                signalled ? status - SIGNALLED : 0,
                step.start(),
                end,
                (end > 0 ? end : row.now()) - step.start(),
                step.nodes(),
                step.tasks(),
                step.cpus());
    }

    boolean isJob() {
        return suffix.isEmpty();
    }

    /** What is measured is the whole element's, and is shown with its script. */
    boolean isMeasured() {
        return state.ended()
                && (suffix.equals(".batch") || (!isJob() && row.details().job().script() == null));
    }
}
