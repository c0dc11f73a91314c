package org.dandori.manager.store;

import java.util.List;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobGraph;

/** Puts a job together again from its rows. */
final class JobReader {
    private JobReader() {}

    static StoredDomain.WholeJob read(Database database, Stored.JobRow row) {
        String job = row.summary().id();
        List<JobSpec> specs = database.records(JobSpec.class, "SELECT spec FROM submissions WHERE job = ?", job);
        if (specs.isEmpty()) {
            throw StoreException.damaged(database.file, "job " + job + " has no submission", null);
        }
        TaskPages tasks = new TaskPages();
        database.records(
                        Chunk.class,
                        "SELECT tasks FROM chunks JOIN submissions USING (draft) WHERE job = ? ORDER BY first",
                        job)
                .forEach(chunk -> chunk.addTo(tasks));
        try {
            return new StoredDomain.WholeJob(
                    row,
                    specs.get(0),
                    JobGraph.of(tasks),
                    database.records(Stored.TaskRow.class, "SELECT body FROM tasks WHERE job = ? ORDER BY place", job),
                    database.records(FileEntry.class, "SELECT body FROM files WHERE job = ?", job));
        } catch (InputException e) {
            throw StoreException.damaged(database.file, "job " + job + ": " + e.getMessage(), e);
        }
    }
}
