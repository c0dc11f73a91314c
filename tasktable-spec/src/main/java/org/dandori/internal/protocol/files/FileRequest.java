package org.dandori.internal.protocol.files;

import java.util.List;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.wire.Endpoint;
import org.jspecify.annotations.Nullable;

/** What commands and agents ask of the manager about files. Contents are kept apart by user and named by checksum. */
public sealed interface FileRequest<R> extends Request<R> {
    /** The most files in one request or answer, except that one task's outputs are never split. */
    int BATCH = 1000;

    /** A smaller file is not worth waiting for a neighbour, nor dialling one if the manager has it. */
    long SMALL_BYTES = 1 << 20;

    /** Pinned until the run ends, by when the job's catalogue names those that count. */
    String FOR_JOB = "job";

    /** As {@link #FOR_JOB}, for undeclared files, which do not wait for room. */
    String FOR_FETCH = "fetch";

    /** A file's content. */
    record Content(String digest, long size) {
        public static Content of(FileEntry file) {
            return new Content(file.digest(), file.size());
        }
    }

    /**
     * From a submitter: which nodes see this folder?
     *
     * @param ask false to learn only whether there is anyone to ask
     * @param bytes the size of the job's known files; with enough of them, the links are measured
     * @param placed the files that the table says are on nodes
     * @param brief do not wait long for a node that is slow to answer
     */
    record Survey(String folder, String mark, boolean ask, long bytes, List<FileEntry> placed, boolean brief)
            implements FileRequest<Sharing> {
        public Survey(String folder, String mark, boolean ask, long bytes, List<FileEntry> placed) {
            this(folder, mark, ask, bytes, placed, false);
        }
    }

    /**
     * @param alone the manager's process sees the folder, and holds the domain's only node
     * @param upload whether the inputs must be at the manager for every node to get them
     * @param placed those that were asked about, as their nodes list them
     * @param silent the nodes that did not answer in time
     * @param undelivered the user's jobs in this folder, or in any for an empty one, whose outputs wait at the manager
     * @param now the manager's clock; 0 from the first release
     */
    record Sharing(
            boolean alone,
            List<String> nodes,
            boolean upload,
            List<FileEntry> placed,
            List<String> silent,
            List<Undelivered> undelivered,
            double now) {}

    /**
     * For a submitter who cannot mark the job's folder: which folder does this path mean?
     *
     * @param host the machine whose folder is meant; empty if that is not known
     * @param nodes the only ones that the job's tasks may run on; empty for any
     */
    record MarkFolder(String folder, String host, List<String> nodes) implements FileRequest<Marked> {}

    /**
     * @param mark empty if no such folder was found
     * @param node whose folder it is; empty for the manager's
     */
    record Marked(String mark, String node) {}

    /** A job whose outputs are to go to that folder on that machine. */
    record Undelivered(String job, String folder, String mark, String host) {}

    /**
     * Answers with those of the contents that the manager lacks.
     *
     * @param job empty from a submitter, whose job does not exist yet
     * @param pin keeps them from eviction: {@link #FOR_JOB}, {@link #FOR_FETCH}, a {@link StateUpload}, or empty
     */
    record Lacking(String job, @WireName("hold") String pin, List<Content> contents) implements FileRequest<Contents> {}

    /** Some contents. */
    record Contents(List<Content> contents) {}

    /** The stream is these contents end to end. They are on the manager's disk when the answer comes. */
    record PutContents(String job, @WireName("hold") String pin, List<Content> contents)
            implements FileRequest<Done>, Request.Upload<Done> {}

    /**
     * The stream is one content whose checksum the manager is to take. It is refused before it is sent if the user has a
     * content of that size there, which may well be the same.
     */
    record PutUnsummed(String job, String pin, long size) implements FileRequest<Summed>, Request.Upload<Summed> {}

    /** @param crc the CRC-32C of what arrived, for the sender to compare */
    record Summed(String digest, long crc) {}

    /** The stream is these contents end to end; the manager first fetches those that only nodes hold. */
    record GetContents(String job, List<FileEntry> files)
            implements FileRequest<Done>, Request.Download<Done>, Request.Reading {}

    /**
     * The files that tasks made away from the job's folder, task by task.
     *
     * @param task an id or a glob; empty for all
     * @param from the first task to look at
     * @param any one file is enough, as the caller only asks whether there are some. The first release lists them all
     */
    record ListFiles(String job, String task, Kind kind, int from, boolean any)
            implements FileRequest<Listing>, Request.Reading {
        public ListFiles(String job, String task, Kind kind, int from) {
            this(job, task, kind, from, false);
        }
    }

