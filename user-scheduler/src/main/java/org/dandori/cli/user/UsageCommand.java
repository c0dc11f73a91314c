package org.dandori.cli.user;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.Times;
import org.dandori.cli.Values;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UsageReport;
import org.dandori.internal.protocol.admin.UsageReport.Grouping;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Show how much you have used or, to an admin, everyone.",
            "WEIGHTED is CPU time multiplied by each node's speed, which is what shares are counted in.",
            "TAKEN BACK is CPU time that tasks stood frozen for a machine's owner, or lost to one."
        },
        footer = {
            "dandori usage",
            "dandori usage --since 7d",
            "dandori usage --since 2026-01 --until 2026-02 --by team --csv"
        })
public final class UsageCommand extends ReportingCommand {
    private static final String HOUR = "yyyy-MM-dd HH:mm z";

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "How far back, or a date; counted in whole hours. Default: ever.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Up to the start of this date, or to so long ago.")
    @Nullable
    String until;

    @Option(names = "--by", paramLabel = "WHAT", description = "A row for each user (the default), team, node or job.")
    String by = "user";

    @Option(names = "--csv", description = "Print CSV, with times in seconds.")
    boolean csv;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (csv && json) {
            throw new InputException("give either --csv or --json");
        }
        Period period = Period.parse(since, until);
        Grouping grouping = Values.parse("--by", by, UsageCommand::grouping);
        UsageReport report;
        try (Session session = context.connect()) {
            boolean plain = until == null && grouping == Grouping.USER;
            report = plain && !Ability.USAGE_REPORTS.isIn(session.welcome().abilities())
                    ? fromOlderManager(session, period)
                    : session.call(new UsageReport.ReportUsage(period.since(), period.until(), grouping));
        }
        UsageTable table = new UsageTable(grouping, report.rows());
        if (json) {
            table.printJson(context);
        } else if (csv) {
            table.printCsv(context);
        } else {
            table.printText(context);
        }
        if (until != null) {
            context.say((since == null ? "Up to " : "From " + Times.format(report.since(), HOUR) + " to ")
                    + Times.format(report.until(), HOUR) + ".");
        }
        if (report.rows().stream().anyMatch(row -> !row.recorded())) {
            context.say("Some use is from before the manager was upgraded, when it was recorded by user only.");
        }
        return Exit.DONE;
    }

    private static Grouping grouping(String typed) {
        for (Grouping each : Grouping.values()) {
            if (each.name().toLowerCase(Locale.ROOT).equals(typed)) {
                return each;
            }
        }
        throw new InputException(Printable.quote(typed) + " is none of user, team, node and job");
    }

    private static UsageReport fromOlderManager(Session session, Period period)
            throws IOException, InterruptedException {
        double seconds = period.since() == 0 ? 0 : Times.now() - period.since();
        List<UsageReport.Row> rows = session.call(new DomainRequest.GetUsage(seconds, false)).users().stream()
                .map(user -> new UsageReport.Row(
                        user.user(),
                        "",
                        "",
                        true,
                        new Use(
                                user.cpuSeconds(),
                                user.weightedSeconds(),
                                user.gpuSeconds(),
                                user.attempts(),
                                Objects.requireNonNullElse(user.owners(), OwnerTime.NONE))))
                .toList();
        return new UsageReport(rows, period.since(), 0);
    }
}
