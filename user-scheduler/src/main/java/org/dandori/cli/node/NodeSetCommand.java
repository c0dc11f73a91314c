package org.dandori.cli.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Hours;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Change nodes' labels, group, speed, owner, or when they yield.",
            "The rules for yielding may also be set for a group or the whole domain; the most particular wins."
        },
        footer = {
            "dandori node set ws3 ws4 --group room-12 --label matlab",
            "dandori node set gpu1 --owned-by optics",
            "dandori node set --in-group room-12 --hours 18:00-08:00",
            "dandori node set --everywhere --max-load 1.5"
        })
public final class NodeSetCommand extends Subcommand {
    @Parameters(paramLabel = "NODE", description = "Names or patterns such as 'ws*'.")
    List<String> names = new ArrayList<>();

    @Option(names = "--in-group", paramLabel = "GROUP", description = "Set the rules of this group instead of nodes'.")
    @Nullable
    String inGroup;

    @Option(names = "--everywhere", description = "Set the rules of the whole domain instead of nodes'.")
    boolean everywhere;

    @Option(names = "--group", paramLabel = "GROUP", description = "Put the nodes in this group.")
    @Nullable
    String group;

    @Option(
            names = {"--label", "--labels"},
            split = ",",
            paramLabel = "LABEL",
            description = "Add labels, which tasks may require.")
    List<String> labels = new ArrayList<>();

    @Option(
            names = "--owned-by",
            paramLabel = "USER|TEAM",
            description = "Whose tasks go first there, and take it back from others; or 'none'.")
    @Nullable
    String ownedBy;

    @Option(names = "--unlabel", split = ",", paramLabel = "LABEL", description = "Remove labels.")
    List<String> unlabels = new ArrayList<>();

    @Option(
            names = "--speed",
            paramLabel = "X",
            description = "Override the measured speed; 'measured' goes back to it.")
    @Nullable
    String speed;

    @Option(
            names = "--max-load",
            paramLabel = "CPUS",
            description = "Yield when other programs use this many CPUs; 0 for never.")
    @Nullable
    String maxLoad;

    @Option(names = "--min-free-memory", paramLabel = "SIZE", description = "Yield when less is free; 0 for never.")
    @Nullable
    String minFreeMemory;

    @Option(names = "--activity", paramLabel = "yes|no", description = "Whether to yield to someone at the keyboard.")
    @Nullable
    String activity;

    @Option(names = "--battery", paramLabel = "yes|no", description = "Whether to yield while running on a battery.")
    @Nullable
    String battery;

    @Option(names = "--resume-after", paramLabel = "TIME", description = "Thaw tasks after this long a quiet spell.")
    @Nullable
    String resumeAfter;

    @Option(
            names = "--move-after",
            paramLabel = "TIME",
            description = "Move frozen tasks once the owner has stayed this long.")
    @Nullable
    String moveAfter;

    @Option(
            names = "--hours",
            paramLabel = "FROM-TO",
            description = "When tasks may run, on the node's clock, or 'always'.")
    @Nullable
    String hours;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        OwnerRules rules = new OwnerRules(
                Values.optional("--max-load", maxLoad, typed -> Numbers.parse(typed, 0)),
                Values.optional("--min-free-memory", minFreeMemory, Sizes::parse),
                Values.optional("--activity", activity, Values::yesOrNo),
                Values.optional("--resume-after", resumeAfter, Durations::parse),
                Values.optional("--move-after", moveAfter, Durations::parse),
                Values.optional("--hours", hours, NodeSetCommand::hours),
                Values.optional("--battery", battery, Values::yesOrNo));
        Double newSpeed =
                Values.optional("--speed", speed, typed -> typed.equals("measured") ? 0 : Values.positive(typed));
        boolean ofNodes = ownedBy != null || group != null || speed != null || !labels.isEmpty() || !unlabels.isEmpty();
        if ((names.isEmpty() ? 0 : 1) + (inGroup == null ? 0 : 1) + (everywhere ? 1 : 0) != 1) {
            throw new InputException("name the nodes, or give one of --in-group and --everywhere");
        }
        if (ofNodes && names.isEmpty()) {
            throw new InputException("--group, --label, --unlabel, --owned-by and --speed belong to nodes: name them");
        }
        if (!ofNodes && rules.equals(OwnerRules.INHERITED)) {
            throw new InputException("nothing to set; 'dandori node set --help' lists the settings");
        }
        try (Session session = context.connect()) {
            if (battery != null && !Ability.BATTERY.isIn(session.welcome().abilities())) {
                throw new InputException("--battery: the domain's manager is of an older release; upgrade it first");
            }
            if (names.isEmpty()) {
                session.call(new DomainRequest.SetGroup(Objects.requireNonNullElse(inGroup, ""), rules))
                        .notes()
                        .forEach(context::say);
                context.say(
                        "Changed the rules of " + (everywhere ? "the whole domain." : "the group " + inGroup + "."));
                showWeek(context, rules.hours());
                return Exit.DONE;
            }
            List<String> chosen = NodeNames.select(session, names).stream()
                    .map(NodeStatus::name)
                    .toList();
            for (String node : chosen) {
                if (ownedBy != null) {
                    session.call(new DomainRequest.SetOwner(node, ownedBy.equals("none") ? "" : ownedBy))
                            .notes()
                            .forEach(context::say);
                }
                session.call(new DomainRequest.SetNode(node, group, labels, unlabels, newSpeed, rules))
                        .notes()
                        .forEach(context::say);
            }
            context.say("Changed " + Words.some(chosen, 8) + ".");
            showWeek(context, rules.hours());
        }
        return Exit.DONE;
    }

    private static void showWeek(Context context, @Nullable String rule) {
        if (rule == null || rule.isEmpty()) {
            return;
        }
        Hours open = Hours.parse(rule);
        context.say("Tasks run there, by each node's own clock:");
        open.week().forEach(day -> context.say("  " + day));
        for (String gap : open.gaps()) {
            context.warn(gap + " is closed, as a night belongs to the day on which it begins; to open it, add ', " + gap
                    + "'");
        }
    }

    private static String hours(String typed) {
        if (typed.equalsIgnoreCase("always")) {
            return "";
        }
        Hours.parse(typed);
        return typed;
    }
}
