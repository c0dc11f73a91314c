package org.dandori.internal.folder.submission;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.dandori.internal.command.NumberedCommand;
import org.dandori.internal.command.Shells;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.names.Findings;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.table.Task;

/** Finds the pages of a sweep in which only numbers vary, and name nothing. The first task speaks for such pages. */
final class NumberedPages {
    private final NameReader reader;
    private final Writers writers;
    private final Task first;
    private final NumberedCommand command;
    private final List<String> firsts;
    private final Findings expected;

    /** The gaps of the command that have been read with two numbers. */
    private final BitSet tried = new BitSet();

    private NumberedPages(NameReader reader, Writers writers, Task first, NumberedCommand command) {
        this.reader = reader;
        this.writers = writers;
        this.first = first;
        this.command = command;
        firsts = Objects.requireNonNull(command.numbersIn(first.run()));
        expected = reader.find(first);
    }

    /**
     * How many tasks from this place on need just what the one there does; 0, or whole pages.
     *
     * @param writers of the whole table
     */
    static int spokenFor(List<Task> tasks, int from, NameReader reader, Writers writers) {
        AlikeTasks page = from % AlikeTasks.SIZE == 0 ? TaskPages.packedAt(tasks, from) : null;
        NumberedCommand command = page != null && isSimple(page.first())
                ? NumberedCommand.of(page.first().run())
                : null;
        if (page == null || command == null) {
            return 0;
        }
        NumberedPages pages = new NumberedPages(reader, writers, page.first(), command);
        int count = 0;
        while (page != null && pages.nameTheSame(page)) {
            count += AlikeTasks.SIZE;
            page = TaskPages.packedAt(tasks, from + count);
        }
        return count;
    }

    /** A task with files has its scripts read with its own arguments. */
    private static boolean isSimple(Task task) {
        return FolderChoice.hasNoFiles(task)
                && task.setup().isEmpty()
                && task.dir().isEmpty()
                && Shells.isPosix(task.shell());
    }

    private boolean nameTheSame(AlikeTasks page) {
        if (!AlikeTasks.areAlike(first, page.first())
                || !page.haveOneEnvironment()
                || !page.first().env().equals(first.env())) {
            return false;
        }
        for (int place = 0; place < AlikeTasks.SIZE; place++) {
            List<String> numbers = command.numbersIn(page.run(place));
            if (numbers == null) {
                return false;
            }
            for (int gap = 0; gap < numbers.size(); gap++) {
                String number = numbers.get(gap);
                if (reader.view().exists(number)
                        || (!writers.isEmpty() && !writers.within(number).isEmpty())) {
                    return false;
                }
                // A number that becomes part of some other name shows as soon as it changes.
                if (!tried.get(gap) && !number.equals(firsts.get(gap))) {
                    tried.set(gap);
                    List<String> both = new ArrayList<>(firsts);
                    both.addAll(numbers);
                    if (!expected.differOnlyInArguments(reader.find(page.get(place)), both)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
