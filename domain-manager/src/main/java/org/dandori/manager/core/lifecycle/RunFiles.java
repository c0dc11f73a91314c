package org.dandori.manager.core.lifecycle;

import java.util.List;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FilePlan;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What the lifecycle needs done about a run's files, by a part that it does not know. */
public interface RunFiles {
    RunFiles NONE = new RunFiles() {};

    /** What a run is told as it starts. */
    record Files(
            Task task, List<FileEntry> inputs, @Nullable FilePlan plan) {}

    default Files filesOf(TaskEntry task) {
        return new Files(task.spec(), List.of(), null);
    }

    /** Takes in the files that a run reports, and returns the ending that counts in their light. */
    default Ending review(LiveRun run, FromAgent.Exited exit) {
        return exit.ending();
    }
}
