package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.cli.remote.Reinstaller;
import org.dandori.cli.remote.SshFlags;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.admin.BuildRequest;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.BuildStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.Upgrade.Stage;
import org.dandori.internal.text.Numbers;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Bring nodes' agents to the manager's build.",
            "Their tasks go on, after a pause of a few seconds. A node whose new agent does not join goes back to its"
                    + " old one. The manager carries on if this command is interrupted."
        },
        footer = {"dandori node upgrade", "dandori node upgrade 'ws*' --at-once 10", "dandori node upgrade --cancel"})
public final class NodeUpgradeCommand extends ReportingCommand {
    private static final long POLL_MILLIS = 300;

    @Parameters(paramLabel = "NODE", description = "Names or patterns such as 'ws*'. Default: all.")
    List<String> names = new ArrayList<>();

    @Option(names = "--at-once", paramLabel = "N", description = "Nodes to upgrade at a time. Default: 3.")
    String atOnce = "3";

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "Go back to the old agent if the new one has not joined by then. Default: 1m.")
    String timeout = "1m";

    @Option(names = "--cancel", description = "Call off upgrades that are waiting or under way.")
    boolean cancel;

    @Mixin
    SshFlags ssh = new SshFlags();

    /**
     * Scripts rely on these names.
     *
     * @param result upgraded, unchanged, waiting or failed
     */
    record Result(String node, String result, String build, String note) {}

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        int most = Values.parse("--at-once", atOnce, typed -> Numbers.parseWhole(typed, 1));
        double seconds = Values.parse("--timeout", timeout, Values::positiveTime);
        try (Session session = context.connect()) {
            String build = session.call(new BuildRequest.GetBuild()).id();
            List<NodeStatus> nodes = names.isEmpty() ? all(session) : NodeNames.select(session, names);
            if (cancel) {
                Done done = session.call(new DomainRequest.CancelUpgrades(namesOf(nodes)));
                context.say("Called off the upgrade of " + Words.count(done.count(), "node") + ".");
                return Exit.DONE;
            }
            Map<String, Result> results = new TreeMap<>();
            nodes.forEach(node -> results.put(node.name(), new Result(node.name(), "unchanged", build, "")));
            List<NodeStatus> outdated =
                    nodes.stream().filter(node -> node.knownBuild().outdated()).toList();
            if (outdated.isEmpty()) {
                context.say((nodes.size() == 1 ? nodes.get(0).name() + " runs" : "All nodes run")
                        + " the manager's build, " + build + ".");
            } else {
                context.say("Upgrading " + Words.count(outdated.size(), "node") + " to build " + build + ".");
                Reinstaller reinstaller = new Reinstaller(context, session, ssh, build);
                Map<String, String> problems = reinstaller.copyFiles(outdated);
                List<NodeStatus> asked = new ArrayList<>();
                for (NodeStatus node : outdated) {
                    String problem = problems.get(node.name());
                    if (problem == null) {
                        asked.add(node);
                    } else {
                        context.say(node.name() + ": not upgraded: " + problem);
                        results.put(
                                node.name(),
                                new Result(
                                        node.name(), "failed", node.knownBuild().id(), problem));
                    }
                }
                session.call(new DomainRequest.UpgradeNodes(namesOf(asked), most, seconds));
                session.rideOutRestarts(context::say);
                follow(context, session, reinstaller, Set.copyOf(namesOf(asked)), most)
                        .forEach(node -> results.put(node.name(), resultOf(node, build)));
            }
            return conclude(context, List.copyOf(results.values()));
        }
    }

    /** Returns the nodes once nothing more will happen without someone's help. */
    private static List<NodeStatus> follow(
            Context context, Session session, Reinstaller reinstaller, Set<String> asked, int most)
            throws IOException, InterruptedException {
        Map<String, String> said = new HashMap<>();
        Set<String> tried = new HashSet<>();
        while (true) {
            List<NodeStatus> all = all(session);
            List<NodeStatus> nodes =
                    all.stream().filter(node -> asked.contains(node.name())).toList();
            for (NodeStatus node : nodes) {
                String line = progress(node, reinstaller.build());
                if (!line.equals(said.put(node.name(), line)) && !(node.up() && isAt(node, Stage.QUEUED))) {
                    context.say(node.name() + ": " + line);
                }
            }
            List<NodeStatus> empty = nodes.stream()
                    .filter(node -> isAt(node, Stage.DRAINED) && node.up() && tried.add(node.name()))
                    .toList();
            reinstaller.restart(empty).forEach((node, problem) -> context.say(node + ": " + problem));
            if (empty.isEmpty() && !isMoving(all, nodes, most)) {
                return nodes;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private static boolean isMoving(List<NodeStatus> all, List<NodeStatus> nodes, int most) {
        // After a restart of the manager, a node that is away may only have yet to dial it.
        boolean queued = nodes.stream().anyMatch(node -> isAt(node, Stage.QUEUED) && (node.up() || isJustAway(node)));
        long stuck = all.stream().filter(node -> isAt(node, Stage.DRAINED)).count();
        return (queued && stuck < most)
                || nodes.stream()
                        .anyMatch(node -> isAt(node, Stage.PREPARING)
                                || isAt(node, Stage.SWITCHING)
                                || isAt(node, Stage.DRAINING));
    }

    private static boolean isJustAway(NodeStatus node) {
        return !node.running().isEmpty();
    }

    private static boolean isAt(NodeStatus node, Stage stage) {
        return node.knownBuild().stage() == stage;
    }

    private static String progress(NodeStatus node, String wanted) {
        BuildStatus build = node.knownBuild();
        if (build.stage() == null) {
            return build.id().equals(wanted) ? "upgraded" : "not upgraded: it was called off";
        }
        return isAt(node, Stage.QUEUED) && !node.up() ? "down; it is upgraded when it is back" : build.progress();
    }

    private static Result resultOf(NodeStatus node, String wanted) {
        String note = progress(node, wanted);
        boolean upgraded = note.equals("upgraded");
        boolean waits = isAt(node, Stage.QUEUED) || isAt(node, Stage.DRAINED);
        return new Result(
                node.name(),
                upgraded ? "upgraded" : waits ? "waiting" : "failed",
                node.knownBuild().id(),
                upgraded ? "" : note);
    }

    private int conclude(Context context, List<Result> results) throws IOException {
        if (json) {
            JsonOutput.print(context, results);
        }
        List<String> left = results.stream()
                .filter(each -> !each.note().isEmpty())
                .map(Result::node)
                .toList();
        if (!left.isEmpty()) {
            context.say("Not yet on the manager's build: " + Words.some(left, 8)
                    + ". 'dandori nodes' shows where each stands.");
        }
        return left.isEmpty() ? Exit.DONE : Exit.DOMAIN;
    }

    private static List<NodeStatus> all(Session session) throws IOException, InterruptedException {
        return session.call(new DomainRequest.ListNodes()).nodes();
    }

    private static List<String> namesOf(List<NodeStatus> nodes) {
        return nodes.stream().map(NodeStatus::name).toList();
    }
}
