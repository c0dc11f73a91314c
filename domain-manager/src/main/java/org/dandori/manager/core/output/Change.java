package org.dandori.manager.core.output;

import java.util.List;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.table.Task;

/** What the store must record. All changes of one {@link Outcome} go into one transaction. */
public sealed interface Change {
    /** What a driver stores for itself, and the core knows nothing of. */
    non-sealed interface OfDriver extends Change {}

    /** Replaces the one domain row. */
    record PutDomain(Stored.DomainRow domain) implements Change {}

    /** Replaces the one such row. */
    record PutSuccession(Stored.SuccessionRow succession) implements Change {}

    /** Keyed by name. */
    record PutUser(Stored.UserRow user) implements Change {}

    /**
     * A removed user goes by an alias from now on, in all that the core does not write again itself. The rows of their
     * use by the hour are deleted, and follow under the alias.
     */
    record RenameUser(String name, String alias) implements Change {}

    /** Keyed by name. */
    record PutNode(Stored.NodeRow node) implements Change {}

    /** The node's credential goes in the same transaction. */
    record DeleteNode(String name) implements Change {}

    /** A new line of the audit log. */
    record AddAudit(Audit.Entry entry) implements Change {}

    /** Keyed by user and hour. */
    record PutUsage(Stored.UsageRow usage) implements Change {}

    /** So much more has been used. The core never reads the sums back. */
    record AddUse(Stored.UseKey key, Use use) implements Change {}

    /** A new job, whose tasks lie under the key. Its first {@link PutJob} follows. */
    record AddJob(String job, String key, JobSpec spec) implements Change {}

    /** Replaces what {@link AddJob} stored. */
    record PutSpec(String job, JobSpec spec) implements Change {}

    /** Keyed by the job's id. */
    record PutJob(Stored.JobRow job) implements Change {}

    /** Tasks added at run time, to be read back after the job's earlier ones. */
    record AppendTasks(String job, String key, int firstIndex, List<Task> tasks) implements Change {}

    /** Keyed by job and index. */
    record PutTask(String job, Stored.TaskRow task) implements Change {}

    /** Keyed by job and path. */
    record PutFile(String job, FileEntry file) implements Change {}

    /** One file is no longer the job's. */
    record DeleteFile(String job, String path) implements Change {}

    /** Keyed by all of the pin. */
    record PutPin(Pin pin) implements Change {}

    /** The content may have other pins. */
    record DeletePin(Pin pin) implements Change {}

    /** The job with all its tasks and files. */
    record DeleteJob(String job) implements Change {}
}
