package org.dandori.dashboard;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Numbers;
import org.jspecify.annotations.Nullable;

/** Lays a job's attempts out in rows and lanes, summing up whatever would be too small or too many to see. */
final class Layout {
    private static final int MOST_LANES = 160;
    private static final int MOST_ROWS = 64;
    private static final int MOST_BARS = 5000;
    private static final int STEPS = 200;

    private final JobTimeline job;
    private final JobSummary summary;
    private final double length;
    private final Map<String, NodeStatus> known = new HashMap<>();
    private final Map<String, List<Piece>> actual = new HashMap<>();
    private final Map<String, List<Piece>> planned = new HashMap<>();
    private final double now;
    private final JobClock clock;
    private final CriticalPath path;

    private final List<Charts.Row> rows = new ArrayList<>();
    private final List<Charts.Bar> bars = new ArrayList<>();
    private final List<Charts.Plan> plans = new ArrayList<>();
    private final IdentityHashMap<Attempt, Integer> barOfAttempt = new IdentityHashMap<>();

    /** @param attempt null for a planned one */
    private record Piece(TaskStatus task, @Nullable Attempt attempt, double start, double end) {}

    Layout(JobTimeline job, JobSummary summary, double now, List<NodeStatus> nodes) {
        this.job = job;
        this.summary = summary;
        this.now = now;
        clock = new JobClock(summary, job.tasks);
        length = Math.max(1e-3, clock.at(summary.ended() > 0 ? summary.ended() : now));
        nodes.forEach(node -> known.put(node.name(), node));
        path = CriticalPath.of(job, now);
        // A job that ended far sooner than planned must not shrink to a corner of its own chart.
        double planEnd = summary.ended() > 0 ? length : Double.POSITIVE_INFINITY;
        for (TaskStatus task : job.tasks) {
            for (Attempt attempt : task.attempts()) {
                Piece piece = new Piece(
                        task, attempt, clock.at(attempt.start()), attempt.end() > 0 ? clock.at(attempt.end()) : length);
                attempt.placements()
                        .forEach(place -> actual.computeIfAbsent(place.node(), node -> new ArrayList<>())
                                .add(piece));
            }
            if (!task.plannedNode().isEmpty()
                    && (!task.attempts().isEmpty() || !task.state().ended())
                    && clock.at(task.plannedStart()) < planEnd) {
                planned.computeIfAbsent(task.plannedNode(), node -> new ArrayList<>())
                        .add(new Piece(
                                task,
                                null,
                                clock.at(task.plannedStart()),
                                Math.min(planEnd, clock.at(task.plannedFinish()))));
            }
        }
    }

