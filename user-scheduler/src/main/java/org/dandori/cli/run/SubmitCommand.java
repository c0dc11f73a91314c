package org.dandori.cli.run;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.output.Words;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.admin.DomainRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;

@Command(
        customSynopsis = {
            "dandori submit [OPTIONS] TABLE|PROGRAM|-",
            "       dandori submit [OPTIONS] -- COMMAND [::: VALUE...] [:::: FILE...]"
        },
        description = {
            "Start a job as 'run' does, print its id and return.",
            "It also says whether this machine may be switched off meanwhile."
        },
        footer = {"job=$(dandori submit table.yaml)", "dandori submit --after $job -- ./report.sh"})
public final class SubmitCommand extends ReportingCommand {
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
        Submitter submitter = new Submitter(context, tasks, options, source.afterJobs());
        if (options.dryRun) {
            submitter.rehearse(json);
            source.discardInput();
            return Exit.DONE;
        }
        try (Session session = context.connect()) {
            session.welcome();
            session.rideOutRestarts(context::say);
            String job = submitter.submit(session);
            if (json) {
                JsonOutput.print(context, Map.of("id", job));
            } else {
                context.out().println(job);
            }
            if (!options.quiet) {
                context.say("Submitted " + Words.count(submitter.table().tasks().size(), "task") + "; 'dandori wait "
                        + job + "' follows the job.");
                context.say(adviceOnDisconnecting(context, session));
            }
        }
        return Exit.DONE;
    }

    private static String adviceOnDisconnecting(Context context, Session session)
            throws IOException, InterruptedException {
        Home home = context.home();
        RecordedDomain domain = home.domain().orElseThrow();
        if (domain.runsAt(home) || domain.from(home).endpoint().isLocal()) {
            return "You can close this terminal, but keep this machine on: the domain's manager runs here.";
        }
        boolean isNode = session.call(new DomainRequest.ListNodes()).nodes().stream()
                .anyMatch(node -> node.up() && node.inventory().host().equals(home.host()));
        return "It is safe to disconnect, or to switch this machine off. "
                + (isNode ? "Tasks that run here would start again elsewhere, and the" : "The")
                + " rest would then go to any free node, without your policy.";
    }
}
