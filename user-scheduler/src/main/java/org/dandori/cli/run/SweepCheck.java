package org.dandori.cli.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobRef;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.OwnFolder;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.format.table.SweptFiles;
import org.dandori.internal.json.Json;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Printable;

/**
 * Checks that a job has not changed the values that its own sweeps were made from. They are noted in the job's folder,
 * since the command that sees the job end need not be the one that read its table.
 */
final class SweepCheck {
    record SweepNote(List<SweptFiles> sweeps) {}

    private SweepCheck() {}

    /** @param after the jobs that it comes after, whose results are no better than their values */
    static void note(Context context, Session session, String id, LoadedTable loaded, List<String> after)
            throws IOException, InterruptedException {
        List<SweptFiles> sweeps = new ArrayList<>(loaded.sweptOutputs());
        for (String earlier : after) {
            if (Files.isDirectory(notes(loaded.folder().toString()))) {
                JobSummary summary = summaryOf(session, earlier);
                sweeps.addAll(summary.folder().equals(loaded.folder().toString()) ? noted(summary) : List.of());
            }
        }
        if (!sweeps.isEmpty()) {
            write(context, summaryOf(session, id), sweeps.stream().distinct().toList());
        }
    }

    private static JobSummary summaryOf(Session session, String job) throws IOException, InterruptedException {
        return new JobRef(job, "").firstPage(session, List.of(), 0).summary();
    }

    private static void write(Context context, JobSummary job, List<SweptFiles> sweeps) {
        try {
            OwnFolder.make(notes(job.folder()));
            Disk.replace(noteOf(job), Json.bytes(new SweepNote(sweeps)));
        } catch (IOException e) {
            context.warn("nothing will check whether the job changes its sweeps' values: " + Disk.explain(e));
        }
    }

    private static List<SweptFiles> noted(JobSummary job) throws IOException {
        try {
            return Files.isReadable(noteOf(job))
                    ? Json.read(Files.readAllBytes(noteOf(job)), SweepNote.class)
                            .sweeps()
                    : List.of();
        } catch (NoSuchFileException justFoundToStand) {
            return List.of();
        }
    }

    /** Once they have stood for a job that is done, they are forgotten, so that a later edit does not fail it. */
    static boolean stillStand(Context context, JobSummary job) throws IOException {
        List<SweptFiles> sweeps = noted(job);
        if (sweeps.isEmpty()) {
            return true;
        }
        List<SweptFiles> changed = sweeps.stream()
                .filter(sweep -> sweep.haveChanged(Path.of(job.folder())))
                .toList();
        for (SweptFiles sweep : changed) {
            context.say(Printable.line(sweep.where()) + ": the values of " + Printable.quote(sweep.name())
                    + " have changed since the table was read, and its tasks ran for the earlier ones."
                    + " The results are not whole; run the table again.");
        }
        if (changed.isEmpty() && job.state() == State.DONE) {
            noteOf(job).toFile().delete();
        }
        return changed.isEmpty();
    }

    private static Path notes(String folder) {
        return Path.of(folder, FilePaths.OWN, "swept");
    }

    /** The folder outlives the domain, and another domain counts its jobs from 1 again. */
    private static Path noteOf(JobSummary job) {
        return notes(job.folder()).resolve(job.id() + "-" + (long) job.submitted());
    }
}
