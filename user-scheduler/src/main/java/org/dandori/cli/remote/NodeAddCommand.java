package org.dandori.cli.remote;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.TextTable;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Sizes;
import org.dandori.startup.Connector;
import org.dandori.startup.OtherMachines;
import org.dandori.startup.OtherMachines.Outcome;
import org.dandori.startup.OtherMachines.Planned;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Make machines that you can ssh to into nodes.",
            "They need no root, no Java and no open port. Adding one again is harmless, and upgrades it.",
            "With --slurm, borrow nodes from a cluster while tasks wait; what follows -- goes to sbatch."
        },
        footer = {
            "dandori node add ws1 ws2 ann@ws3:2222",
            "dandori node add --hostfile hosts.txt --dry-run",
            "dandori node add --slurm login1 --max 8 -- -p short -t 60 -c 16"
        })
public final class NodeAddCommand extends ReportingCommand {
    @Parameters(paramLabel = "HOST", description = "[USER@]HOST[:PORT], or a name from your ssh configuration.")
    List<String> hosts = new ArrayList<>();

    @Option(names = "--hostfile", paramLabel = "FILE", description = "A host file of Open MPI, MPICH or GNU parallel.")
    List<String> hostFiles = new ArrayList<>();

    @Option(
            names = "--sudo",
            description = "Install a system service that runs each user's tasks under their own account.")
    boolean sudo;

    @Option(names = "--dry-run", description = "List the hosts, and connect to none.")
    boolean dryRun;

    @Option(names = "--force", description = "Restart a busy node to upgrade it; take a node from another domain.")
    boolean force;

    @Option(names = "--cpus", paramLabel = "N", description = "Use only so many CPUs of each.")
    @Nullable
    String cpus;

    @Option(names = "--memory", paramLabel = "SIZE", description = "Use only so much memory of each.")
    @Nullable
    String memory;

    @Option(names = "--group", paramLabel = "GROUP", description = "The group that they join.")
    @Nullable
    String group;

    @Option(
            names = "--accept",
            paramLabel = "WHOSE",
            description = "Whose tasks they run: inviter, accounts or everyone-as-me.")
    @Nullable
    String accept;

    @Option(names = "--dedicated", description = "They have no owner to yield to.")
    boolean dedicated;

    @Mixin
    SlurmFlags slurm = new SlurmFlags();

