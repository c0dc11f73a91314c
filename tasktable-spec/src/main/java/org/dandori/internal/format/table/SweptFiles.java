package org.dandori.internal.format.table;

import java.util.List;
import java.util.function.Supplier;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;

/**
 * The values of an {@code each} that come from the disk. They are fixed when the table is read, so they may be out of
 * date if one of its own tasks makes those files.
 *
 * @param paths the files that a glob matched, or the one that lists the values
 * @param values what {@code reading} gave when they were {@linkplain #noted noted}
 */
public record SweptFiles(
        Location where, String name, List<String> paths, List<String> values, Supplier<List<String>> reading) {

    SweptFiles(Location where, String name, List<String> paths, Supplier<List<String>> reading) {
        this(where, name, paths, List.of(), reading);
    }

    SweptFiles noted() {
        return new SweptFiles(where, name, paths, reading.get(), reading);
    }

    public boolean haveChanged() {
        try {
            return !reading.get().equals(values);
        } catch (InputException gone) {
            return true;
        }
    }
}
