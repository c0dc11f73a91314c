package org.dandori.cli.domain;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.output.Words;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.startup.DomainLock;
import org.dandori.startup.DomainSettings;
import org.dandori.startup.LocalAgents;
import org.dandori.startup.LocalScheduler;
import org.dandori.startup.Stopper;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "End this account's background processes on this machine.",
            "Those are your scheduler and, if it runs here, the domain. No job is lost. A node's agent goes on."
        },
        footer = "dandori stop")
public final class StopCommand extends Subcommand {
    @Option(
            names = {"-f", "--force"},
            description = "Stop although jobs have not ended. Tasks that run here start afresh later.")
    boolean force;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Home home = context.home();
        boolean domainIsHere = context.connector().process().isPresent();
        if (!force && (domainIsHere || LocalScheduler.process(home).isPresent())) {
            refuseIfBusy(context, domainIsHere);
        }
        List<String> stopped = new ArrayList<>();
        boolean forwarded = DomainLock.forwards(home);
        if (Stopper.stopDomain(home)) {
            stopped.add(
                    forwarded
                            ? "forwarding to the domain's manager"
                            : DomainSettings.read(home).deliberate() ? "the domain" : "your private domain");
        }
        if (Stopper.stopScheduler(home)) {
            stopped.add("your scheduler");
        }
        // An agent may be running other people's tasks, and a service would only start it again.
        Map<String, Long> agents = LocalAgents.running(home);
        if (!stopped.isEmpty() || agents.isEmpty()) {
            context.say(stopped.isEmpty() ? "Nothing was running." : "Stopped " + String.join(" and ", stopped) + ".");
        }
        agents.forEach((node, pid) -> context.say("The agent of " + node + " goes on. 'kill " + pid
                + "' ends it, and 'dandori node remove " + node + "' ends it for good."));
        return Exit.DONE;
    }

    private static void refuseIfBusy(Context context, boolean domainIsHere) throws InterruptedException {
        List<JobSummary> jobs;
        try (Session session = context.connect()) {
            jobs = session.call(new DomainRequest.ListJobs(domainIsHere, false, 0))
                    .jobs();
        } catch (IOException | RefusedException unreachable) {
            return;
        }
        if (!jobs.isEmpty()) {
            String ids = Words.some(jobs.stream().map(JobSummary::id).toList(), 5);
            throw new CommandFailure(
                    Exit.DOMAIN,
                    (jobs.size() == 1 ? "job " + ids + " has" : "jobs " + ids + " have")
                            + " not ended; wait, cancel, or 'dandori stop --force', after which "
                            + (domainIsHere ? "unfinished tasks run at the next start" : "tasks go to any free node"));
        }
    }
}
