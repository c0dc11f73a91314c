package org.dandori.internal.protocol;

import java.util.List;

/**
 * One file of a job.
 *
 * @param path relative to the job's folder
 * @param digest the checksum of its content
 * @param mode its Unix mode
 * @param holders the nodes that have the content; {@link #MANAGER} for the manager
 */
public record FileEntry(String path, String digest, long size, int mode, List<String> holders) {
    /** No node can have this name. */
    public static final String MANAGER = "@manager";

    public FileEntry {
        holders = List.copyOf(holders);
    }
}
