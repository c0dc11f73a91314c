package org.dandori.planning;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A described domain, and the plain estimates that follow from it and a table. A transfer runs at the smaller of its
 * two ends' bandwidths. Between two groups that a link joins, the link caps it too, and transfers take turns.
 */
public final class DescribedDomain implements Estimates {
    private final List<Node> nodes;
    private final Map<String, Double> bandwidths;
    private final List<Link> links;
    private final boolean prefetches;
    private final Map<String, Integer> resources;
    private final Map<String, String> groups = new HashMap<>();

    /** The line between two groups, in bytes a second. */
    public record Link(String one, String other, double bandwidth) {}

    /** @param bandwidths bytes a second by node name; unlimited for a node that is left out */
    public DescribedDomain(List<Node> nodes, Map<String, Double> bandwidths, List<Link> links) {
        this(nodes, bandwidths, links, true);
    }

    /** @param prefetches false where a task fetches its inputs only once it has its room */
    public DescribedDomain(List<Node> nodes, Map<String, Double> bandwidths, List<Link> links, boolean prefetches) {
        this(nodes, bandwidths, links, prefetches, Map.of());
    }

    private DescribedDomain(
            List<Node> nodes,
            Map<String, Double> bandwidths,
            List<Link> links,
            boolean prefetches,
            Map<String, Integer> resources) {
        this.resources = Map.copyOf(resources);
        this.prefetches = prefetches;
        this.nodes = List.copyOf(nodes);
        this.bandwidths = Map.copyOf(bandwidths);
        this.links = List.copyOf(links);
        nodes.forEach(node -> groups.put(node.name(), node.group()));
    }

    /** These nodes, with free transfers. */
    public static DescribedDomain of(List<Node> nodes) {
        return new DescribedDomain(nodes, Map.of(), List.of());
    }

    public DescribedDomain withResources(Map<String, Integer> counts) {
        return new DescribedDomain(nodes, bandwidths, links, prefetches, counts);
    }

    /** How many it has of each resource that tasks ask for with {@code uses}. */
    public Map<String, Integer> resources() {
        return resources;
    }

    public List<Node> nodes() {
        return nodes;
    }

    public Map<String, Double> bandwidths() {
        return bandwidths;
    }

    public List<Link> links() {
        return links;
    }

    @Override
    public double seconds(Task task, Node node) {
        return Estimates.stated(task, node);
    }

    @Override
    public boolean prefetches() {
        return prefetches;
    }

    @Override
    public double bandwidth(String from, String to) {
        double ends = Math.min(
                bandwidths.getOrDefault(from, Double.POSITIVE_INFINITY),
                bandwidths.getOrDefault(to, Double.POSITIVE_INFINITY));
        Link link = link(from, to);
        return link == null ? ends : Math.min(ends, link.bandwidth());
    }

    @Override
    public @Nullable String sharedLink(String from, String to) {
        return link(from, to) == null ? null : groups.get(from) + " to " + groups.get(to);
    }

    private @Nullable Link link(String from, String to) {
        String one = groups.get(from);
        String other = groups.get(to);
        for (Link link : links) {
            if ((link.one().equals(one) && link.other().equals(other))
                    || (link.one().equals(other) && link.other().equals(one))) {
                return link;
            }
        }
        return null;
    }
}
