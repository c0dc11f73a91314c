package org.dandori.engine.ends;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.dandori.internal.protocol.job.JobSummary;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that tells of a job's end. Users' programs rely on these names.
 *
 * @param state {@code unknown} if the job left the history before its submitter's machine was back
 * @param text all of it in a sentence, under the name that chat services look for
 */
record EndReport(
        String id,
        String name,
        String user,
        String state,
        String folder,
        double submitted,
        double ended,
        JobSummary.@Nullable Counts counts,
        String text) {
    static EndReport of(JobSummary job) {
        JobSummary.Counts counts = job.counts();
        String title = "Job " + job.id() + (job.name().isEmpty() ? "" : " (" + job.name() + ")");
        String text = title + " " + job.state().word() + ": " + counts.done() + " of " + counts.total() + " tasks done"
                + (counts.failed() == 0 ? "" : ", " + counts.failed() + " failed") + ".";
        return new EndReport(
                job.id(),
                job.name(),
                job.user(),
                job.state().word(),
                job.folder(),
                job.submitted(),
                job.ended(),
                counts,
                text);
    }

    static EndReport unknown(EndAction action, String user) {
        return new EndReport(
                action.job(),
                "",
                user,
                "unknown",
                action.folder(),
                action.submitted(),
                0,
                null,
                "Job " + action.job() + " is no longer in the domain's history.");
    }

    /** With every field, also those that are 0. */
    byte[] json() throws IOException {
        return (new ObjectMapper().writeValueAsString(this) + "\n").getBytes(StandardCharsets.UTF_8);
    }
}
