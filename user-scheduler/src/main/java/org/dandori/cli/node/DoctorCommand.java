package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.output.Style;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.doctor.ExamineNode;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.startup.LocalExamination;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Say what a machine can enforce and see, and how to mend what it cannot.",
            "With no node, it examines this machine, and needs no domain. It mends nothing itself."
        },
        footer = {"dandori doctor", "dandori doctor ws3", "dandori doctor 'ws*' --json"})
public final class DoctorCommand extends ReportingCommand {
    @Parameters(paramLabel = "NODE", description = "Names or patterns such as 'ws*'.")
    List<String> names = new ArrayList<>();

    /**
     * Scripts rely on these names.
     *
     * @param node null for a machine that was examined without an agent
     * @param problem why it could not be examined; null if it was
     */
    record Report(
            @Nullable String node,
            String host,
            List<Check> checks,
            @Nullable String problem) {
        Report {
            String name = node == null ? host : node;
            checks = checks.stream()
                    .map(check -> check.naming(ShellWords.quote(host), ShellWords.quote(name)))
                    .toList();
        }
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        List<Report> reports = names.isEmpty() ? here(context) : named(context);
        if (json) {
            JsonOutput.print(context, reports);
        } else {
            reports.forEach(report -> print(context, report));
        }
        return reports.stream().allMatch(report -> report.problem() == null) ? Exit.DONE : Exit.DOMAIN;
    }

    private List<Report> named(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            if (!Ability.DOCTOR.isIn(session.welcome().abilities())) {
                throw new CommandFailure(
                        Exit.DOMAIN, "the domain's manager is too old to examine nodes; run 'dandori doctor' on each");
            }
            return examine(session, NodeNames.select(session, names));
        }
    }

    /** An agent that runs here knows best, since it may have another account or cgroup than this command. */
    private static List<Report> here(Context context) throws IOException, InterruptedException {
        String host = context.home().host();
        try {
            if (!context.connector().wouldStart()) {
                List<Report> reports = ofAgentsOn(context, host);
                if (!reports.isEmpty()) {
                    return reports;
                }
            }
        } catch (IOException | RefusedException | CommandFailure unreachable) {
            context.warn("the domain cannot be asked: " + unreachable.getMessage());
        }
        return List.of(new Report(
                null,
                host,
                LocalExamination.perform(context.home(), context.environment()).checks(),
                null));
    }

    private static List<Report> ofAgentsOn(Context context, String host) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            boolean able = Ability.DOCTOR.isIn(session.welcome().abilities());
            return examine(
                    session,
                    session.call(new DomainRequest.ListNodes()).nodes().stream()
                            .filter(node -> able
                                    && node.up()
                                    && node.inventory().can(Ability.DOCTOR)
                                    && node.inventory().host().equals(host))
                            .toList());
        }
    }

    private static List<Report> examine(Session session, List<NodeStatus> nodes)
            throws IOException, InterruptedException {
        List<Report> reports = new ArrayList<>();
        for (NodeStatus node : nodes) {
            String host = node.inventory().host();
            try {
                reports.add(new Report(
                        node.name(),
                        host,
                        session.client().call(new ExamineNode(node.name())).checks(),
                        null));
            } catch (RefusedException refused) {
                reports.add(new Report(node.name(), host, List.of(), refused.getMessage()));
            }
        }
        return reports;
    }

    private static void print(Context context, Report report) {
        if (report.problem() != null) {
            context.error(Printable.line(report.problem()));
            return;
        }
        Style style = context.outStyle();
        context.out()
                .println(style.bold(Printable.line(
                        report.node() == null
                                ? report.host() + ", as an agent started by this account would find it"
                                : "Node " + report.node() + ", on " + report.host())));
        for (Check check : report.checks()) {
            String level = String.format("%-9s", check.level().word());
            String coloured = switch (check.level()) {
                case OK -> style.green(level);
                case NOTE -> level;
                case WARNING -> style.yellow(level);
            };
            context.out()
                    .println("  " + coloured
                            + Printable.line(String.format("%-11s%s", check.subject(), check.finding())));
            if (!check.remedy().isEmpty()) {
                context.out().println(" ".repeat(22) + style.dim("to mend: ") + Printable.line(check.remedy()));
            }
        }
    }
}
