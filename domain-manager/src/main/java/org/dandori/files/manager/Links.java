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

    private static final double SLOW = GIGABIT / 40;

    private static final long FRESH_NANOS = Duration.ofMinutes(10).toNanos();
    private static final Duration LONGEST_PROBE = Duration.ofSeconds(15);

    private final ManagerContext manager;
    private final NodeOrders orders;
    private final Map<List<String>, Reading> readings = new ConcurrentHashMap<>();

    private final Map<List<String>, Reading> probes = new ConcurrentHashMap<>();

    /** The fastest that each place has lately sent or received, whoever was at the other end. */
    private final Map<String, Reading> lines = new ConcurrentHashMap<>();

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

    /** A transfer that is too small to measure a link by still shows that both its ends are at least so fast. */
    void carried(String one, String other, double bandwidth) {
        for (String place : List.of(one, other)) {
            lines.merge(
                    place,
                    new Reading(bandwidth, System.nanoTime()),
                    (old, fresh) -> isFresh(old) && old.bandwidth() > bandwidth ? old : fresh);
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

    /** A neighbour that is only supposed to be near may itself be on a slow line, which its taking long gives away. */
    boolean seemsFar(Map<String, FileFacts.Site> sites, String node, Traffic.Fetch fetch, long bytes) {
        return isUnknown(sites, node, fetch.node()) && fetch.seconds() > bytes / SLOW;
    }

    private static boolean areGrouped(Map<String, FileFacts.Site> sites, String node, String source) {
        return !group(sites, node).isEmpty() && !group(sites, source).isEmpty();
    }

    /**
     * Bytes a second. An unknown link is taken to be as good as its source has been to others, and the manager's a little
     * less so.
     */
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
        if (reading != null) {
            return reading.bandwidth();
        }
        Reading line = lines.get(place(sites, source));
        boolean fromManager = place(sites, source).equals(FileEntry.MANAGER);
        if (line != null && isFresh(line)) {
            return fromManager ? line.bandwidth() / 2 : line.bandwidth();
        }
        return fromManager ? GIGABIT / 4 : GIGABIT;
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
