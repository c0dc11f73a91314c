package org.dandori.simulator;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.policy.Estimates;

/**
 * Files on the move. A transfer takes its size over the bandwidth between its ends, from the best holder. Transfers do
 * not disturb each other, except that a shared link carries one at a time, the most urgent first.
 */
final class SimulatedTransfers {
    /** Looking at more holders than these would cost much and find nothing better. */
    private static final int MOST_SOURCES = 64;

    private final Clock clock;
    private final Estimates network;
    private final Map<String, Line> lines = new HashMap<>();
    private final Map<String, List<Copy>> byNode = new HashMap<>();
    private long serial;
    private long bytesMoved;

    static final class File {
        private final String path;
        private final long size;
        private final Consumer<File> moved;
        private final Map<String, Copy> copies = new LinkedHashMap<>();
        private final Set<String> holders = new LinkedHashSet<>();
        /** Copies that cannot leave before the file exists, or has crossed a link that it is on. */
        private final Set<Copy> held = new LinkedHashSet<>();

        private final Set<String> crossing = new HashSet<>();

        File(String path, long size, Consumer<File> moved) {
            this.path = path;
            this.size = size;
            this.moved = moved;
        }

        boolean exists() {
            return !holders.isEmpty();
        }

        FileEntry entry() {
            List<String> nodes = holders.stream()
                    .filter(holder -> !holder.equals(Estimates.ORIGIN))
                    .limit(MOST_SOURCES)
                    .toList();
            return new FileEntry(path, path, size, 0, nodes);
        }
    }

    /** A file that is, or should be, on a node. */
    static final class Copy {
        private final File file;
        private final String node;
        private final List<Runnable> waiters = new ArrayList<>(0);
        private double urgency = Double.POSITIVE_INFINITY;
        private boolean moving;

        private Copy(File file, String node) {
            this.file = file;
            this.node = node;
        }

        /** The plan that wanted it is no more. */
        void forgo() {
            if (waiters.isEmpty()) {
                urgency = Double.POSITIVE_INFINITY;
            }
        }

        private boolean isOwed() {
            return !moving && urgency < Double.POSITIVE_INFINITY && !file.holders.contains(node);
        }
    }

    private record Request(Copy copy, double urgency, long serial) {}

    private static final class Line {
        final PriorityQueue<Request> queue =
                new PriorityQueue<>(Comparator.comparingDouble(Request::urgency).thenComparingLong(Request::serial));
        boolean busy;
    }

    SimulatedTransfers(Clock clock, Estimates network) {
        this.clock = clock;
        this.network = network;
    }

    boolean prefetches() {
        return network.prefetches();
    }

    long bytesMoved() {
        return bytesMoved;
    }

    /** From now on the file is on these nodes and no others. */
    void place(File file, List<String> nodes) {
        file.holders.clear();
        nodes.forEach(node -> arrive(copy(file, node)));
    }

    /** Sends the file ahead of need; smaller is more urgent. */
    Copy wish(File file, String node, double urgency) {
        Copy copy = copy(file, node);
        if (urgency < copy.urgency) {
            copy.urgency = urgency;
            if (copy.isOwed()) {
                clock.after(0, () -> route(copy));
            }
        }
        return copy;
    }

    /** Brings all the files, together or, where nothing is fetched ahead, one after the other. */
    void bring(List<File> files, String node, Runnable then) {
        List<File> missing =
                files.stream().filter(file -> !file.holders.contains(node)).toList();
        if (missing.isEmpty()) {
            then.run();
            return;
        }
        List<File> now = prefetches() ? missing : missing.subList(0, 1);
        int[] awaited = {now.size()};
        for (File file : now) {
            wish(file, node, -Double.MAX_VALUE).waiters.add(() -> {
                if (--awaited[0] == 0) {
                    bring(missing, node, then);
                }
            });
        }
    }

    /** A node has lost its disk. What it alone held is from then on fetched from the job's origin. */
    void forget(String node) {
        for (Copy copy : byNode.getOrDefault(node, List.of())) {
            if (copy.file.holders.remove(node)) {
                copy.urgency = Double.POSITIVE_INFINITY;
                if (copy.file.holders.isEmpty()) {
                    copy.file.holders.add(Estimates.ORIGIN);
                }
                copy.file.moved.accept(copy.file);
            }
        }
    }

    private Copy copy(File file, String node) {
        return file.copies.computeIfAbsent(node, key -> {
            Copy copy = new Copy(file, node);
            byNode.computeIfAbsent(node, name -> new ArrayList<>()).add(copy);
            return copy;
        });
    }

    private String source(Copy copy) {
        String best = Estimates.ORIGIN;
        double bestBandwidth = 0;
        Iterator<String> holders = copy.file.holders.iterator();
        for (int i = 0; i < MOST_SOURCES && holders.hasNext() && bestBandwidth < Double.POSITIVE_INFINITY; i++) {
            String holder = holders.next();
            double bandwidth = network.bandwidth(holder, copy.node);
            if (bandwidth > bestBandwidth
                    || (bandwidth == bestBandwidth && network.sharedLink(holder, copy.node) == null)) {
                best = holder;
                bestBandwidth = bandwidth;
            }
        }
        return best;
    }

    private void route(Copy copy) {
        if (!copy.isOwed()) {
            return;
        }
        String source = source(copy);
        String link = network.sharedLink(source, copy.node);
        if (!copy.file.exists() || (link != null && copy.file.crossing.contains(link))) {
            copy.file.held.add(copy);
        } else if (link == null) {
            send(copy, source, () -> {});
        } else {
            lines.computeIfAbsent(link, name -> new Line()).queue.add(new Request(copy, copy.urgency, serial++));
            // It may yet be served by a copy that crosses before its own turn.
            copy.file.held.add(copy);
            clock.after(0, () -> serve(link));
        }
    }

    private void serve(String link) {
        Line line = requireNonNull(lines.get(link));
        while (!line.busy && !line.queue.isEmpty()) {
            Request next = line.queue.remove();
            Copy copy = next.copy();
            String source = source(copy);
            if (!copy.isOwed() || next.urgency() != copy.urgency) {
                continue;
            }
            if (!link.equals(network.sharedLink(source, copy.node))) {
                route(copy);
                continue;
            }
            line.busy = true;
            copy.file.crossing.add(link);
            send(copy, source, () -> {
                copy.file.crossing.remove(link);
                line.busy = false;
                clock.after(0, () -> serve(link));
            });
        }
    }

    private void send(Copy copy, String source, Runnable then) {
        double seconds = copy.file.size / network.bandwidth(source, copy.node);
        copy.moving = true;
        bytesMoved += seconds > 0 ? copy.file.size : 0;
        clock.after(seconds, () -> {
            copy.moving = false;
            then.run();
            arrive(copy);
        });
    }

    private void arrive(Copy copy) {
        File file = copy.file;
        file.holders.add(copy.node);
        file.moved.accept(file);
        List<Copy> held = List.copyOf(file.held);
        file.held.clear();
        held.forEach(other -> clock.after(0, () -> route(other)));
        List<Runnable> waiters = List.copyOf(copy.waiters);
        copy.waiters.clear();
        waiters.forEach(Runnable::run);
    }
}
