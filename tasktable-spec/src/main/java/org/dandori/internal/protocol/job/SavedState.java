package org.dandori.internal.protocol.job;

/**
 * A checkpoint folder or a process image, parked at the manager.
 *
 * @param digest its name in the manager's file store
 * @param snapshot a CRIU image rather than a checkpoint folder
 * @param seconds the running time that it holds, over all attempts
 */
public record SavedState(String digest, long size, boolean snapshot, double seconds) {
    /** Its name is this, a colon and a size. */
    public String checksum() {
        return digest.split(":", -1)[0];
    }
}
