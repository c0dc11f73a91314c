package org.dandori.table;

import java.util.List;

/**
 * What a table says about one file.
 *
 * @param size bytes; 0 where unknown
 * @param on the nodes that hold it
 * @param temporary whether it is deleted after its last reader
 * @param keep whether an attempt finds this output as the last one left it
 */
public record DataFile(long size, List<String> on, boolean temporary, boolean keep) {
    public DataFile(long size, List<String> on, boolean temporary) {
        this(size, on, temporary, false);
    }

    public DataFile {
        on = List.copyOf(on);
        if (size < 0) {
            throw new IllegalArgumentException("a file's size cannot be negative");
        }
    }
}
