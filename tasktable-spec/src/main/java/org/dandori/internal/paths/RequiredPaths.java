package org.dandori.internal.paths;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.table.Requirements;
import org.dandori.table.Task;

/**
 * A task's {@code requires.paths}. Besides paths it may have an entry that keeps the task where the job's folder is
 * shared. Agents of the first release know that wish in no other form, so it travels and is stored so, and only this
 * class reads or writes the entry.
 */
public final class RequiredPaths {
    /** The cause follows, to complete "the task". */
    private static final String STAYS = "folder:";

    private RequiredPaths() {}

    /** Those that a node must have. */
    public static List<String> of(Task task) {
        return task.requires().paths().stream()
                .filter(path -> !path.startsWith(STAYS))
                .toList();
    }

    /** Why the task is kept where its folder is shared; empty if it is not. */
    public static Optional<String> causeOfStaying(Task task) {
        for (String path : task.requires().paths()) {
            if (path.startsWith(STAYS)) {
                return Optional.of(path.substring(STAYS.length()));
            }
        }
        return Optional.empty();
    }

    public static Task adding(Task task, List<String> more) {
        return with(
                task,
                Stream.concat(task.requires().paths().stream(), more.stream())
                        .distinct()
                        .toList());
    }

    /** An earlier cause remains the one that is shown. */
    public static Task staying(Task task, String cause) {
        return adding(task, List.of(STAYS + cause));
    }

    public static Task notStaying(Task task) {
        return with(task, of(task));
    }

    private static Task with(Task task, List<String> paths) {
        Requirements was = task.requires();
        return task.toBuilder()
                .requires(new Requirements(was.arch(), was.os(), was.group(), was.node(), was.labels(), paths))
                .build();
    }
}
