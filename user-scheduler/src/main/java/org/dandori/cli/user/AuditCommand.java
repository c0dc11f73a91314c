package org.dandori.cli.user;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.TextTable;
import org.dandori.cli.Times;
import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.text.Numbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show who changed what, for admins.",
            "It lists changes to users, nodes, settings and credentials, backups, and what admins did to others' jobs. The newest come last."
        },
        footer = {"dandori audit", "dandori audit ws3 --since 2026-01", "dandori audit --who ana --action 'set user'"})
public final class AuditCommand extends ReportingCommand {
    private static final int USUAL_LIMIT = 50;

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "Only what was done to this user, team, node or job.")
    String subject = "";

    @Option(names = "--who", paramLabel = "USER", description = "Only what this user did.")
    String who = "";

    @Option(names = "--action", paramLabel = "WORDS", description = "Only this action, such as 'remove node'.")
    String action = "";

    @Option(names = "--since", paramLabel = "TIME", description = "From this date, or from so long ago.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Up to the start of this date, or to so long ago.")
    @Nullable
    String until;

    @Option(names = "--before", paramLabel = "N", description = "Only entries older than number N.")
    @Nullable
    String before;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Show the newest N, or 'none' for all. Default: 50, or all with --since.")
    @Nullable
    String limit;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Period period = Period.parse(since, until);
        int most = most();
        long next = before == null ? 0 : Values.parse("--before", before, typed -> Numbers.parseWhole(typed, 1));
        List<Audit.Entry> entries = new ArrayList<>();
        try (Session session = context.connect()) {
            do {
                Audit.Page page = session.call(new Audit.ListAudit(
                        who, action, subject, period.since(), period.until(), next, most - entries.size()));
                entries.addAll(page.entries());
                next = page.next();
            } while (next != 0 && entries.size() < most);
        }
        Collections.reverse(entries);
        if (json) {
            JsonOutput.print(context, entries);
        } else if (entries.isEmpty()) {
            context.say("No entry matches.");
        } else {
            print(context, entries);
        }
        if (next != 0) {
            context.say("There are older entries; add --before " + next + ", or --limit none.");
        }
        return Exit.DONE;
    }

    private int most() {
        if (limit == null) {
            return since == null ? USUAL_LIMIT : Integer.MAX_VALUE;
        }
        return limit.equals("none")
                ? Integer.MAX_VALUE
                : Values.parse("--limit", limit, typed -> Numbers.parseWhole(typed, 1));
    }

    private static void print(Context context, List<Audit.Entry> entries) {
        TextTable table = new TextTable(">NUMBER", "TIME", "WHO", "VIA?", "ACTION", "SUBJECT?", "DETAILS?");
        for (Audit.Entry entry : entries) {
            table.row(
                    entry.number(),
                    Times.format(entry.time()),
                    entry.who(),
                    entry.via(),
                    entry.action(),
                    entry.subject(),
                    entry.details().entrySet().stream()
                            .map(detail -> detail.getKey() + "=" + detail.getValue())
                            .collect(Collectors.joining(" ")));
        }
        // Not cut to the terminal's width, as a setting that is out of sight would seem not to have been made.
        table.lines(context.outStyle(), Integer.MAX_VALUE).forEach(context.out()::println);
    }
}
