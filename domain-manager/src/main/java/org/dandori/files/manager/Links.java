package org.dandori.files.manager;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.server.service.ManagerContext;

/** How fast files move between two places, from probes and from real transfers. Any thread may use it. */
final class Links {
    /** Assumed within a named group. Between two of them, a tenth is. */
    private static final double GIGABIT = 125e6;

    private static final long FRESH_NANOS = Duration.ofMinutes(10).toNanos();
    private static final Duration LONGEST_PROBE = Duration.ofSeconds(15);

    private final ManagerContext manager;
    private final NodeOrders orders;
    private final Map<List<String>, Reading> readings = new ConcurrentHashMap<>();

    private final Map<List<String>, Reading> probes = new ConcurrentHashMap<>();

    private record Reading(double bandwidth, long time) {}

    Links(ManagerContext manager, NodeOrders orders) {
        this.manager = manager;
        this.orders = orders;
    }

    /** Transfers share their link with others, so a slow one says less than a fast one does. */
    void measured(String node, String source, double bandwidth) {
        if (!(bandwidth >= 0) || Double.isInfinite(bandwidth)) {
            return;
        }
        Reading now = readings.merge(
                pair(node, source),
                new Reading(bandwidth, System.nanoTime()),
                (old, fresh) -> isFresh(old)
                        ? new Reading(Math.max(bandwidth, 0.8 * old.bandwidth() + 0.2 * bandwidth), fresh.time())
                        : fresh);
        if (source.equals(FileEntry.MANAGER) && now.bandwidth() > 0) {
            manager.tell(new Event.LinkMeasured(node, now.bandwidth()));
        }
    }

    boolean isProbed(String node, String source) {
        Reading reading = probes.get(pair(node, source));
        return reading != null && isFresh(reading);
    }

    /** Whether a probe could tell more than the groups' names do. */
    boolean isUnknown(Map<String, FileFacts.Site> sites, String node, String source) {
        return !isProbed(node, source) && !isLocal(sites, node, source) && !areGrouped(sites, node, source);
    }

    private static boolean areGrouped(Map<String, FileFacts.Site> sites, String node, String source) {
        return !group(sites, node).isEmpty() && !group(sites, source).isEmpty();
    }

    /** Bytes a second. An unknown link between nodes is taken to be good, and the manager's a little less so. */
    double between(Map<String, FileFacts.Site> sites, String node, String source) {
        if (isLocal(sites, node, source)) {
            return 100 * GIGABIT;
        }
        Reading reading = readings.get(pair(node, place(sites, source)));
        Reading probe = probes.get(pair(node, place(sites, source)));
        if (probe != null && reading != null && isFresh(probe) && probe.bandwidth() > reading.bandwidth()) {
            // The line is as fast as it was probed; the transfers were held up by disks or CPUs.
            reading = probe;
        }
        String here = group(sites, node);
        String there = group(sites, source);
        if (!here.isEmpty() && here.equals(there)) {
            return Math.max(GIGABIT, reading == null ? 0 : reading.bandwidth());
        }
        if (!here.isEmpty() && !there.isEmpty()) {
            return Math.min(GIGABIT / 4, reading == null ? GIGABIT / 10 : reading.bandwidth());
        }
        return reading != null
                ? reading.bandwidth()
                : place(sites, source).equals(FileEntry.MANAGER) ? GIGABIT / 4 : GIGABIT;
    }

    void probe(Map<String, FileFacts.Site> sites, String node, String source) {
        FileFacts.Site site = sites.get(place(sites, source));
        FileRequest.Pass pass = site == null
                ? null
                : NodeOrders.passTo(
                        site, orders.give(source, FileOrder.Admit::new).await(LONGEST_PROBE));
        double bandwidth = site != null && pass == null
                ? 0
                : orders.give(node, ticket -> new FileOrder.Probe(ticket, pass))
                        .await(LONGEST_PROBE)
                        .bandwidth();
        probes.put(pair(node, place(sites, source)), new Reading(bandwidth, System.nanoTime()));
        measured(node, place(sites, source), bandwidth);
    }

    /** The node in the manager's process is where the manager is. */
    static String place(Map<String, FileFacts.Site> sites, String name) {
        FileFacts.Site site = sites.get(name);
        return site != null && site.local() ? FileEntry.MANAGER : name;
    }

    private static boolean isLocal(Map<String, FileFacts.Site> sites, String node, String source) {
        return place(sites, node).equals(place(sites, source));
    }

    private static String group(Map<String, FileFacts.Site> sites, String name) {
        FileFacts.Site site = sites.get(name);
        return site != null
                ? site.group()
                : sites.values().stream()
                        .filter(FileFacts.Site::local)
                        .map(FileFacts.Site::group)
                        .findFirst()
                        .orElse("");
    }

    private static boolean isFresh(Reading reading) {
        return System.nanoTime() - reading.time() < FRESH_NANOS;
    }

    private static List<String> pair(String one, String other) {
        return one.compareTo(other) < 0 ? List.of(one, other) : List.of(other, one);
    }
}
