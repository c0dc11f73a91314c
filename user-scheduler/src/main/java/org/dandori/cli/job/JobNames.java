package org.dandori.cli.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.text.Printable;

/** Finds the job that a user means by its name. A number is always an id, and costs no request. */
public final class JobNames {
    private static final int MOST_LISTED = 8;

    private JobNames() {}

    /** What is to be done with the job, which decides how far a name that several jobs have is guessed at. */
    public enum Use {
        /** The latest is taken, and the user is told. */
        LOOK,
        /** It bears only on a job that has not ended, so there must be no two of those. */
        CONTROL,
        /** Only the latest may have tasks to run again. */
        RETRY
    }

    /** The id; or the text as it is, for the manager to refuse, if the user has no job of that name. */
    public static String idOf(Session session, String typed, Use use) throws IOException, InterruptedException {
        if (isId(typed)) {
            return typed;
        }
        List<JobSummary> named = session.call(new DomainRequest.ListJobs(false, true, 0, typed)).jobs().stream()
                .filter(job -> job.name().equals(typed))
                .toList();
        if (named.size() < 2) {
            return named.isEmpty() ? typed : named.get(0).id();
        }
        JobSummary latest = named.get(0);
        List<JobSummary> concerned =
                named.stream().filter(job -> isConcerned(job, use)).toList();
        if (concerned.size() > 1 || (use == Use.RETRY && !concerned.isEmpty() && !concerned.contains(latest))) {
            throw new RefusedException(
                    Refusal.Code.BAD_INPUT,
                    "several of your jobs are named " + Printable.quote(typed) + ": "
                            + listed(use == Use.RETRY ? named : concerned) + "; give the id of the one that you mean");
        }
        JobSummary chosen = concerned.isEmpty() ? latest : concerned.get(0);
        String which = use == Use.CONTROL && !concerned.isEmpty() ? "the one that has not ended" : "the latest";
        session.say("Several of your jobs are named " + Printable.quote(typed) + ": " + listed(named) + ". Taking "
                + chosen.id() + ", " + which + ".");
        return chosen.id();
    }

    /** For the jobs that a new one is to wait for. */
    public static List<String> idsOf(Context context, List<String> typed) throws IOException, InterruptedException {
        List<String> ids = new ArrayList<>();
        try (Session session = context.connect()) {
            for (String each : typed) {
                ids.add(idOf(session, each, Use.CONTROL));
            }
        }
        return ids;
    }

    private static boolean isId(String typed) {
        for (int i = 0; i < typed.length(); i++) {
            if (typed.charAt(i) < '0' || typed.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    private static boolean isConcerned(JobSummary job, Use use) {
        JobSummary.Counts counts = job.counts();
        return switch (use) {
            case LOOK -> false;
            case CONTROL -> !job.state().ended();
            case RETRY -> counts.failed() + counts.skipped() + counts.cancelled() > 0;
        };
    }

    private static String listed(List<JobSummary> jobs) {
        return Words.some(
                jobs.stream()
                        .map(job -> job.id() + " (" + job.state().word() + ")")
                        .toList(),
                MOST_LISTED);
    }
}
