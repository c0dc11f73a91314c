package org.dandori.cli.policy;

import java.io.IOException;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.job.JobNames;
import org.dandori.cli.job.JobRef;
import org.dandori.engine.custom.PolicyChoice;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.text.InputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Swap the policy of a job that has not ended.",
            "Running tasks go on. Naming the same policy again loads it afresh."
        },
        footer = {"dandori policy set 12 heft", "dandori policy set 12 My.java"})
public final class PolicySetCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "JOB", description = "The job.")
    String job = "";

    @Parameters(index = "1", paramLabel = "POLICY", description = "A name, a .java file, a jar or a program.")
    String policy = "";

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (!JobRef.parse(job).isWholeJob()) {
            throw new InputException("a policy serves a whole job; name it without a task");
        }
        String resolved = PolicyChoice.resolve(policy, context.folder());
        try (Session session = context.connect()) {
            job = JobNames.idOf(session, job, JobNames.Use.CONTROL);
            session.call(new JobRequest.SetPolicy(job, resolved)).notes().forEach(context::say);
            session.wakeScheduler();
        }
        context.say("Job " + job + " goes on under " + (resolved.isEmpty() ? "your default policy" : resolved) + ".");
        return Exit.DONE;
    }
}
