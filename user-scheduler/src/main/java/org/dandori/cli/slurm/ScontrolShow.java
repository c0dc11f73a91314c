package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.cli.slurm.show.Descriptions;
import org.dandori.cli.slurm.show.Partition;
import org.dandori.cli.slurm.show.Row;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.text.Printable;

/** {@code scontrol show}. */
record ScontrolShow(Context context, Controller controller, boolean oneLine) {
    int show(List<String> words) throws IOException, InterruptedException {
        String[] subject = (words.isEmpty() ? "" : words.get(0)).split("=", 2);
        String what = subject[0].toLowerCase(Locale.ROOT).replaceFirst("s$", "");
        String which = subject.length > 1 ? subject[1] : words.size() > 1 ? words.get(1) : "";
        switch (what) {
            case "job", "jobid" -> {
                return jobs(which);
            }
            case "node", "nodename" -> {
                List<String> names = HostLists.expand(which);
                return describe("Node", names, nodes(), SlurmNode::name, Descriptions::of);
            }
            case "part", "partition", "partitionname" -> {
                List<String> names = SlurmValues.items(which);
                return describe("Partition", names, Partition.of(nodes()), Partition::name, Descriptions::of);
            }
            case "hostname" -> hostNames(which).forEach(context.out()::println);
            case "hostlist" -> context.out().println(HostLists.compress(HostLists.expand(which)));
            case "hostlistsorted" ->
                context.out()
                        .println(HostLists.compress(HostLists.expand(which).stream()
                                .sorted(HostLists.order())
                                .toList()));
            case "conf", "config" -> {
                context.out().println("Configuration data as of " + SlurmTimes.moment(SlurmTimes.now(), ""));
                Descriptions.settings().forEach((key, value) -> context.out().printf("%-23s = %s%n", key, value));
            }
            case "re", "reservation" -> context.out().println("No reservations in the system");
            default -> throw new SlurmFailure("Dandori does not support 'scontrol show " + subject[0] + "'");
        }
        return Exit.DONE;
    }

    private List<String> hostNames(String list) {
        String names = list.isEmpty() ? context.environment().getOrDefault("SLURM_JOB_NODELIST", "") : list;
        if (names.isEmpty()) {
            throw new SlurmFailure("host list is empty");
        }
        return HostLists.expand(names);
    }

    private List<SlurmNode> nodes() throws IOException, InterruptedException {
        return controller.call(new SlurmRequest.DescribeCluster(List.of())).nodes();
    }

    private <T> int describe(
            String kind, List<String> names, List<T> all, Function<T, String> name, Function<T, List<String>> lines) {
        all.stream()
                .filter(each -> names.isEmpty() || names.contains(name.apply(each)))
                .forEach(each -> Descriptions.print(context.out(), lines.apply(each), oneLine));
        List<String> missing = new ArrayList<>(names);
        missing.removeAll(all.stream().map(name).toList());
        missing.forEach(each -> context.out().println(kind + " " + Printable.line(each) + " not found"));
        return missing.isEmpty() ? Exit.DONE : Exit.FAILED;
    }

    private int jobs(String which) throws IOException, InterruptedException {
        List<JobId> ids = SlurmValues.jobIds(SlurmValues.items(which));
        SlurmRequest.SlurmJobs reply = controller.call(
                ids.isEmpty()
                        ? new SlurmRequest.ListSlurmJobs(ids, List.of(), List.of(), Descriptions.LISTED_SECONDS, true)
                        : SlurmRequest.ListSlurmJobs.of(ids, true));
        List<Row> rows = Row.of(reply, false);
        rows.forEach(row -> Descriptions.print(context.out(), Descriptions.of(row, reply.user()), oneLine));
        if (!reply.unknown().isEmpty()) {
            context.say("slurm_load_jobs error: Invalid job id specified");
            return Exit.FAILED;
        }
        if (rows.isEmpty()) {
            context.out().println("No jobs in the system");
        }
        return Exit.DONE;
    }
}
