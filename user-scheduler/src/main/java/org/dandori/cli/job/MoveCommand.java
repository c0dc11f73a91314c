package org.dandori.cli.job;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Move a running task to another node.",
            "What that costs depends on the task's 'migrate': by default it starts afresh."
        },
        footer = {"dandori move 12/train gpu2", "dandori move 12/train"})
public final class MoveCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "JOB/TASK", description = "The task.")
    String target = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "NODE",
            description = "Default: where the job's policy chooses.")
    String node = "";

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        JobRef ref = JobRef.parse(target);
        if (ref.isWholeJob()) {
            throw new InputException(
                    "name the task to move, as " + ref.job() + "/TASK; 'dandori status " + ref + "' lists them");
        }
        Done done;
        try (Session session = context.connect()) {
            ref = ref.byId(session, JobNames.Use.CONTROL);
            done = session.call(new JobRequest.Move(ref.job(), ref.task(), node));
        }
        context.say(
                done.count() == 0
                        ? "Nothing to move: " + ref + " is not running."
                        : "Moving " + ref + " to " + (node.isEmpty() ? "another node" : node) + ".");
        done.notes().forEach(context::say);
        return Exit.DONE;
    }
}