    Charts.Chart chart(int firstNode, int nodeCount) {
        Charts.Bound bound = new Bounds(job, summary, clock, now).find(path.seconds());
        List<String> all = Stream.concat(actual.keySet().stream(), planned.keySet().stream())
                .distinct()
                .sorted(Comparator.comparing(this::group)
                        .thenComparing(this::speed, Comparator.reverseOrder())
                        .thenComparing(String::length)
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
        int first = Math.max(0, Math.min(firstNode, all.size()));
        List<String> nodes =
                all.subList(first, nodeCount > 0 ? (int) Math.min(all.size(), (long) first + nodeCount) : all.size());
        List<List<List<Piece>>> lanes = nodes.stream()
                .map(node -> lanes(actual.getOrDefault(node, List.of())))
                .toList();
        if (nodes.size() > 1
                && lanes.stream().mapToInt(node -> Math.max(1, node.size())).sum() > MOST_LANES) {
            sumUp(nodes, first);
        } else {
            draw(nodes, lanes, first);
        }
        double horizon = Math.max(
                length, plans.stream().mapToDouble(Charts.Plan::end).max().orElse(0));
        return new Charts.Chart(summary, length, horizon, rows, bars, plans, moves(), bound, clock.gaps(), now);
    }

    private void draw(List<String> nodes, List<List<List<Piece>>> lanes, int first) {
        // Nothing is merged until there is too much; then ever longer bars are, until it fits.
        for (double grain = 0;
                grain == 0 || (bars.size() > MOST_BARS && grain < length);
                grain = Math.max(2 * grain, length / 1000)) {
            bars.clear();
            barOfAttempt.clear();
            for (int row = 0; row < nodes.size(); row++) {
                for (int lane = 0; lane < lanes.get(row).size(); lane++) {
                    addBars(row, lane, lanes.get(row).get(lane), grain);
                }
            }
        }
        boolean fewPlans = nodes.stream()
                        .mapToInt(node -> planned.getOrDefault(node, List.of()).size())
                        .sum()
                <= MOST_BARS;
        for (int row = 0; row < nodes.size(); row++) {
            String node = nodes.get(row);
            List<List<Piece>> expected = lanes(fewPlans ? planned.getOrDefault(node, List.of()) : List.of());
            // Plans made at different times overlap, and must not make the node look wider than it is.
            int width = Math.max(Math.max(1, lanes.get(row).size()), Math.min(expected.size(), cpus(node)));
            for (int lane = 0; lane < expected.size(); lane++) {
                for (Piece piece : expected.get(lane)) {
                    plans.add(new Charts.Plan(
                            row,
                            lane % width,
                            piece.start(),
                            piece.end(),
                            piece.task().id()));
                }
            }
            rows.add(new Charts.Row(
                    node,
                    known.containsKey(node)
                            ? "speed " + Numbers.format(Math.round(speed(node) * 100) / 100.0)
                            : "removed",
                    width,
                    first + row,
                    1,
                    List.of()));
        }
    }

    private void addBars(int row, int lane, List<Piece> pieces, double grain) {
        Charts.Bar open = null;
        for (Piece piece : pieces) {
            Attempt attempt = Objects.requireNonNull(piece.attempt());
            String state = AttemptLabels.state(piece.task(), attempt);
            boolean critical = path.tasks().get(piece.task().index())
                    && attempt.equals(piece.task().lastAttempt());
            boolean small = piece.end() - piece.start() < grain;
            if (small && open != null && open.state().equals(state) && piece.start() - open.end() < grain) {
                open = new Charts.Bar(
                        row,
                        lane,
                        open.start(),
                        piece.end(),
                        state,
                        open.task(),
                        open.count() + 1,
                        false,
                        "",
                        List.of(),
                        open.attempt(),
                        open.seconds() + attempt.seconds(now));
                bars.set(bars.size() - 1, open);
                continue;
            }
            List<Attempt.Pause> pauses = attempt.pauses().stream()
                    .map(pause -> new Attempt.Pause(
                            clock.at(pause.start()), pause.end() > 0 ? clock.at(pause.end()) : piece.end()))
                    .toList();
            barOfAttempt.put(attempt, bars.size());
            bars.add(new Charts.Bar(
                    row,
                    lane,
                    piece.start(),
                    piece.end(),
                    state,
                    piece.task().id(),
                    1,
                    critical,
                    AttemptLabels.note(attempt),
                    pauses,
                    attempt.number(),
                    attempt.seconds(now)));
            open = small ? bars.get(bars.size() - 1) : null;
        }
    }

    private void sumUp(List<String> nodes, int first) {
        long groups = nodes.stream().map(this::group).distinct().count();
        boolean byGroup = groups > 1 && groups <= MOST_ROWS;
        int size = (int) Math.ceil(nodes.size() / (double) (byGroup ? groups : MOST_ROWS / 2));
        for (int from = 0; from < nodes.size(); ) {
            String group = group(nodes.get(from));
            List<String> part = byGroup
                    ? nodes.stream()
                            .skip(from)
                            .takeWhile(node -> group(node).equals(group))
                            .toList()
                    : nodes.subList(from, Math.min(nodes.size(), from + size));
            String name =
                    byGroup ? (group.isEmpty() ? "no group" : group) : part.get(0) + (part.size() > 1 ? " …" : "");
            rows.add(new Charts.Row(
                    name,
                    part.size() + (part.size() == 1 ? " node" : " nodes"),
                    1,
                    first + from,
                    part.size(),
                    busy(part)));
            from += part.size();
        }
    }

    private List<Double> busy(List<String> nodes) {
        double step = length / STEPS;
        double[] seconds = new double[STEPS];
        for (String node : nodes) {
            for (Piece piece : actual.getOrDefault(node, List.of())) {
                for (int at = Math.max(0, (int) (piece.start() / step)); at < STEPS && at * step < piece.end(); at++) {
                    seconds[at] += job.rows.get(piece.task().index()).cpus()
                            * (Math.min(piece.end(), (at + 1) * step) - Math.max(piece.start(), at * step));
                }
            }
        }
        double capacity = step * nodes.stream().mapToInt(this::cpus).sum();
        return Arrays.stream(seconds)
                .map(used -> Math.round(Math.min(1, used / capacity) * 20) / 20.0)
                .boxed()
                .toList();
    }

    private List<Charts.Move> moves() {
        List<Charts.Move> moves = new ArrayList<>();
        for (TaskStatus task : job.tasks) {
            for (Attempt attempt : task.attempts()) {
                Integer from = barOfAttempt.get(attempt);
                if (from != null) {
                    AttemptLabels.movedTo(task, attempt)
                            .map(barOfAttempt::get)
                            .ifPresent(to -> moves.add(new Charts.Move(from, to)));
                }
            }
        }
        return moves;
    }

    /** Each piece goes to the lane that has been free longest, or to a new one. */
    private static List<List<Piece>> lanes(List<Piece> pieces) {
        List<List<Piece>> lanes = new ArrayList<>();
        PriorityQueue<List<Piece>> byEnd = new PriorityQueue<>(
                Comparator.comparingDouble(lane -> lane.get(lane.size() - 1).end()));
        for (Piece piece :
                pieces.stream().sorted(Comparator.comparingDouble(Piece::start)).toList()) {
            List<Piece> lane = byEnd.peek();
            if (lane == null || lane.get(lane.size() - 1).end() > piece.start() + 1e-6) {
                lane = new ArrayList<>();
                lanes.add(lane);
            } else {
                byEnd.remove();
            }
            lane.add(piece);
            byEnd.add(lane);
        }
        return lanes;
    }

    private String group(String node) {
        NodeStatus status = known.get(node);
        return status == null ? "" : status.group();
    }

    private double speed(String node) {
        NodeStatus status = known.get(node);
        return status == null ? 0 : status.speed();
    }

    private int cpus(String node) {
        NodeStatus status = known.get(node);
        return status == null ? 1 : status.inventory().cpus();
    }
}