    /** Which of a job's files. */
    enum Kind {
        /** Outputs that have not reached the job's folder. */
        WAITING,
        /** Outputs that a node or the manager holds, whether they have reached the folder or not. */
        OUTPUTS,
        UNDECLARED,
        /** Temporary outputs that have had their last reader. */
        DELETED
    }

    /**
     * @param next the {@code from} of the next page; 0 after the last
     * @param settled the job is done, and all its outputs are home
     * @param remarks a few of the things that tasks which are done had to say about their files
     * @param umask the submitter's; null where it is not known
     */
    record Listing(
            String folder,
            String mark,
            String host,
            List<Left> tasks,
            int next,
            boolean settled,
            List<String> remarks,
            @Nullable Integer umask) {}

    /**
     * What one task left.
     *
     * @param replacing with {@link Kind#WAITING}: the outputs that take the place of earlier ones
     */
    record Left(String task, List<FileEntry> files, List<Whole> replacing) {
        public Left(String task, List<FileEntry> files) {
            this(task, files, List.of());
        }
    }

    /**
     * The whole value of one declared output.
     *
     * @param recordKey the name of its task's record
     * @param updated its task read it, too
     * @param files those that are home already or temporary included
     */
    record Whole(String output, String recordKey, boolean updated, List<FileEntry> files) {}

    /**
     * These are now in the job's folder.
     *
     * @param replaced where the files went that lay in their way and that Dandori had not made
     */
    record Delivered(String job, List<FileEntry> files, List<String> replaced) implements FileRequest<Done> {
        public Delivered(String job, List<FileEntry> files) {
            this(job, files, List.of());
        }
    }

    /** From a node: what do these inputs stand for now? Has them read where they lie, if they have no checksum yet.
     *
     * @param unfinished they are outputs that a task left half written in the job's folder, and are not recorded
     */
    record Resolve(String job, List<String> inputs, boolean unfinished) implements FileRequest<Entries> {}

    /**
     * @param gone those of the files that have just been looked for in the job's folder, and are not there
     * @param witness the node that looked; empty if none did
     */
    record Entries(List<FileEntry> files, List<String> gone, String witness) {}

    /**
     * From a node: where should it get these? Waits while a nearer copy is on its way.
     *
     * @param unreachable nodes that it cannot dial
     * @param failed holders that did not deliver
     */
    record Locate(String job, List<FileEntry> files, List<String> unreachable, List<String> failed)
            implements FileRequest<Route> {}

    /**
     * With neither {@code files} nor {@code lost}, ask again.
     *
     * @param source a node, or {@link FileEntry#MANAGER}
     * @param pass how to get them from a node
     * @param files what to get from there; {@link Fetched} must follow
     * @param lost those that nobody can deliver
     */
    record Route(String source, @Nullable Pass pass, List<FileEntry> files, List<FileEntry> lost) {}

    /** Admits to a node's file port once, for what the manager had the node set aside. */
    record Pass(Endpoint endpoint, String secret) {}

    /** @param seconds how long the transfer took; 0 if it failed */
    record Fetched(String job, String source, List<FileEntry> files, double seconds) implements FileRequest<Done> {}

    /** From a node that sees the job's folder: it has put these there. */
    record Placed(String job, List<FileEntry> files) implements FileRequest<Done> {}

    /**
     * From a user: deletes their contents that nothing pins, at the manager and on every node that is up.
     *
     * @param dryRun only counts them
     * @param unfetched also the undeclared files that lie in a node's cache and nowhere else
     */
    record ClearCaches(boolean dryRun, boolean unfetched) implements FileRequest<Cleared> {}

    /** The manager's cache comes first. */
    record Cleared(List<ClearedCache> caches) {}

    /**
     * @param node empty for the manager
     * @param problem why it was not cleared; else empty
     */
    record ClearedCache(String node, long bytes, String problem) {}

    /** Zeros for a moment, to time the link to the manager. */
    record Sound() implements FileRequest<Done>, Request.Download<Done> {}

    /**
     * A node's answer to a {@link FileOrder} that has a ticket.
     *
     * @param problem why it was not carried out; empty if it was
     * @param mark of the folder that it was asked to look for; empty from an agent of the first release
     * @param freed bytes, after a {@link FileOrder.Clear}
     */
    record Answer(
            long ticket,
            String problem,
            List<FileEntry> files,
            @Nullable Pass pass,
            double bandwidth,
            String mark,
            long freed)
            implements FileRequest<Done> {
        public Answer(
                long ticket,
                String problem,
                List<FileEntry> files,
                @Nullable Pass pass,
                double bandwidth,
                String mark) {
            this(ticket, problem, files, pass, bandwidth, mark, 0);
        }

        public Answer(long ticket, String problem, List<FileEntry> files, @Nullable Pass pass, double bandwidth) {
            this(ticket, problem, files, pass, bandwidth, "");
        }
    }
}
