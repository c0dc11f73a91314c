package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.OptionTable;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.show.Row;
import org.dandori.cli.slurm.show.RowFilter;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.Recipients;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Cancel Slurm jobs, or send them a signal.",
            "The options are Slurm's. A job gets SIGTERM, and SIGKILL 30 seconds later."
        },
        footer = {"dandori scancel 12 13_[1-5]", "dandori scancel --signal=USR1 --batch 12"})
public final class ScancelCommand extends SlurmCommand {
    private static final String OPTIONS = """
            account/A= batch/b clusters/cluster/M= ctld/c full/f help hurry/H me name/jobname/n= nodelist/w= partition/p=
            qos/q= quiet/Q signal/s= states/state/t= usage user/u= verbose/v version/V
            """;
    private static final List<String> FILTERS =
            List.of("account", "me", "name", "nodelist", "partition", "qos", "states", "user");
    private static final int SIGKILL = 9;

    public ScancelCommand() {
        super("scancel");
    }

    @Override
    Options parse(List<String> words) {
        return new OptionTable(Exit.FAILED, OPTIONS).parse(words);
    }

    @Override
    int run(Context context, Controller controller, Options options) throws IOException, InterruptedException {
        int signal = options.has("signal") ? SlurmValues.signal(options.text("signal")) : SIGKILL;
        if (signal == 0) {
            throw new SlurmFailure("Unknown job signal: " + options.text("signal"));
        }
        List<JobId> ids = chosen(controller, options);
        Map<Boolean, List<JobId>> byCancel = ids.stream()
                .collect(Collectors.partitioningBy(
                        id -> signal == SIGKILL && id.step().isEmpty()));
        controller.call(new SlurmRequest.CancelSlurmJobs(byCancel.getOrDefault(true, List.of())));
        int status = Exit.DONE;
        for (JobId id : byCancel.getOrDefault(false, List.of())) {
            boolean script = id.step().equals("batch")
                    || (options.has("batch") && id.step().isEmpty());
            Recipients recipients =
                    options.has("full") ? Recipients.ALL : script ? Recipients.SCRIPT : Recipients.STEPS;
            String problem;
            try {
                int running = controller
                        .call(new SlurmRequest.SignalSlurmJob(id, signal, recipients))
                        .count();
                problem = running > 0 || options.rest().isEmpty() ? "" : "Job can not be altered now, try again later";
            } catch (RefusedException refused) {
                problem = String.valueOf(refused.getMessage());
            }
            if (!problem.isEmpty() && !options.has("quiet")) {
                context.say("scancel: error: Kill job error on job id " + id.text() + ": " + problem);
                status = Exit.FAILED;
            }
        }
        return status;
    }

    private static List<JobId> chosen(Controller controller, Options options) throws IOException, InterruptedException {
        List<JobId> ids = SlurmValues.jobIds(options.rest().stream()
                .flatMap(word -> SlurmValues.items(word).stream())
                .toList());
        if (FILTERS.stream().noneMatch(options::has)) {
            if (ids.isEmpty()) {
                throw new SlurmFailure("No job identification provided");
            }
            return ids;
        }
        for (String filter : FILTERS) {
            // An unset variable must not widen the choice to every job.
            if (!filter.equals("me")
                    && options.has(filter)
                    && options.list(filter).isEmpty()) {
                throw new SlurmFailure("--" + filter + " is empty");
            }
        }
        // Not even an admin cancels other users' jobs without naming them.
        List<String> users = options.has("user") && !options.has("me")
                ? RowFilter.users(options.list("user"))
                : ids.isEmpty() || options.has("me") ? List.of("") : List.of();
        RowFilter filter = new RowFilter(options);
        List<String> names = options.has("name") ? List.of(options.text("name")) : List.of();
        SlurmRequest.SlurmJobs reply =
                controller.call(new SlurmRequest.ListSlurmJobs(ids, names, users, 0, filter.needsDetails()));
        return filter.apply(Row.of(reply, false)).stream()
                // What waits goes first, or it would start in the room of what runs.
                .sorted(Comparator.comparing(Row::hasRun))
                .map(Row::jobId)
                .toList();
    }
}
