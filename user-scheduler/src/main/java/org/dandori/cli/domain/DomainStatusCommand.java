package org.dandori.cli.domain;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Optional;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Fields;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.wire.Welcome;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Show where the domain is and how it is doing.",
            "It starts nothing, and exits 3 if the domain is not running."
        },
        footer = "dandori domain status")
public final class DomainStatusCommand extends ReportingCommand {
    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (context.connector().wouldStart()) {
            throw new CommandFailure(
                    Exit.DOMAIN, "no domain is running; your next 'dandori run' starts the private one");
        }
        try (Session session = context.connect()) {
            ManagerRequest.Info info = session.call(new ManagerRequest.GetInfo());
            DomainRequest.Overview overview = session.call(new DomainRequest.GetOverview());
            Optional<Double> fairAfter = Ability.TEAMS.isIn(session.welcome().abilities())
                    ? Optional.of(session.call(new DomainRequest.ListTeams()).fairAfter())
                    : Optional.empty();
            boolean told = session.welcome().admin()
                    && Ability.SUCCESSION.isIn(session.welcome().abilities());
            SuccessionRequest.BackupStatus backups = told ? session.call(new SuccessionRequest.GetBackups()) : null;
            if (json) {
                ObjectMapper mapper = JsonOutput.mapper();
                ObjectNode all = mapper.createObjectNode()
                        .put("state", "up")
                        .put("user", session.user())
                        .put("admin", session.welcome().admin());
                all.setAll(mapper.<ObjectNode>valueToTree(info));
                all.setAll(mapper.<ObjectNode>valueToTree(overview));
                if (backups != null && !backups.folder().isEmpty()) {
                    all.set("backups", mapper.valueToTree(backups));
                }
                fairAfter.ifPresent(seconds -> all.put("fairAfter", seconds));
                JsonOutput.print(context, all);
            } else {
                print(context, info, overview, session.welcome());
                Fields.print(
                        context,
                        "Fairness",
                        fairAfter.map(FairnessOptions::describe).orElse(""));
                if (backups != null
                        && (!backups.folder().isEmpty() || !info.listen().isEmpty())) {
                    Fields.print(context, "Backups", BackupOptions.describe(backups, overview.now()));
                }
                overview.notices().forEach(notice -> Fields.print(context, "Notice", notice));
            }
        }
        return Exit.DONE;
    }

    private static void print(Context context, ManagerRequest.Info info, DomainRequest.Overview overview, Welcome me) {
        Style style = context.outStyle();
        context.out()
                .println(style.bold("Domain on " + Printable.line(info.host())) + ": " + style.state("up") + " for "
                        + Words.elapsed(overview.now() - info.started()));
        Fields.print(
                context,
                "Address",
                info.listen().isEmpty()
                        ? "private: this account on this machine only"
                        : String.join(", ", info.addresses()));
        Fields.print(context, "You", me.user() + (me.admin() ? ", an admin" : ""));
        Fields.print(
                context,
                "Nodes",
                overview.nodesUp() + " of " + overview.nodes() + " up; " + overview.usedCpus() + " of "
                        + Words.count(overview.cpus(), "CPU") + " in use");
        Fields.print(context, "Users", Words.number(overview.users()));
        Fields.print(
                context,
                "Work",
                Words.count(overview.activeJobs(), "job") + "; " + Words.count(overview.runningTasks(), "task")
                        + " running, " + Words.number(overview.waitingTasks()) + " waiting"
                        + (overview.suspendedTasks() == 0
                                ? ""
                                : ", " + Words.number(overview.suspendedTasks()) + " suspended"));
        Fields.print(context, "Resources", ResourceOptions.describe(overview.resources()));
        Fields.print(
                context,
                "Max time",
                overview.maxTime() == 0 ? "" : Durations.format(overview.maxTime()) + " for a task");
        Fields.print(context, "Lease", Durations.format(overview.lease()));
        Fields.print(context, "History", "ended jobs are kept for " + Durations.format(overview.history()));
        Fields.print(
                context,
                "Store",
                Sizes.format(info.storeBytes()) + " in " + info.folder() + "; " + Sizes.format(info.freeBytes())
                        + " free");
        Fields.print(context, "Manager", "version " + info.product() + ", process " + info.pid());
    }
}
