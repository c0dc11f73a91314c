package org.dandori.cli.run;

import java.io.IOException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobNames;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;

/** The options and first steps of the commands that start a job. */
abstract class StartingCommand extends ReportingCommand {
    @Mixin
    TableOptions source = new TableOptions();

    @Mixin
    JobOptions options = new JobOptions();

    @Override
    protected boolean takePlain(List<String> arguments) {
        return source.takePlain(arguments);
    }

    @Override
    protected void extend(CommandSpec spec) {
        source.extend(spec);
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Session.warmUp();
        TableOptions.Tasks tasks = source.read(context);
        if (!options.quiet) {
            source.noteUnreadPipe(context, tasks);
        }
        options.failures.afterAny = JobNames.idsOf(context, source.afterAnyJobs());
        options.failures.afterFailure = JobNames.idsOf(context, options.failures.afterFailure);
        Submitter submitter = new Submitter(context, tasks, options, JobNames.idsOf(context, source.afterJobs()));
        if (options.dryRun) {
            submitter.rehearse(json);
            source.discardInput();
            return Exit.DONE;
        }
        try (Session session = context.connect()) {
            session.welcome();
            session.rideOutRestarts(context::say);
            return start(context, session, submitter, tasks.typed());
        }
    }

    /** @param typed whether the tasks come from the command line */
    abstract int start(Context context, Session session, Submitter submitter, boolean typed)
            throws IOException, InterruptedException;
}
