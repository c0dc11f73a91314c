package org.dandori.manager.core.members;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.manager.core.input.AuditEntries;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.World;

/** Audits what is changed at a node itself, through its agent's options. What the agent only measures is left out. */
final class OfferChanges {
    private OfferChanges() {}

    static void audit(World world, NodeEntry node, Inventory next) {
        Map<String, String> changed = new TreeMap<>(offer(next));
        changed.entrySet().removeAll(offer(node.inventory()).entrySet());
        if (!changed.isEmpty()) {
            String who = AuditEntries.nameOf(new Caller.OfNode(node.name));
            world.out.add(
                    new Change.AddAudit(new Audit.Entry(0, world.now, who, "", "change offer", node.name, changed)));
        }
    }

    private static Map<String, String> offer(Inventory inventory) {
        return Map.of(
                "accept", inventory.accept().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                "dedicated", inventory.dedicated() ? "yes" : "no",
                "cpus", Integer.toString(inventory.cpus()),
                "group", inventory.group(),
                "labels", String.join(",", inventory.labels()));
    }
}
