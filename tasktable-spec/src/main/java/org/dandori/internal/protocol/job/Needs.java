package org.dandori.internal.protocol.job;

import java.util.List;
import org.dandori.table.Command;
import org.dandori.table.Task;

/** What a task needs to find on a node. Tasks with equal needs are unfit for the same nodes. */
public record Needs(
        String program, String dir, String shell, String setup, List<String> paths, String searchPath, String image) {
    public static Needs of(Task task) {
        String program = task.run() instanceof Command.Argv argv
                ? argv.words().get(0)
                : ((Command.Shell) task.run()).text().strip().split("\\s", 2)[0];
        return new Needs(
                program,
                task.dir(),
                task.shell(),
                task.setup(),
                task.requires().paths(),
                task.env().getOrDefault("PATH", ""),
                task.image());
    }
}
