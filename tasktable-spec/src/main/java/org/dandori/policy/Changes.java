package org.dandori.policy;

import java.util.List;
import java.util.stream.Stream;

/**
 * What happened since a policy's last call, so that a call can cost as little as the change.
 *
 * @param first the job has no claims of this policy's: it is new to it, or they were lost
 * @param added the tasks that are new; in a first call, all
 * @param changed the other tasks whose view is different, each once, as they are now
 * @param nodes whether a node came, went, opened, closed or changed its speed or capacity; not set for {@code free}
 *     or {@code load} alone
 * @param estimates whether estimates, file sizes or replicas have moved noticeably
 */
public record Changes(boolean first, List<TaskView> added, List<TaskView> changed, boolean nodes, boolean estimates) {
    public static final Changes NONE = new Changes(false, List.of(), List.of(), false, false);

    public Changes {
        added = List.copyOf(added);
        changed = List.copyOf(changed);
    }

    /** For a first call: every task is new. */
    public static Changes first(List<TaskView> tasks) {
        return new Changes(true, tasks, List.of(), true, true);
    }

    /** The tasks that now wait without a claim: new ones, and those whose claim was used up by an attempt. */
    public List<TaskView> unclaimed() {
        return Stream.concat(added.stream(), changed.stream().filter(task -> task.attempts() > 0))
                .filter(TaskView::waits)
                .toList();
    }

    /** The tasks that have just been asked to leave their nodes. */
    public List<TaskView> leaving() {
        return Stream.concat(added.stream(), changed.stream())
                .filter(TaskView::mustLeave)
                .toList();
    }
}
