package org.dandori.cli.parallel;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.dandori.internal.protocol.job.TaskStatus;
import org.jspecify.annotations.Nullable;

/** Takes the news of a job's tasks, and says which of those that have ended are to be shown now, each once. */
public final class EndedTasks {
    private final boolean keepOrder;
    private final Map<String, String> tags;
    private final @Nullable JobLog log;
    private final BitSet seen = new BitSet();
    private final NavigableMap<Integer, TaskStatus> held = new TreeMap<>();

    EndedTasks(boolean keepOrder, Map<String, String> tags, @Nullable JobLog log) {
        this.keepOrder = keepOrder;
        this.tags = tags;
        this.log = log;
    }

    public static EndedTasks asTheyEnd() {
        return new EndedTasks(false, Map.of(), null);
    }

    /** Whether it must hear of every task that ends, and not only of those that have something to show. */
    public boolean wantsAll() {
        return keepOrder || log != null;
    }

    /** What starts each line of a task's output, by its id. */
    public Map<String, String> tags() {
        return tags;
    }

    /** @param last the job has ended, so nothing is worth waiting for */
    public List<TaskStatus> take(List<TaskStatus> news, boolean last) {
        List<TaskStatus> due = new ArrayList<>();
        List<TaskStatus> ended = new ArrayList<>();
        for (TaskStatus task : news) {
            // After a manager's restart the same news may come again.
            if (task.state().ended() && !seen.get(task.index())) {
                seen.set(task.index());
                ended.add(task);
                if (keepOrder) {
                    held.put(task.index(), task);
                } else {
                    due.add(task);
                }
            }
        }
        if (log != null) {
            log.add(ended);
        }
        Map<Integer, TaskStatus> inTurn = last ? held : held.headMap(seen.nextClearBit(0));
        due.addAll(inTurn.values());
        inTurn.clear();
        return due;
    }
}
