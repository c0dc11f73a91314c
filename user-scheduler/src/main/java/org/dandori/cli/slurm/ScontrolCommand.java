package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.OptionTable;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.show.Row;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.SlurmJob;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Show, hold, release, requeue or update Slurm jobs.",
            "It has show job, node, partition, config, hostnames and hostlist; hold, release, requeue, requeuehold,"
                    + " suspend and resume; and update of a job's StartTime and Dependency."
        },
        footer = {"dandori scontrol show job 12", "dandori scontrol show hostnames 'node[1-3]'"})
public final class ScontrolCommand extends SlurmCommand {
    private static final String OPTIONS =
            "all/a clusters/cluster/M= details/d help/h hide local oneliner/o quiet/Q usage verbose/v version/V";

    public ScontrolCommand() {
        super("scontrol");
    }

    @Override
    Options parse(List<String> words) {
        return new OptionTable(Exit.FAILED, OPTIONS).parse(words);
    }

    @Override
    int run(Context context, Controller controller, Options options) throws IOException, InterruptedException {
        if (options.rest().isEmpty()) {
            throw new SlurmFailure("give a command, such as 'show job 12'");
        }
        String verb = options.rest().get(0).toLowerCase(Locale.ROOT);
        List<String> words = options.rest().subList(1, options.rest().size());
        switch (verb) {
            case "show", "sho" -> {
                return new ScontrolShow(context, controller, options.has("oneliner")).show(words);
            }
            case "hold", "uhold", "release", "requeue", "requeuehold", "suspend", "resume" -> {
                return forEach(context, ids(words), id -> control(controller, verb, id));
            }
            case "update" -> {
                return update(context, controller, words);
            }
            case "ping" -> {
                controller.call(new SlurmRequest.DescribeCluster(List.of()));
                context.out().println("Slurmctld(primary) at " + SlurmJob.CLUSTER + " is UP");
            }
            case "version" -> context.out().println("slurm " + SlurmJob.VERSION);
            default -> throw new SlurmFailure("Dandori does not support 'scontrol " + verb + "'");
        }
        return Exit.DONE;
    }

    private interface Action {
        void on(JobId id) throws IOException, InterruptedException;
    }

    private static List<JobId> ids(List<String> words) {
        if (words.isEmpty()) {
            throw new SlurmFailure("give the id of a job");
        }
        return SlurmValues.jobIds(words.stream()
                .flatMap(word -> SlurmValues.items(word.replaceFirst("(?i)^job(id)?=", "")).stream())
                .toList());
    }

    private static int forEach(Context context, List<JobId> ids, Action action)
            throws IOException, InterruptedException {
        int status = Exit.DONE;
        for (JobId id : ids) {
            try {
                action.on(id);
            } catch (RefusedException refused) {
                context.say(refused.getMessage() + " for job " + id.text());
                status = Exit.FAILED;
            }
        }
        return status;
    }

    private static void control(Controller controller, String verb, JobId id) throws IOException, InterruptedException {
        if (verb.startsWith("requeue")) {
            controller.call(new SlurmRequest.RequeueSlurmJob(id, verb.endsWith("hold")));
        } else if (verb.equals("suspend") || verb.equals("resume")) {
            List<Row> rows = Row.of(controller.call(SlurmRequest.ListSlurmJobs.of(List.of(id), false)), false).stream()
                    .filter(row -> row.state() == (verb.equals("suspend") ? SlurmState.RUNNING : SlurmState.SUSPENDED))
                    .toList();
            if (rows.isEmpty()) {
                throw new RefusedException(
                        Refusal.Code.CONFLICT, "Job is not " + (verb.equals("suspend") ? "running" : "suspended"));
            }
            for (Row row : rows) {
                String job = Long.toString(row.job().job());
                String task = row.element().indexes().isEmpty()
                        ? SlurmJob.SOLE_ELEMENT
                        : row.element().indexes();
                controller.call(
                        verb.equals("suspend") ? new JobRequest.Suspend(job, task) : new JobRequest.Resume(job, task));
            }
        } else {
            controller.call(new SlurmRequest.UpdateSlurmJob(id, !verb.equals("release"), null, null, false));
        }
    }

    private static int update(Context context, Controller controller, List<String> words)
            throws IOException, InterruptedException {
        Options settings = new Options();
        for (Iterator<String> each = words.iterator(); each.hasNext(); ) {
            String[] setting = each.next().split("=", 2);
            String key = setting[0].toLowerCase(Locale.ROOT);
            if (!List.of("jobid", "job", "starttime", "eligibletime", "dependency")
                    .contains(key)) {
                throw new SlurmFailure(
                        "Dandori cannot update " + setting[0] + "; it can update a job's StartTime and Dependency");
            }
            settings.add(
                    key.startsWith("job") ? "job" : key.endsWith("time") ? "begin" : key,
                    setting.length > 1 ? setting[1] : each.hasNext() ? each.next() : "");
        }
        if (!settings.has("begin") && !settings.has("dependency")) {
            throw new SlurmFailure("No changes specified");
        }
        double now = SlurmTimes.now();
        Double begin = !settings.has("begin")
                ? null
                : SlurmTimes.parse(settings.text("begin"), now, false)
                                .orElseThrow(
                                        () -> new SlurmFailure("Invalid time specification: " + settings.text("begin")))
                        - now
                        + controller
                                .call(new SlurmRequest.DescribeCluster(List.of()))
                                .now();
        String dependency = settings.text("dependency");
        List<Dependency> dependencies = settings.has("dependency") ? SlurmValues.dependencies(dependency) : null;
        return forEach(
                context,
                ids(settings.all("job")),
                id -> controller.call(
                        new SlurmRequest.UpdateSlurmJob(id, null, begin, dependencies, dependency.contains("?"))));
    }
}
