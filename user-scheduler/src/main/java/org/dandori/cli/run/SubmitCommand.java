package org.dandori.cli.run;

import java.io.IOException;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.Session;
import org.dandori.cli.output.Words;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.table.Task;
import picocli.CommandLine.Command;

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
public final class SubmitCommand extends StartingCommand {
    @Override
    int start(Context context, Session session, Submitter submitter, boolean typed)
            throws IOException, InterruptedException {
        String job = submitter.submit(session);
        if (json) {
            JsonOutput.print(context, Map.of("id", job));
        } else {
            context.out().println(job);
        }
        if (!options.quiet) {
            context.say("Submitted " + Words.count(submitter.table().tasks().size(), "task") + "; 'dandori "
                    + (TaskPages.examples(submitter.table().tasks()).stream().allMatch(Task::tty) ? "attach " : "wait ")
                    + job
                    + "' follows the job.");
            context.say(adviceOnDisconnecting(context, session));
            if (options.failures.onEnd != null) {
                context.say(
                        "--on-end is carried out by this machine; if that is off at the end, by your next command on it.");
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
