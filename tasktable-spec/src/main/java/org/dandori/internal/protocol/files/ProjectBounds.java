package org.dandori.internal.protocol.files;

import java.util.Collections;
import java.util.List;
import org.dandori.internal.paths.FilePaths;

/**
 * Which of a job's files the input {@code .} does not stand for. Only the submitter can tell, since the manager and a
 * node without the folder have no {@code .gitignore} to read.
 *
 * @param outside files and folders, sorted
 */
public record ProjectBounds(List<String> outside) {
    public static final String NAME = ".";
    public static final ProjectBounds NONE = new ProjectBounds(List.of());

    /** Those of the files, found under an input's name, that the name stands for. */
    public List<FileEntry> narrow(String name, List<FileEntry> files) {
        return outside.isEmpty() || !name.equals(NAME)
                ? files
                : files.stream().filter(file -> !excludes(file.path())).toList();
    }

    public boolean excludes(String path) {
        for (String part = path; !part.isEmpty() && !outside.isEmpty(); part = FilePaths.parent(part)) {
            if (Collections.binarySearch(outside, part) >= 0) {
                return true;
            }
        }
        return false;
    }
}
