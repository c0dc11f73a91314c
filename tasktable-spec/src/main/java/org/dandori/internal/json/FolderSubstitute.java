package org.dandori.internal.json;

import java.util.ArrayList;
import java.util.List;
import org.dandori.table.FolderUse;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/**
 * Gets the effect of {@code folder} from the first release. Its agent turns a task down where the folder is not shared
 * if {@code requires.paths} has a certain entry, and gives a {@code repeatable} task a private folder.
 */
final class FolderSubstitute implements Additions.Substitute {
    /** How the first release spells that entry. The cause follows, to complete "the task". */
    private static final String STAYS = "folder:";

    @Override
    public boolean serves(Task task, Additions.Reader reader) {
        return switch (task.folder()) {
            case AUTO, ANY -> true;
            case SHARED -> !task.repeatable();
            // A manager would let two copies of it race.
            case PRIVATE ->
                (reader == Additions.Reader.AGENT || task.repeatable())
                        && !stays(task)
                        && !task.dir().startsWith("/");
        };
    }

    @Override
    public Task.Builder apply(Task task) {
        if (task.folder() == FolderUse.PRIVATE) {
            return task.toBuilder().repeatable(true);
        }
        if (task.folder() != FolderUse.SHARED || stays(task)) {
            return task.toBuilder();
        }
        Requirements given = task.requires();
        List<String> paths = new ArrayList<>(given.paths());
        paths.add(STAYS + "has 'folder: shared'");
        return task.toBuilder()
                .requires(
                        new Requirements(given.arch(), given.os(), given.group(), given.node(), given.labels(), paths));
    }

    private static boolean stays(Task task) {
        return task.requires().paths().stream().anyMatch(path -> path.startsWith(STAYS));
    }
}
