package org.dandori.cli.failures;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.dandori.cli.Values;
import org.dandori.engine.ends.EndAction;
import org.dandori.internal.protocol.job.FailureRules;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code run} and {@code submit} that say what failures mean to the job, and who is told of its end. */
public final class FailureOptions {
    @Option(
            names = "--max-failures",
            order = 10,
            paramLabel = "N",
            description = "Start no more tasks once N have failed. Those that are running finish.")
    public @Nullable String maxFailures;

    @Option(names = "--stop-running", order = 11, description = "With --max-failures: cancel the running tasks too.")
    public boolean stopRunning;

    @Option(
            names = "--halt",
            order = 11,
            paramLabel = "WHEN,fail=N",
            description = "The same as GNU parallel writes it: WHEN is soon, or now to cancel the running tasks.")
    public @Nullable String halt;

    @Option(
            names = "--after-failure",
            order = 12,
            paramLabel = "JOB",
            split = ",",
            description = "Start when this job has ended, and only if it did not succeed.")
    public List<String> afterFailure = new ArrayList<>();

    @Option(
            names = "--on-end",
            order = 13,
            paramLabel = "CMD|URL",
            description =
                    "When the job ends, run this command here, with $DANDORI_JOB and $DANDORI_STATE, or post JSON to this URL.")
    public @Nullable String onEnd;

    /** {@code --after-any}, which is read with the options for task fields. */
    public List<String> afterAny = List.of();

    /**
     * @param after the jobs that must succeed
     * @param tasks how many this job has
     */
    public FailureRules rules(List<String> after, int tasks) {
        if (halt != null && maxFailures != null) {
            throw new InputException("give either --halt or --max-failures");
        }
        if (onEnd != null) {
            EndAction.check(onEnd);
        }
        if (stopRunning && maxFailures == null) {
            throw new InputException("--stop-running goes with --max-failures N");
        }
        for (String job : afterFailure) {
            if (after.contains(job)) {
                throw new InputException(
                        "job " + Printable.quote(job) + " cannot be given to both --after and --after-failure");
            }
        }
        int limit = maxFailures == null
                ? 0
                : Values.parse("--max-failures", maxFailures, typed -> Numbers.parseWhole(typed, 1));
        Halt giveUp = halt == null ? new Halt(limit, stopRunning) : Halt.parse(halt, tasks);
        return new FailureRules(
                afterAny.stream().filter(job -> !after.contains(job)).toList(),
                List.copyOf(afterFailure),
                giveUp.failures(),
                giveUp.now());
    }

    /** All the jobs that this one waits for, beginning with those that must succeed. */
    public List<String> earlierJobs(List<String> after) {
        List<String> all = new ArrayList<>(after);
        all.addAll(afterAny);
        all.addAll(afterFailure);
        return List.copyOf(new LinkedHashSet<>(all));
    }
}
