package org.dandori.internal.json;

import org.dandori.internal.paths.RequiredPaths;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;

/**
 * Gets the effect of {@code folder} from the first release. Its agent turns a task down where the folder is not shared
 * if {@code requires.paths} has a certain entry, and gives a {@code repeatable} task a private folder.
 */
final class FolderSubstitute implements Additions.Substitute {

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
        return RequiredPaths.staying(task, "has 'folder: shared'").toBuilder();
    }

    private static boolean stays(Task task) {
        return RequiredPaths.causeOfStaying(task).isPresent();
    }
}
