package org.dandori.cli.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.options.OptionTable;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.show.Columns;
import org.dandori.cli.slurm.show.NodeField;
import org.dandori.cli.slurm.show.Partition;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.HostLists;
import picocli.CommandLine.Command;

@Command(
        description = {
            "List the nodes as Slurm's partitions.",
            "Each group of nodes is a partition, and the default, 'all', has every node."
        },
        footer = {"dandori sinfo", "dandori sinfo -N -o '%%N %%c %%m %%G %%t'"})
public final class SinfoCommand extends SlurmCommand {
    private static final String OPTIONS = """
            all/a clusters/cluster/M= dead/d exact/e federation format/o= Format/O= help hide list-reasons/R local long/l
            noconvert Node/N nodes/n= noheader/h partition/p= responding/r sort/S= states/t= summarize/s usage verbose/v
            version/V
            """;

    public SinfoCommand() {
        super("sinfo");
    }

    @Override
    Options parse(List<String> words) {
        return new OptionTable(Exit.FAILED, OPTIONS).parse(words);
    }

    @Override
    int run(Context context, Controller controller, Options options) throws IOException, InterruptedException {
        Columns<NodeField> columns = options.lastOf("format", "Format").equals("Format")
                ? Columns.ofNames(options.text("Format"), NodeField.values())
                : Columns.ofLetters(options.text("format", usualFormat(options)), NodeField.values());
        SlurmRequest.Cluster cluster = controller.call(new SlurmRequest.DescribeCluster(List.of()));
        List<Partition> partitions =
                Partition.of(cluster.nodes().stream().filter(wanted(options)).toList());
        List<String> named = options.list("partition");
        boolean byPartition = columns.fields().contains(NodeField.PARTITION)
                || columns.fields().contains(NodeField.PARTITION_NAME);
        List<Partition> lines = new ArrayList<>();
        for (Partition partition : named.isEmpty() && !byPartition ? partitions.subList(0, 1) : partitions) {
            if (named.isEmpty() || named.contains(partition.name())) {
                lines.addAll(split(partition, columns.fields(), options));
            }
        }
        if (options.has("Node")) {
            lines.sort(Comparator.comparing(NodeField.NODE_LIST::of));
        }
        if (options.has("long") && !options.has("noheader")) {
            context.out().println(SlurmTimes.heading(cluster.now()));
        }
        columns.print(context.out(), !options.has("noheader"), lines, NodeField::of);
        return Exit.DONE;
    }

    private static String usualFormat(Options options) {
        if (options.has("summarize")) {
            return "%#P %.5a %.10l %.16F %N";
        }
        if (options.has("list-reasons")) {
            return "%20E %9u %19H %N";
        }
        if (options.has("Node")) {
            return options.has("long")
                    ? "%#N  %.6D %.#P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E"
                    : "%#N  %.6D %.#P %6t";
        }
        return options.has("long")
                ? "%#P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %N"
                : "%#P %.5a %.10l %.6D %.6t %N";
    }

    private static Predicate<SlurmNode> wanted(Options options) {
        List<String> names = HostLists.expand(options.text("nodes"));
        List<String> states = options.list("states");
        return node -> (names.isEmpty() || names.contains(node.name()))
                && !(options.has("dead") && node.up())
                && !(options.has("responding") && !node.up())
                && !(options.has("list-reasons") && node.open())
                && (states.isEmpty() || states.stream().anyMatch(state -> isIn(node, state.toLowerCase(Locale.ROOT))));
    }

    private static boolean isIn(SlurmNode node, String state) {
        return state.equals("all")
                || NodeField.CODE.of(node).startsWith(state)
                || NodeField.STATE.of(node).startsWith(state);
    }

    private static List<Partition> split(Partition partition, List<NodeField> fields, Options options) {
        if (partition.nodes().isEmpty()) {
            return options.has("Node") || options.has("list-reasons") ? List.of() : List.of(partition);
        }
        Map<List<String>, Partition> alike = new LinkedHashMap<>();
        for (SlurmNode node : partition.nodes()) {
            List<String> values = options.has("Node")
                    ? List.of(node.name())
                    : fields.stream()
                            .filter(NodeField::isOfOneNode)
                            .map(field -> field.of(node))
                            .toList();
            alike.computeIfAbsent(values, unused -> new Partition(partition.name(), new ArrayList<>()))
                    .nodes()
                    .add(node);
        }
        return List.copyOf(alike.values());
    }
}
