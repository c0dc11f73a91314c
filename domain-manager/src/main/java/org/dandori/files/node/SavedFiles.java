package org.dandori.files.node;

import java.util.List;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.protocol.files.FileEntry;
import org.jspecify.annotations.Nullable;

/**
 * What is parked for a task: its saved state, and what it had written in its private folder by then.
 *
 * @param inPlace it ran in the job's own folder, so what it had written is there
 * @param record what its outputs were being made from; null if that is not known for sure
 */
record SavedFiles(
        FileEntry state,
        List<FileEntry> files,
        boolean inPlace,
        @Nullable OutputRecord record) {}
