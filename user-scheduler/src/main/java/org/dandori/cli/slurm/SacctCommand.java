package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.OptionTable;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.show.AccountLine;
import org.dandori.cli.slurm.show.AccountTable;
import org.dandori.cli.slurm.show.Row;
import org.dandori.cli.slurm.show.RowFilter;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.JobId;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Show how Slurm jobs and their steps have ended, or are doing.",
            "The options and formats are Slurm's. Without --jobs or --starttime it shows today's."
        },
        footer = {"dandori sacct -j 12", "dandori sacct -X -P -S now-7days -o JobID,JobName,State,Elapsed"})
public final class SacctCommand extends SlurmCommand {
    private static final String OPTIONS = """
            account/accounts/A= allclusters/L allocations/X allusers/a array brief/b clusters/cluster/M= delimiter=
            duplicates/D endtime/E= federation format/fields/o= help/h helpformat/e jobs/j= local long/l name= noconvert
            nodelist/N= noheader/n parsable/p parsable2/P partition/r= qos/q= starttime/S= states/state/s= truncate/T
            units= usage user/uid/u= verbose/v version/V
            """;
    private static final String BRIEF = "JobID,State,ExitCode";
    private static final String LONG =
            "JobID,JobIDRaw,JobName,Partition,MaxRSS,NTasks,AllocCPUS,Elapsed,State,ExitCode,ReqMem,ReqTRES,AllocTRES";

    public SacctCommand() {
        super("sacct");
    }

    @Override
    Options parse(List<String> words) {
        return new OptionTable(Exit.FAILED, OPTIONS).parse(words);
    }

    @Override
    int run(Context context, Controller controller, Options options) throws IOException, InterruptedException {
        if (!options.rest().isEmpty()) {
            throw new SlurmFailure("Unknown arguments: " + String.join(" ", options.rest()));
        }
        if (options.has("helpformat")) {
            AccountTable.fieldNames().forEach(context.out()::println);
            return Exit.DONE;
        }
        String usual = options.has("brief")
                ? BRIEF
                : options.has("long")
                        ? LONG
                        : context.environment().getOrDefault("SACCT_FORMAT", AccountTable.USUAL_FORMAT);
        AccountTable table =
                new AccountTable(options.has("format") ? options.list("format") : SlurmValues.items(usual));
        RowFilter filter = new RowFilter(options);
        List<JobId> ids = SlurmValues.jobIds(options.list("jobs"));
        double now = SlurmTimes.now();
        double from = time(options.text("starttime", ids.isEmpty() ? "today" : "1970-01-02"), now);
        // Times are typed in whole seconds, so what happened during the last one is within the period.
        double ago = options.has("endtime") ? now - time(options.text("endtime"), now) - 1 : -1;
        boolean everyone = options.has("allusers") || !ids.isEmpty();
        SlurmRequest.SlurmJobs reply = controller.call(new SlurmRequest.ListSlurmJobs(
                ids,
                options.list("name"),
                options.has("user") ? RowFilter.users(options.list("user")) : everyone ? List.of() : List.of(""),
                Math.max(0, now - from) + 1,
                true));
        List<AccountLine> lines = new ArrayList<>();
        for (Row row : filter.apply(Row.of(reply, options.has("array")))) {
            if (ago < 0 || row.job().submitted() <= reply.now() - ago) {
                AccountLine.of(row, !options.has("allocations")).stream()
                        .filter(line -> isAskedFor(line, ids))
                        .forEach(lines::add);
            }
        }
        String parsable = options.lastOf("parsable", "parsable2");
        table.print(
                context.out(),
                !options.has("noheader"),
                lines,
                parsable.isEmpty() ? "" : options.text("delimiter", "|"),
                parsable.equals("parsable"));
        return Exit.DONE;
    }

    private static double time(String text, double now) {
        return SlurmTimes.parse(text, now, true)
                .orElseThrow(() -> new SlurmFailure("Invalid time specification: " + text));
    }

    /** An id with a step asks for that step alone. */
    private static boolean isAskedFor(AccountLine line, List<JobId> ids) {
        boolean named = false;
        for (JobId id : ids) {
            if (id.number() == line.row().job().job()
                    || id.number() == line.row().element().number()) {
                if (id.step().isEmpty() || line.suffix().equals("." + id.step())) {
                    return true;
                }
                named = true;
            }
        }
        return !named;
    }
}
