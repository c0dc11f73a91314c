package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.TextTable;
import org.dandori.cli.output.Words;
import org.dandori.cli.remote.PoolReport;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.BuildStatus;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "List the domain's nodes, or show some in full.",
            "CPUS, MEMORY and GPUS are in use/in all. SPEED is one CPU's, 1 being the reference. LOAD counts CPUs kept"
                    + " busy by programs outside Dandori."
        },
        footer = {"dandori nodes", "dandori nodes ws3", "dandori nodes --group room-12"})
public final class NodesCommand extends ReportingCommand {
    private static final int LISTED_IN_FULL = 60;

    @Parameters(paramLabel = "NODE", description = "Names or patterns such as 'ws*'.")
    List<String> names = new ArrayList<>();

    @Option(names = "--group", paramLabel = "GROUP", description = "Only this group.")
    @Nullable
    String group;

    @Option(names = "--all", description = "List every node; a large domain is otherwise summarised by group.")
    boolean all;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        DomainRequest.Nodes reply;
        List<String> pools;
        try (Session session = context.connect()) {
            reply = session.call(new DomainRequest.ListNodes());
            pools = json || !names.isEmpty() ? List.of() : PoolReport.lines(session.client());
        }
        List<NodeStatus> nodes = (names.isEmpty() ? reply.nodes() : NodeNames.select(reply.nodes(), names))
                .stream()
                        .filter(node -> group == null || node.group().equals(group))
                        .toList();
        if (json) {
            JsonOutput.print(context, nodes.stream().map(NodeJson::of).toList());
        } else if (nodes.isEmpty()) {
            context.say(
                    group != null ? "No node is in that group." : "No nodes yet. 'dandori node add HOST' adds one.");
        } else if (!names.isEmpty() && names.stream().noneMatch(Globs::isGlob)) {
            nodes.forEach(node -> NodeReport.print(context, node));
        } else if (nodes.size() > LISTED_IN_FULL && !all && group == null && names.isEmpty()) {
            byGroup(nodes).print(context);
            context.say("'dandori nodes --group GROUP' or '--all' lists the nodes.");
        } else {
            byNode(nodes).print(context);
        }
        pools.forEach(context::say);
        long outdated = nodes.stream()
                .filter(node -> NodeReport.build(node).equals("outdated"))
                .count();
        if (outdated > 0 && !json && names.isEmpty()) {
            context.say("'dandori node upgrade' brings " + Words.count(outdated, "outdated agent")
                    + " to the manager's build.");
        }
        return Exit.DONE;
    }

    private static TextTable byNode(List<NodeStatus> nodes) {
        TextTable table = new TextTable(
                "NODE",
                "STATE",
                "GROUP?",
                "ARCH",
                ">CPUS",
                ">MEMORY",
                ">GPUS?",
                "GPU MODELS?",
                ">SPEED",
                ">LINK?",
                ">LOAD",
                "OWNER",
                "OWNED BY?",
                "ACCEPTS",
                "AGENT?",
                "RUNNING?");
        for (NodeStatus node : nodes) {
            Inventory inventory = node.inventory();
            String note = NodeReport.note(node);
            table.row(
                    node.name(),
                    NodeReport.state(node),
                    node.group(),
                    inventory.arch(),
                    node.usedCpus() + "/" + inventory.cpus(),
                    (node.usedMemory() == 0 ? "0" : Sizes.format(node.usedMemory())) + "/"
                            + Sizes.format(inventory.memory()),
                    inventory.gpus() == 0 ? "" : node.usedGpus() + "/" + inventory.gpus(),
                    GpuLines.models(node),
                    Words.rounded(node.speed()),
                    NodeReport.bandwidth(node),
                    node.up() ? Words.rounded(node.sample().load()) : "-",
                    NodeReport.owner(node),
                    node.ownedBy(),
                    inventory.accept() == Accept.INVITER ? node.inviter() : "everyone",
                    NodeReport.build(node),
                    node.running().isEmpty() && !note.isEmpty() ? "(" + note + ")" : NodeReport.running(node, 2));
        }
        return table;
    }

    private static TextTable byGroup(List<NodeStatus> nodes) {
        TextTable table = new TextTable("GROUP", ">NODES", ">UP", ">OWNER ACTIVE", ">CPUS", ">MEMORY", ">GPUS?");
        Map<String, List<NodeStatus>> groups =
                nodes.stream().collect(Collectors.groupingBy(NodeStatus::group, TreeMap::new, Collectors.toList()));
        groups.forEach((name, members) -> {
            List<NodeStatus> up = members.stream().filter(NodeStatus::up).toList();
            int gpus = up.stream().mapToInt(node -> node.inventory().gpus()).sum();
            table.row(
                    name.isEmpty() ? "(none)" : name,
                    members.size(),
                    up.size(),
                    up.stream().filter(node -> node.sample().ownerActive()).count(),
                    up.stream().mapToInt(NodeStatus::usedCpus).sum() + "/"
                            + up.stream()
                                    .mapToInt(node -> node.inventory().cpus())
                                    .sum(),
                    Sizes.format(up.stream()
                            .mapToLong(node -> node.inventory().memory())
                            .sum()),
                    gpus == 0 ? "" : up.stream().mapToInt(NodeStatus::usedGpus).sum() + "/" + gpus);
        });
        return table;
    }

    /** @param stage of its upgrade; null without one */
    record BuildJson(String id, boolean outdated, @Nullable String stage, String progress) {
        static BuildJson of(BuildStatus build) {
            String stage = build.stage() == null ? null : build.stage().name().toLowerCase(Locale.ROOT);
            return new BuildJson(build.id(), build.outdated(), stage, build.progress());
        }
    }

    /** Scripts rely on these names. */
    record NodeJson(
            String name,
            String state,
            String admission,
            boolean ownerActive,
            int cpus,
            int gpus,
            long memory,
            double speed,
            String arch,
            double load,
            String os,
            String host,
            String group,
            List<String> labels,
            String accept,
            String inviter,
            boolean dedicated,
            boolean snapshots,
            List<String> containers,
            double bandwidth,
            int usedCpus,
            int usedGpus,
            long usedMemory,
            long freeMemory,
            String note,
            List<GpuLines.GpuJson> gpuDevices,
            @Nullable String gpuProblem,
            List<NodeStatus.Running> running,
            String ownedBy,
            @Nullable BuildJson build) {
        static NodeJson of(NodeStatus node) {
            Inventory inventory = node.inventory();
            return new NodeJson(
                    node.name(),
                    node.up() ? "up" : "down",
                    node.admission().name().toLowerCase(Locale.ROOT),
                    node.sample().ownerActive(),
                    inventory.cpus(),
                    inventory.gpus(),
                    inventory.memory(),
                    node.speed(),
                    inventory.arch(),
                    node.sample().load(),
                    inventory.os(),
                    inventory.host(),
                    node.group(),
                    node.labels(),
                    inventory.accept().word(),
                    node.inviter(),
                    inventory.dedicated(),
                    inventory.snapshots(),
                    inventory.workingRuntimes(),
                    node.sample().bandwidth(),
                    node.usedCpus(),
                    node.usedGpus(),
                    node.usedMemory(),
                    node.sample().freeMemory(),
                    node.note(),
                    GpuLines.json(node),
                    inventory.gpuProblem().isEmpty() ? null : inventory.gpuProblem(),
                    node.running(),
                    node.ownedBy(),
                    BuildJson.of(node.knownBuild()));
        }
    }
}
