package org.dandori.remote.slurm;

import java.io.IOException;
import java.util.List;
import org.dandori.internal.wire.Invite;

/** What a pool asks of Slurm. A failure's message is Slurm's own. */
interface Cluster {
    /** Queues an agent that will join with the invite, and returns the job's id. */
    String submit(Invite invite) throws IOException;

    /** The pool's jobs, with those that ended in the last few minutes. */
    List<Allocation> list() throws IOException;

    void cancel(String id) throws IOException;

    /** The last line that a job printed; empty if none. */
    String lastWords(String id) throws IOException;
}
