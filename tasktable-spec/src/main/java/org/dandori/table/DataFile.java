package org.dandori.table;

import java.util.List;

/**
 * What a table says about one file.
 *
 * @param size bytes; 0 where unknown
 * @param on the nodes that hold it
 * @param temporary whether it is deleted after its last reader
 */
public record DataFile(long size, List<String> on, boolean temporary) {
    public DataFile {
        on = List.copyOf(on);
        if (size < 0) {
            throw new IllegalArgumentException("a file's size cannot be negative");
        }
    }
}
