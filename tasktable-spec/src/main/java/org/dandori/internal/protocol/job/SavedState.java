package org.dandori.internal.protocol.job;

import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Inventory;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint folder or a process image, parked at the manager.
 *
 * @param digest its name in the manager's file store
 * @param snapshot a CRIU image rather than a checkpoint folder
 * @param seconds the running time that it holds, over all attempts
 * @param maker as the manager knows it, whatever the agent has said; null where an older manager has received the state
 */
public record SavedState(
        String digest,
        long size,
        boolean snapshot,
        double seconds,
        @Nullable Maker maker) {
    /** The kind of node that made a state. */
    public record Maker(String arch, Accept accept) {}

    /** As an agent reports it. */
    public SavedState(String digest, long size, boolean snapshot, double seconds) {
        this(digest, size, snapshot, seconds, null);
    }

    public SavedState madeOn(Inventory node) {
        return new SavedState(digest, size, snapshot, seconds, new Maker(node.arch(), node.accept()));
    }

    /** Whether it was made where tasks run under accounts of their own, and so cannot reach what their agent writes. */
    public boolean isOutOfUsersReach() {
        return maker != null && maker.accept() == Accept.ACCOUNTS;
    }

    /** An image also names its account, which is a user's on one kind of node and root on the other. */
    public boolean canResumeOn(Inventory node) {
        return !snapshot
                || (node.snapshots()
                        && isOutOfUsersReach() == (node.accept() == Accept.ACCOUNTS)
                        && (maker == null || maker.arch().equals(node.arch())));
    }

    /** Its name is this, a colon and a size. */
    public String checksum() {
        return digest.split(":", -1)[0];
    }
}
