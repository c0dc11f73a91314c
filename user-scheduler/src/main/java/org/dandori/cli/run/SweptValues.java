package org.dandori.cli.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.OwnFolder;
import org.dandori.internal.format.table.SweptFiles;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.text.Printable;

/**
 * Checks that a job has not changed the values that its own sweeps were made from. They are noted in the job's folder,
 * since the command that sees the job end need not be the one that read its table.
 */
final class SweptValues {
    record SweepNote(List<SweptFiles> sweeps) {}

    private SweptValues() {}

    static void note(Context context, JobSummary job, List<SweptFiles> sweeps) {
        try {
            OwnFolder.make(notes(job));
            Disk.replace(noteOf(job), Json.bytes(new SweepNote(sweeps)));
        } catch (IOException e) {
            context.warn("nothing will check whether the job changes its sweeps' values: " + Disk.explain(e));
        }
    }

    /** For a job that is done. Values that stand are not looked at again, so a later edit does not fail the job. */
    static boolean stillStand(Context context, JobSummary job) throws IOException {
        Path note = noteOf(job);
        if (!Files.isReadable(note)) {
            return true;
        }
        List<SweptFiles> changed = Json.read(Files.readAllBytes(note), SweepNote.class).sweeps().stream()
                .filter(sweep -> sweep.haveChanged(Path.of(job.folder())))
                .toList();
        for (SweptFiles sweep : changed) {
            context.say(
                    Printable.line(sweep.where()) + ": the values of " + Printable.quote(sweep.name())
                            + " have changed since job " + job.id()
                            + " was submitted, and its tasks ran for the earlier ones. The results are not whole; run the table again.");
        }
        if (changed.isEmpty()) {
            note.toFile().delete();
        }
        return changed.isEmpty();
    }

    private static Path notes(JobSummary job) {
        return Path.of(job.folder(), FilePaths.OWN, "swept");
    }

    /** The folder outlives the domain, and another domain counts its jobs from 1 again. */
    private static Path noteOf(JobSummary job) {
        return notes(job).resolve(job.id() + "-" + (long) job.submitted());
    }
}
