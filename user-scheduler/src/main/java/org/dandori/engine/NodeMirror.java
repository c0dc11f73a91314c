package org.dandori.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.estimates.Network;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.policy.Node;
import org.jspecify.annotations.Nullable;

/** The engine's copy of the nodes. Its owner changes it; jobs read {@link Moment}s of it on their own threads. */
final class NodeMirror {
    /** Outside load has to change a node's pace by this factor to count as news. */
    private static final double NOTICEABLE = 1.2;

    private final Network network;
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Integer> places = new HashMap<>();
    private final Map<String, Double> announcedShares = new HashMap<>();
    private final Map<String, Node> lastSeen = new ConcurrentHashMap<>();
    private long version;
    private long shape;
    private long pace;
    private @Nullable Moment moment;

    /**
     * @param version grows with any change
     * @param shape grows when something other than load and free room changes
     * @param pace grows when load or bandwidth changes noticeably
     */
    record Moment(List<Node> nodes, long version, long shape, long pace) {}

    NodeMirror(Network network) {
        this.network = network;
    }

    void apply(List<ToScheduler.NodeView> different, List<String> gone) {
        if (different.isEmpty() && gone.isEmpty()) {
            return;
        }
        version++;
        moment = null;
        Set<String> leaving = new HashSet<>(gone);
        if (!leaving.isEmpty() && nodes.removeIf(node -> leaving.contains(node.name()))) {
            places.clear();
            nodes.forEach(node -> places.put(node.name(), places.size()));
            shape++;
        }
        different.forEach(this::put);
    }

    private void put(ToScheduler.NodeView view) {
        Node node = view.node();
        lastSeen.put(node.name(), node);
        Integer place = places.putIfAbsent(node.name(), nodes.size());
        if (place == null) {
            nodes.add(node);
            shape++;
        } else if (!sameShape(nodes.set(place, node), node)) {
            shape++;
        }
        Double announced = announcedShares.get(node.name());
        if (announced == null || Math.max(announced / node.share(), node.share() / announced) > NOTICEABLE) {
            announcedShares.put(node.name(), node.share());
            pace++;
        }
        if (network.measured(node, view.bandwidth())) {
            pace++;
        }
    }

    private static boolean sameShape(Node one, Node other) {
        return one.speed() == other.speed()
                && one.open() == other.open()
                && (one.closure() == null) == (other.closure() == null)
                && one.capacity().equals(other.capacity())
                && (one.gpus().isEmpty()
                        || one.withFree(one.capacity())
                                .gpus()
                                .equals(other.withFree(other.capacity()).gpus()))
                && one.group().equals(other.group())
                && one.labels().equals(other.labels());
    }

    long version() {
        return version;
    }

    long shape() {
        return shape;
    }

    Moment moment() {
        if (moment == null) {
            moment = new Moment(Collections.unmodifiableList(new ArrayList<>(nodes)), version, shape, pace);
        }
        return moment;
    }

    /** The node as it last was, even if it has gone since. Any thread may ask. */
    @Nullable
    Node lastSeen(String name) {
        return lastSeen.get(name);
    }
}
