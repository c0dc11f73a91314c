package org.dandori.manager.core.input;

import java.util.List;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.state.JobGraph;
import org.jspecify.annotations.Nullable;

/** What the core is told. Sessions and tickets are numbers that the driver never uses twice. */
public sealed interface Event {
    /** An authenticated agent has connected. Its first message must be a registration. */
    record AgentConnected(long session, String node, String inviter) implements Event {}

    /** A message from an agent. */
    record AgentSaid(long session, FromAgent message) implements Event {}

    /** An authenticated scheduler has connected. */
    record SchedulerConnected(long session, String user) implements Event {}

    /** A message from a scheduler. */
    record SchedulerSaid(long session, FromScheduler message) implements Event {}

    /** An agent's or a scheduler's connection is gone. */
    record Disconnected(long session) implements Event {}

    /**
     * A {@link JobRequest} or a {@link DomainRequest}. The core checks who may make it, and answers in the end with
     * one {@link Effect.Reply}, {@link Effect.Refuse} or {@link Effect.Load}.
     */
    record Asked(long ticket, Caller caller, Request<?> request, String via) implements Event {
        /** With nothing for the audit log to say of the caller but their name. */
        public Asked(long ticket, Caller caller, Request<?> request) {
            this(ticket, caller, request, "");
        }
    }

    /**
     * A whole submission, answered like {@link Asked}. The driver has stored the tasks under the key, or does so with
     * the next commit; they belong to a job once {@link Change.AddJob} names the key, and are litter otherwise.
     *
     * @param key unique across users: the driver puts the user's name in it
     */
    record Submitted(
            long ticket,
            String user,
            String key,
            JobSpec spec,
            JobGraph graph,
            List<FileEntry> files,
            List<String> reused,
            String command)
            implements Event {
        public Submitted(
                long ticket,
                String user,
                String key,
                JobSpec spec,
                JobGraph graph,
                List<FileEntry> files,
                List<String> reused) {
            this(ticket, user, key, spec, graph, files, reused, "");
        }
    }

    /** An ended job, read back after {@link Effect.Load}. */
    record Loaded(StoredDomain.WholeJob job) implements Event {}

    /** News from the service that moves files. */
    sealed interface AboutFiles extends Event {}

    /** A node has listed and summed files where they lie. */
    record FilesFound(String job, List<FileEntry> files, long arrivals) implements AboutFiles {}

    /** @param holder a node, or {@link FileEntry#HOME} */
    record FilesCopied(String job, String holder, List<FileEntry> files) implements AboutFiles {}

    /**
     * A node is about to send these contents, which must then outlast a restart of the manager.
     *
     * @param node empty if it is not known
     * @param state null unless they are a task's saved state
     */
    record FilesExpected(String job, String node, @Nullable StateUpload state, List<String> digests)
            implements AboutFiles {}

    /** @param cause why the manager cannot take the node's files; empty once it can */
    record UploadDelayed(String job, String node, String cause) implements AboutFiles {}

    /** The driver wants a whole {@link Effect.Pinned}. */
    record PinsWanted() implements AboutFiles {}

    /** A node has found that it sees the job's folder. */
    record FolderSeen(String job, String node) implements AboutFiles {}

    /** @param bandwidth bytes a second to the manager */
    record LinkMeasured(String node, double bandwidth) implements AboutFiles {}

    /** News that bears on whether this is the domain's only manager. */
    sealed interface AboutSuccession extends Event {}

    /** A backup is about to be taken, from which another machine could serve this domain's nodes or users. */
    record BackingUp() implements AboutSuccession {}

    /** The domain has, or lately had, another manager. */
    record OtherManager(ManagerTerm own, ManagerTerm other) implements AboutSuccession {}

    /** An admin has said that no other manager runs. */
    record OnlyManager() implements AboutSuccession {}

    /** The store is being copied to another machine, or that has been given up. */
    record Moving(boolean underWay) implements AboutSuccession {}

    /** The id of the manager's own build. */
    record BuildKnown(String build) implements Event {}

    /** The manager stood still for a while, so that silence from the nodes proves nothing. */
    record Slept() implements Event {}
}
