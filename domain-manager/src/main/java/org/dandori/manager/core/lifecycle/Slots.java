package org.dandori.manager.core.lifecycle;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.dandori.internal.command.TaskVariables;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.table.Task;

/** Numbers the attempts of a job that run at one time, for the tasks that ask: GNU parallel's {@code {%}}. */
public final class Slots {
    private Slots() {}

    public static boolean isWantedBy(Task task) {
        return "".equals(task.env().get(TaskVariables.SLOT));
    }

    /** The lowest number that is free; 0 for a task that wants none. */
    static int next(TaskEntry task) {
        if (!isWantedBy(task.spec())) {
            return 0;
        }
        BitSet taken = new BitSet();
        task.job.live.forEach(attempt -> taken.set(attempt.slot));
        return taken.nextClearBit(1);
    }

    /** The task, with the attempt's number among its variables. */
    static Task numbered(Task task, LiveAttempt attempt) {
        if (attempt.slot == 0) {
            return task;
        }
        Map<String, String> variables = new HashMap<>(task.env());
        variables.put(TaskVariables.SLOT, Integer.toString(attempt.slot));
        return task.toBuilder().env(variables).build();
    }
}
