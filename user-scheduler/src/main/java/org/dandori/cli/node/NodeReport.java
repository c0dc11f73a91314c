package org.dandori.cli.node;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Fields;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.BuildStatus;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Upgrade;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Hours;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Closure;
import org.jspecify.annotations.Nullable;

/** A node in words. */
final class NodeReport {
    private NodeReport() {}

    static void print(Context context, NodeStatus node) {
        Inventory inventory = node.inventory();
        Style style = context.outStyle();
        context.out().println(style.bold("Node " + Printable.line(node.name())) + ": " + style.state(state(node)));
        Fields.print(context, "Note", note(node));
        Fields.print(context, "Machine", inventory.host() + ", " + inventory.os() + " on " + inventory.arch());
        Fields.print(
                context,
                "CPUs",
                node.usedCpus() + " of " + inventory.cpus() + " in use, speed " + Words.rounded(node.speed())
                        + ", other load " + Words.rounded(node.sample().load()));
        Fields.print(
                context,
                "Memory",
                Sizes.format(node.usedMemory()) + " of " + Sizes.format(inventory.memory()) + " promised, "
                        + Sizes.format(node.sample().freeMemory()) + " free");
        GpuLines.print(context, node);
        Fields.print(context, "Link", bandwidth(node));
        Fields.print(context, "Group", node.group());
        Fields.print(context, "Labels", String.join(", ", node.labels()));
        Fields.print(context, "Accepts", accepts(node));
        Fields.print(context, "Owned by", node.ownedBy());
        Fields.print(context, "Owner", owner(node));
        if (!inventory.dedicated() && !inventory.local()) {
            Fields.print(context, "Yields", rules(node.rules(), inventory.can(Ability.BATTERY)));
        }
        Fields.print(
                context,
                "Hours",
                hours(
                        Objects.requireNonNullElse(node.rules().hours(), ""),
                        node.up() ? node.sample().closure() : null));
        Fields.print(context, "Limits", inventory.enforcement());
        Fields.print(context, "Snapshots", inventory.snapshots() ? "yes (CRIU)" : "no");
        Fields.print(context, "Images", images(inventory));
        List<String> lacking = Ability.OF_THIS_BUILD.stream()
                .filter(word -> !inventory.abilities().contains(word))
                .toList();
        Fields.print(
                context,
                "Agent",
                lacking.isEmpty() ? "" : "of an older release; upgrade it for " + String.join(", ", lacking));
        BuildStatus build = node.knownBuild();
        Fields.print(
                context,
                "Build",
                build.id().isEmpty() ? "" : build.id() + (build.outdated() ? ", not the manager's" : ""));
        Fields.print(context, "Upgrade", build.progress().equals(node.note()) ? "" : build.progress());
        Fields.print(context, "Running", running(node, 20));
    }

    private static String images(Inventory inventory) {
        if (!inventory.workingRuntimes().isEmpty()) {
            return "yes (" + String.join(", ", inventory.workingRuntimes()) + ")";
        }
        return inventory.containers() == null || inventory.possibleRuntimes().isEmpty() ? "no" : "not tried yet";
    }

    private static String hours(String rule, @Nullable Closure closure) {
        if (rule.isEmpty()) {
            return "";
        }
        String closes = closure == null ? "" : "; closes in " + Durations.format(closure.start());
        return rule + closes + "\n" + String.join("\n", Hours.parse(rule).week());
    }

    static String state(NodeStatus node) {
        String admission = node.admission().name().toLowerCase(Locale.ROOT);
        if (node.admission() == Admission.OPEN) {
            return node.up() ? "up" : "down";
        }
        return node.up() ? admission : "down (" + admission + ")";
    }

    /** Why it takes no tasks, less the word that {@link #state} has said. */
    static String note(NodeStatus node) {
        String said = node.up() ? state(node) : "down";
        return node.note().replaceFirst("^" + said + "\\b;? ?", "");
    }

    /** In a word; empty for an agent that has the manager's build. */
    static String build(NodeStatus node) {
        Upgrade.Stage stage = node.knownBuild().stage();
        if (stage == null) {
            return node.knownBuild().outdated() ? "outdated" : "";
        }
        return stage == Upgrade.Stage.FAILED ? "upgrade failed" : stage.name().toLowerCase(Locale.ROOT);
    }

    static String owner(NodeStatus node) {
        if (node.inventory().dedicated()) {
            return "none";
        }
        return !node.up() ? "-" : node.sample().ownerActive() ? "active" : "away";
    }

    static String bandwidth(NodeStatus node) {
        return node.sample().bandwidth() > 0 ? Sizes.format((long) node.sample().bandwidth()) + "/s" : "";
    }

    static String running(NodeStatus node, int most) {
        return Words.some(
                node.running().stream()
                        .map(run -> (run.job().isEmpty() ? run.user() : run.job() + "/" + run.task())
                                + (run.frozen() ? " (frozen)" : ""))
                        .toList(),
                most);
    }

    private static String accepts(NodeStatus node) {
        return switch (node.inventory().accept()) {
            case INVITER -> "only the tasks of " + node.inviter();
            case ACCOUNTS -> "everyone's tasks, each under its user's account";
            case EVERYONE_AS_ME -> "everyone's tasks, under the agent's account";
        };
    }

    private static String rules(OwnerRules rules, boolean knowsBattery) {
        List<String> causes = new ArrayList<>();
        if (Boolean.TRUE.equals(rules.activity())) {
            causes.add("someone is at it");
        }
        double load = Objects.requireNonNullElse(rules.maxLoad(), 0.0);
        if (load > 0) {
            causes.add("other load reaches " + Words.rounded(load));
        }
        long memory = Objects.requireNonNullElse(rules.minFreeMemory(), 0L);
        if (memory > 0) {
            causes.add("under " + Sizes.format(memory) + " is free");
        }
        if (knowsBattery && !Boolean.FALSE.equals(rules.battery())) {
            causes.add("it runs on a battery");
        }
        if (causes.isEmpty()) {
            return "never";
        }
        return "when " + String.join(", or ", causes) + "\ntasks move after "
                + Durations.format(Objects.requireNonNullElse(rules.moveAfter(), 0.0)) + ", or resume after a quiet "
                + Durations.format(Objects.requireNonNullElse(rules.resumeAfter(), 0.0));
    }
}
