package org.dandori.cli.job;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.dandori.cli.Session;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Printable;

/** Finds the attempts that made the outputs of reused tasks, in the jobs that they were part of. */
final class EarlierRuns {
    private static final int MOST_TOLD = 5;

    private final Session session;
    private final Set<String> told = new HashSet<>();
    private final Set<String> forgotten = new HashSet<>();

    /** Attempts, and the job that their logs belong to. */
    record Run(String job, List<Attempt> attempts) {}

    EarlierRuns(Session session) {
        this.session = session;
    }

    /** Tells the user whose output follows, or why none does. */
    Run of(TaskStatus reused) throws IOException, InterruptedException {
        Making made = reused.made();
        String task = "Task " + Printable.quote(reused.id()) + " was reused";
        if (made == null) {
            tell("", task + ", and its record does not say which run made its outputs.");
            return new Run("", List.of());
        }
        Optional<List<Attempt>> attempt = find(made);
        String maker = new JobRef(made.job(), made.task()) + " on " + made.node();
        tell(
                made.job() + attempt.isPresent(),
                attempt.isPresent()
                        ? task + "; this is the output of " + maker + ", which made its files."
                        : task + ". Its files were made by " + maker
                                + ", whose logs are no longer in this domain's history.");
        return new Run(made.job(), attempt.orElse(List.of()));
    }

    private Optional<List<Attempt>> find(Making made) throws IOException, InterruptedException {
        if (!made.domain().equals(session.welcome().domain()) || forgotten.contains(made.job())) {
            return Optional.empty();
        }
        try {
            return new JobRef(made.job(), made.task())
                    .firstPage(session, List.of(), 1).tasks().stream()
                            .map(TaskStatus::outputAttempts)
                            .filter(attempts -> attempts.stream()
                                    .anyMatch(attempt -> attempt.placements()
                                            .contains(new Attempt.Placement(made.node(), made.run()))))
                            .findFirst();
        } catch (RefusedException refused) {
            if (refused.code() != Refusal.Code.NOT_FOUND && refused.code() != Refusal.Code.FORBIDDEN) {
                throw refused;
            }
            forgotten.add(made.job());
            return Optional.empty();
        }
    }

    /** Once for each earlier job, so that a large sweep is not drowned in notices. */
    private void tell(String subject, String message) {
        if (told.size() < MOST_TOLD && told.add(subject)) {
            session.say(message);
        }
    }
}