    @Mixin
    SshFlags ssh = new SshFlags();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Map<String, String> agentOptions = agentOptions();
        if (slurm.isChosen()) {
            String acceptance = agentOptions.getOrDefault("--accept", "");
            agentOptions.remove("--accept");
            if (sudo || dryRun || force || json || !hostFiles.isEmpty() || !agentOptions.isEmpty()) {
                throw new InputException("--slurm takes --name, --max, --idle, --margin, --accept and the ssh options;"
                        + " ask for CPUs and memory as sbatch does, after --");
            }
            return slurm.addPool(context, hosts, acceptance, ssh);
        }
        List<Planned> planned = OtherMachines.plan(
                hosts, hostFiles.stream().map(context::resolve).toList(), context::say);
        if (planned.isEmpty()) {
            throw new InputException("name the hosts to add, or give --hostfile or --slurm");
        }
        if (dryRun) {
            int all = Integer.parseInt(agentOptions.getOrDefault("--cpus", "0"));
            list(
                    context,
                    planned.stream()
                            .map(host -> all > 0 ? new Planned(host.host(), all) : host)
                            .toList());
            return Exit.DONE;
        }
        List<Outcome> outcomes = add(context, planned, agentOptions);
        warn(context, outcomes);
        if (json) {
            JsonOutput.print(context, outcomes);
        }
        long failures = outcomes.stream().filter(NodeAddCommand::failed).count();
        if (failures > 0 && planned.size() > 1) {
            context.say(failures + " of " + Words.count(planned.size(), "host")
                    + " failed. The same command tries them again, and leaves the others as they are.");
        }
        return failures > 0 ? Exit.DOMAIN : Exit.DONE;
    }

    private Map<String, String> agentOptions() {
        Map<String, String> options = new TreeMap<>();
        if (cpus != null) {
            options.put(
                    "--cpus", Values.parse("--cpus", cpus, typed -> Integer.toString(Numbers.parseWhole(typed, 1))));
        }
        if (memory != null) {
            options.put("--memory", Values.parse("--memory", memory, typed -> Sizes.parse(typed) + "B"));
        }
        if (group != null) {
            if (group.isBlank()) {
                throw new InputException("--group: it needs a name");
            }
            options.put("--group", group);
        }
        if (accept != null) {
            if (!Arrays.stream(Accept.values()).map(Accept::word).toList().contains(accept)) {
                throw new InputException(
                        "--accept: " + Printable.quote(accept) + " is none of inviter, accounts and everyone-as-me");
            }
            options.put("--accept", accept);
        }
        if (dedicated) {
            options.put("--dedicated", "");
        }
        return options;
    }

    private void list(Context context, List<Planned> planned) throws IOException {
        if (json) {
            JsonOutput.print(context, planned);
        } else {
            TextTable table = new TextTable("HOST", ">CPUS");
            planned.forEach(host -> table.row(host.host(), host.cpus() > 0 ? host.cpus() : "all"));
            table.print(context);
        }
    }

    private List<Outcome> add(Context context, List<Planned> planned, Map<String, String> agentOptions)
            throws IOException, InterruptedException {
        List<Outcome> outcomes = new CopyOnWriteArrayList<>();
        try (StatusLine status = new StatusLine(context, planned.size());
                Session session = context.connect()) {
            OtherMachines machines = ssh.machines(context, status);
            session.welcome();
            Connector connector = context.connector();
            machines.add(connector, planned, sudo, force, agentOptions, new OtherMachines.Reporter() {
                @Override
                public void step(String host, String step) {
                    status.step(host, step);
                }

                @Override
                public void done(Outcome outcome) {
                    outcomes.add(outcome);
                    status.finish(outcome.host(), () -> report(context, outcome));
                }
            });
        }
        List<String> order = planned.stream().map(Planned::host).toList();
        return outcomes.stream()
                .sorted(Comparator.comparingInt(outcome -> order.indexOf(outcome.host())))
                .toList();
    }

    /** A lab's machines are much alike, so each warning is given once, with the nodes that it is about. */
    private static void warn(Context context, List<Outcome> outcomes) {
        Map<Check, List<Outcome>> concerned = new LinkedHashMap<>();
        for (Outcome outcome : outcomes) {
            outcome.warnings()
                    .forEach(check -> concerned
                            .computeIfAbsent(check, key -> new ArrayList<>())
                            .add(outcome));
        }
        concerned.forEach((check, machines) -> {
            List<String> nodes = machines.stream().map(Outcome::node).toList();
            String hosts =
                    machines.stream().map(Outcome::host).map(ShellWords::quote).collect(Collectors.joining(" "));
            String remedy = check.naming(hosts, String.join(" ", nodes)).remedy();
            context.warn(Printable.line(Words.some(nodes, 8) + ": " + check.subject() + ": " + check.finding()
                    + (remedy.isEmpty() ? "" : ". To mend: " + remedy)));
        });
    }

    private static boolean failed(Outcome outcome) {
        return outcome.result().equals("failed");
    }

    private static void report(Context context, Outcome outcome) {
        String notes = String.join("; ", outcome.notes());
        if (failed(outcome)) {
            context.error(outcome.host() + ": " + Printable.line(notes));
        } else if (outcome.node().isEmpty()) {
            context.say(outcome.host() + ": " + notes);
        } else {
            String result = switch (outcome.result()) {
                case "unchanged" -> "up to date";
                case "deferred" -> "upgrade waiting";
                default -> outcome.result();
            };
            context.say(outcome.host() + ": " + result
                    + (outcome.node().equals(outcome.host()) ? "" : " as " + outcome.node())
                    + " (" + Words.count(outcome.cpus(), "CPU") + ", " + Sizes.format(outcome.memory())
                    + (outcome.tunnel() ? ", by tunnel)" : ")") + (notes.isEmpty() ? "" : "; " + notes));
        }
    }
}
