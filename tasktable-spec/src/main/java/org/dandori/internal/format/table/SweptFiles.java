package org.dandori.internal.format.table;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.InputException;

/**
 * The values of an {@code each} that come from the disk. They are fixed when the table is read, so they may be out of
 * date if one of its own tasks makes those files.
 *
 * @param where the place in the table
 * @param source a glob, or else the file that lists the values
 * @param digest of the values that the tasks were made for
 */
public record SweptFiles(String where, String name, boolean glob, String source, String digest) {

    static String digestOf(List<String> values) {
        return Digests.of(String.join("\0", values));
    }

    static List<String> linesOf(Path folder, String file) {
        return Source.of(folder.resolve(file), file).values();
    }

    public boolean haveChanged(Path folder) {
        try {
            return !digestOf(glob ? Globs.expand(folder, source) : linesOf(folder, source))
                    .equals(digest);
        } catch (IOException | InputException gone) {
            return true;
        }
    }
}
