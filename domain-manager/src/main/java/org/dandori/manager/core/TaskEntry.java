package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.State;
import org.dandori.table.Task;

final class TaskEntry {
    final int index;
    final Task spec;
    List<TaskEntry> dependents = List.of();
    int unmet;
    State state = State.WAITING;

    TaskEntry(int index, Task spec) {
        this.index = index;
        this.spec = spec;
    }

    void addDependent(TaskEntry task) {
        if (dependents.isEmpty()) {
            dependents = new ArrayList<>(2);
        }
        dependents.add(task);
    }
}
