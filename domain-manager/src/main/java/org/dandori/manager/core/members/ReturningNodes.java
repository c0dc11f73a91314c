package org.dandori.manager.core.members;

import java.util.HashSet;
import java.util.Set;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.World;

/**
 * The nodes that have yet to call since the manager's restart or sleep. Letting in a very large domain can take the
 * manager longer than a lease, which is no fault of the last in line. So they are awaited while others keep arriving.
 */
final class ReturningNodes {
    /** The line is taken to have ended when no node has come for this part of a lease. */
    private static final double QUIET = 1.0 / 6;

    private final World world;
    private final Set<NodeEntry> awaited = new HashSet<>();
    private double lastReturn = Double.NEGATIVE_INFINITY;
    private double due;

    ReturningNodes(World world) {
        this.world = world;
    }

    /** Each has just been given a whole lease. */
    void awaitAll() {
        awaited.addAll(world.nodes.values());
        if (!awaited.isEmpty()) {
            reviewAt(world.now + world.lease.get());
        }
    }

    void returned(NodeEntry node) {
        if (awaited.remove(node)) {
            lastReturn = world.now;
        }
    }

    private void reviewAt(double time) {
        due = time;
        world.timers.at(time, () -> {
            if (due == time) {
                review();
            }
        });
    }

    private void review() {
        double quiet = QUIET * world.lease.get();
        if (world.now - lastReturn >= quiet) {
            awaited.clear();
        } else if (!awaited.isEmpty()) {
            awaited.forEach(node -> node.leaseEnd = Math.max(node.leaseEnd, world.now + quiet));
            reviewAt(world.now + quiet);
        }
    }
}
