package org.dandori.estimates;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * The stated run times, and bandwidths worked out from what each node has measured. Any thread may read it.
 *
 * <p>A node measures its line to the manager. Where even the best node of a group is slow, the bottleneck is the
 * group's uplink: transfers in and out take turns on it, and those within the group do not feel it.
 */
public final class Network implements Estimates {
    /** Assumed within a group whose own network is hidden behind a slower uplink. */
    private static final double GIGABIT = 125e6;

    private static final double NOTICEABLE = 1.25;

    private final Map<String, Line> lines = new ConcurrentHashMap<>();
    private volatile @Nullable Map<String, Double> bestByGroup;

    private record Line(String group, double bandwidth) {}

    /**
     * @param bandwidth bytes a second to the manager; 0 if unknown
     * @return whether that changes the estimates noticeably
     */
    public synchronized boolean measured(Node node, double bandwidth) {
        if (!(bandwidth > 0)) {
            return false;
        }
        Line old = lines.get(node.name());
        if (old != null
                && old.group().equals(node.group())
                && Math.max(bandwidth / old.bandwidth(), old.bandwidth() / bandwidth) < NOTICEABLE) {
            return false;
        }
        lines.put(node.name(), new Line(node.group(), bandwidth));
        bestByGroup = null;
        return true;
    }

    @Override
    public double seconds(Task task, Node node) {
        return Estimates.stated(task, node);
    }

    /**
     * Nodes do fetch ahead, but plans do not count on it: a transfer takes CPU and bandwidth from other tasks, and a plan
     * that takes it for free moves files for no gain.
     */
    @Override
    public boolean prefetches() {
        return false;
    }

    @Override
    public double bandwidth(String from, String to) {
        Line one = lines.get(from);
        Line other = lines.get(to);
        if (one == null || other == null) {
            return one != null ? one.bandwidth() : other != null ? other.bandwidth() : Double.POSITIVE_INFINITY;
        }
        double slower = Math.min(one.bandwidth(), other.bandwidth());
        if (one.group().isEmpty() || !one.group().equals(other.group())) {
            return slower;
        }
        Map<String, Double> best = bestByGroup();
        return best.size() < 2 ? slower : slower * Math.max(1, GIGABIT / best.getOrDefault(one.group(), slower));
    }

    @Override
    public @Nullable String sharedLink(String from, String to) {
        Line one = lines.get(from);
        Line other = lines.get(to);
        return one == null || other == null || one.group().equals(other.group())
                ? null
                : one.group() + " to " + other.group();
    }

    private Map<String, Double> bestByGroup() {
        Map<String, Double> best = bestByGroup;
        return best != null ? best : survey();
    }

    private synchronized Map<String, Double> survey() {
        Map<String, Double> best = new HashMap<>();
        lines.values().forEach(line -> best.merge(line.group(), line.bandwidth(), Math::max));
        bestByGroup = best;
        return best;
    }
}
