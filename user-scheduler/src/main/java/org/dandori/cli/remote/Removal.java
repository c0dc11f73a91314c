package org.dandori.cli.remote;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;
import org.dandori.startup.OtherMachines;
import org.dandori.startup.SlurmPools;

/** Removes nodes, Slurm pools, and agents that an earlier removal could not reach. */
public final class Removal {
    private Removal() {}

    public static int remove(Context context, Client client, List<String> patterns, SshFlags ssh) throws IOException {
        List<String> pools =
                SlurmPools.list(client).stream().map(SlurmPools.Status::name).toList();
        List<String> installed = OtherMachines.installed(client);
        Set<String> known = new TreeSet<>(nodes(client));
        known.addAll(installed);
        known.addAll(pools);
        Set<String> chosen = choose(patterns, known);
        int status = Exit.DONE;
        try (StatusLine line = new StatusLine(context, 1)) {
            OtherMachines machines = ssh.machines(context, line);
            for (String pool : pools) {
                if (chosen.contains(pool) && !removePool(context, client, pool)) {
                    status = Exit.DOMAIN;
                }
            }
            // All credentials first: a machine that is switched off keeps the next step waiting.
            for (String node : nodes(client)) {
                if (chosen.contains(node)) {
                    client.call(new DomainRequest.RemoveNode(node));
                    if (!installed.contains(node)) {
                        context.say("Removed " + node + ".");
                    }
                }
            }
            for (String node : installed.stream().filter(chosen::contains).toList()) {
                line.step(node, "deleting its agent");
                try {
                    machines.uninstall(client, node);
                    line.finish(node, () -> context.say("Removed " + node + ", and deleted its agent."));
                } catch (IOException e) {
                    line.finish(
                            node,
                            () -> context.warn(node + " is out of the domain, but its agent's files remain: "
                                    + e.getMessage() + ". The same command tries again."));
                }
            }
        }
        return status;
    }

    private static boolean removePool(Context context, Client client, String pool) throws IOException {
        String problem = SlurmPools.remove(client, pool);
        if (problem.isEmpty()) {
            context.say("Removed the pool " + pool + ", and cancelled its allocations.");
        } else {
            context.error("removed the pool " + pool + ", but Slurm may still have jobs named dandori-" + pool + "-*: "
                    + problem);
        }
        return problem.isEmpty();
    }

    private static List<String> nodes(Client client) throws IOException {
        return client.call(new DomainRequest.ListNodes()).nodes().stream()
                .map(NodeStatus::name)
                .toList();
    }

    /** Every name or pattern must match, so that a typing slip changes nothing. */
    private static Set<String> choose(List<String> patterns, Set<String> known) {
        Set<String> chosen = new TreeSet<>();
        for (String pattern : patterns) {
            List<String> matches =
                    known.stream().filter(name -> Globs.matches(pattern, name)).toList();
            if (matches.isEmpty()) {
                throw new InputException(
                        "there is no node " + Printable.quote(pattern) + Nearest.hint(pattern, List.copyOf(known)));
            }
            chosen.addAll(matches);
        }
        return chosen;
    }
}
