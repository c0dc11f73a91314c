package org.dandori.internal.protocol.files;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the manager tells an agent about files. One with a ticket gets a {@link FileRequest.Answer}. */
public sealed interface FileOrder {
    /** Whose files an order is about. The node carries it out only for a user whose tasks it would run. */
    record Owner(String job, String user, String account, String folder, String mark) {}

    /**
     * Does the node see the owner's folder? If it does, its answer has a mark for it.
     *
     * @param write that mark is to serve other machines too
     */
    record Look(long ticket, Owner owner, boolean write) implements FileOrder {
        public Look(long ticket, Owner owner) {
            this(ticket, owner, false);
        }
    }

    /**
     * Lists files that lie on the node's own disks.
     *
     * @param home they are to be those of the job's folder, which the node must then see
     */
    record Describe(long ticket, Owner owner, List<String> inputs, boolean home, boolean summed) implements FileOrder {}

    /**
     * Sets those of the files that the node has aside for another, and names them.
     *
     * @param push send them to the manager instead, and answer when they are there
     */
    record Serve(long ticket, Owner owner, List<FileEntry> files, boolean push) implements FileOrder {}

    /** Gives a pass for a {@link Probe}. */
    record Admit(long ticket) implements FileOrder {}

    /** Times the link to another node or, without a pass, to the manager. */
    record Probe(long ticket, FileRequest.@Nullable Pass pass) implements FileOrder {}

    /** As {@link FileRequest.ClearCaches}, for one node. */
    record Clear(long ticket, String user, boolean dryRun, boolean unfetched) implements FileOrder {}

    /** Fetches files into the cache ahead of need. */
    record Prefetch(Owner owner, List<FileEntry> files) implements FileOrder {}

    /** Deletes temporary files from the cache and, if they are {@link FileEntry#isHome home}, from the job's folder. */
    record Discard(Owner owner, List<FileEntry> files) implements FileOrder {}
}
