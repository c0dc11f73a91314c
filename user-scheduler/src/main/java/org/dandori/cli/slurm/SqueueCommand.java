package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.OptionTable;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.show.AccountLine;
import org.dandori.cli.slurm.show.Columns;
import org.dandori.cli.slurm.show.Descriptions;
import org.dandori.cli.slurm.show.QueueField;
import org.dandori.cli.slurm.show.Row;
import org.dandori.cli.slurm.show.RowFilter;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.JobId;
import picocli.CommandLine.Command;

@Command(
        description = {"List the Slurm jobs that wait or run.", "The options and formats are Slurm's."},
        footer = {"dandori squeue --me", "dandori squeue --states=all --noheader --format='%%i %%t'"})
public final class SqueueCommand extends SlurmCommand {
    private static final String OPTIONS = """
            account/A= all/a array/r array-unique clusters/cluster/M= federation format/o= Format/O= help hide
            jobs/job/j? local long/l me name/n= noconvert nodelist/nodes/w= noheader/h only-job-state partition/p=
            priority/P qos/q= sibling sort/S= start states/state/t= steps/s? usage user/users/u= verbose/v version/V
            iterate/i=
            """;
    private static final String USUAL = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
    private static final String LONG = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";
    private static final String STARTS = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
    private static final String STEPS = "%.15i %.8j %.9P %.8u %.9M %N";

    public SqueueCommand() {
        super("squeue");
    }

    @Override
    Options parse(List<String> words) {
        return new OptionTable(Exit.FAILED, OPTIONS).parse(words);
    }

    @Override
    int run(Context context, Controller controller, Options typed) throws IOException, InterruptedException {
        Options options = Options.ofVariables(
                        context.environment(),
                        Map.of("SQUEUE_FORMAT", "format", "SQUEUE_FORMAT2", "Format", "SQUEUE_SORT", "sort"))
                .under(typed);
        if (options.has("start") && !options.has("states")) {
            options.add("states", "PD");
        }
        int pause = options.count("iterate");
        int status = list(context, controller, options, typed);
        while (pause > 0 && status == Exit.DONE) {
            context.out().println();
            context.out().flush();
            TimeUnit.SECONDS.sleep(pause);
            status = list(context, controller, options, typed);
        }
        return status;
    }

    private static int list(Context context, Controller controller, Options options, Options typed)
            throws IOException, InterruptedException {
        RowFilter filter = new RowFilter(options);
        Columns<QueueField> columns = columns(options, typed);
        boolean details = filter.needsDetails() || options.has("steps") || options.has("sort");
        for (QueueField field : columns.fields()) {
            details |= field.needsDetails();
        }
        List<JobId> ids = ids(options);
        SlurmRequest.SlurmJobs reply = controller.call(new SlurmRequest.ListSlurmJobs(
                ids,
                options.list("name"),
                options.has("me") ? List.of("") : RowFilter.users(options.list("user")),
                filter.namesEndedState() ? Descriptions.LISTED_SECONDS : 0,
                details));
        if (ids.size() == 1 && reply.jobs().isEmpty() && isForgotten(controller, ids)) {
            context.say("slurm_load_jobs error: Invalid job id specified");
            return Exit.FAILED;
        }
        List<Row> rows = filter.apply(Row.of(reply, options.has("array")));
        rows.sort(order(options));
        boolean header = !options.has("noheader");
        if (header && (options.has("long") || options.has("iterate"))) {
            context.out().println(SlurmTimes.heading(reply.now()));
        }
        if (options.has("steps")) {
            printSteps(context, columns, header, rows);
        } else {
            columns.print(context.out(), header, rows, QueueField::of);
        }
        return Exit.DONE;
    }

    /** Clients take this failure for the end of a job, so it comes as soon as in Slurm. */
    private static boolean isForgotten(Controller controller, List<JobId> ids)
            throws IOException, InterruptedException {
        return controller
                .call(new SlurmRequest.ListSlurmJobs(ids, List.of(), List.of(), Descriptions.LISTED_SECONDS, false))
                .jobs()
                .isEmpty();
    }

    /** The value of {@code -j} may also stand as a word of its own. */
    private static List<JobId> ids(Options options) {
        List<String> ids = new ArrayList<>(options.list("jobs"));
        ids.addAll(options.list("steps"));
        for (String word : options.rest()) {
            if (!options.has("jobs") && !options.has("steps")) {
                throw new SlurmFailure("Unrecognized option: " + word);
            }
            ids.addAll(SlurmValues.items(word));
        }
        return SlurmValues.jobIds(ids);
    }

    private static Columns<QueueField> columns(Options options, Options typed) {
        String usual = typed.has("steps") ? STEPS : typed.has("start") ? STARTS : typed.has("long") ? LONG : "";
        Options chosen = usual.isEmpty() ? options : typed;
        return chosen.lastOf("format", "Format").equals("Format")
                ? Columns.ofNames(chosen.text("Format"), QueueField.values())
                : Columns.ofLetters(chosen.text("format", usual.isEmpty() ? USUAL : usual), QueueField.values());
    }

    /** Rows that are equal in it stay in the order of their ids. */
    private static Comparator<Row> order(Options options) {
        if (!options.has("sort")) {
            return (one, other) -> {
                int byPartition = one.job().partition().compareTo(other.job().partition());
                int byState = one.state().code().compareTo(other.state().code());
                return byPartition != 0
                        ? byPartition
                        : byState != 0 ? byState : Boolean.compare(one.isHeld(), other.isHeld());
            };
        }
        Comparator<Row> order = Comparator.comparingInt(unused -> 0);
        for (String key : options.list("sort")) {
            QueueField field = Columns.ofLetters("%" + key.charAt(key.length() - 1), QueueField.values())
                    .fields()
                    .get(0);
            order = order.thenComparing(key.startsWith("-") ? field.order().reversed() : field.order());
        }
        return order;
    }

    private static void printSteps(Context context, Columns<QueueField> columns, boolean header, List<Row> rows) {
        List<AccountLine> steps = rows.stream()
                .flatMap(row -> AccountLine.of(row, true).stream().skip(1))
                .filter(step -> step.end() == 0)
                .toList();
        columns.withHeader(QueueField.ID, "STEPID")
                .print(context.out(), header, steps, (field, step) -> switch (field) {
                    case ID -> step.row().id() + step.suffix();
                    case NAME -> step.name();
                    case TIME -> SlurmTimes.brief(step.seconds());
                    case NODE_LIST -> HostLists.compress(step.nodes());
                    default -> field.of(step.row());
                });
    }
}
