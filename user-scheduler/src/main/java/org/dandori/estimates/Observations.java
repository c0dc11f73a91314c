package org.dandori.estimates;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finished tasks, summed up by kind and node, and the {@link Rates} that explain them.
 *
 * <p>A kind's factor is the time that its tasks took over the time expected. A node's factor is believed only as far as
 * the evidence goes: where tasks of a kind scatter widely on one and the same node, as they do when {@code work} is
 * wrong or missing, a few slow ones say little about the node that happened to get them.
 */
final class Observations {
    /** A cell remembers about this many tasks, so that a machine that has changed is noticed. */
    private static final double MEMORY = 24;
    /** Below about this many seconds, a run measures the start of a process and not the work. */
    private static final double NOISE_SECONDS = 0.05;
    // What is assumed beforehand, as variances of logarithms.
    private static final double TASK_SCATTER = 0.16;
    private static final double NODE_SCATTER = 0.04;
    private static final double PAIR_SCATTER = 0.02;
    // Nothing measures a GPU beforehand, and models differ many times over.
    private static final double MODEL_SCATTER = 0.8;
    private static final double MODEL_PAIR_SCATTER = 0.1;

    private static final int ROUNDS = 6;
    private static final int MOST_CELLS = 50_000;

    private final Map<Key, Cell> cells = new LinkedHashMap<>();
    private int unfitted;

    private record Key(String kind, String node) {}

    /**
     * @param weight the number of tasks, short and old ones counting for less
     * @param logs the weighted sum of log(seconds / expected)
     * @param squares the same of its square
     */
    record Cell(
            String kind, String node, double weight, double logs, double squares, double seconds, double expected) {}

    void add(String kind, String node, double seconds, double expected) {
        double weight = seconds / (seconds + 4 * NOISE_SECONDS);
        double log = Math.log(seconds / expected);
        Cell old = cells.remove(new Key(kind, node));
        if (old == null) {
            old = new Cell(kind, node, 0, 0, 0, 0, 0);
        }
        double kept = 1 - weight / MEMORY;
        put(new Cell(
                kind,
                node,
                old.weight() * kept + weight,
                old.logs() * kept + weight * log,
                old.squares() * kept + weight * log * log,
                old.seconds() * kept + seconds,
                old.expected() * kept + expected));
    }

    void put(Cell cell) {
        cells.put(new Key(cell.kind(), cell.node()), cell);
        if (cells.size() > MOST_CELLS) {
            cells.remove(cells.keySet().iterator().next());
        }
        unfitted++;
    }

    List<Cell> cells() {
        return List.copyOf(cells.values());
    }

    /** Whether enough is new to pay for a fit, which so costs a constant amount for each task. */
    boolean worthFitting() {
        return unfitted > cells.size() / 16;
    }

    Rates fit() {
        unfitted = 0;
        Map<String, KindFit> kinds = new LinkedHashMap<>();
        Map<String, NodeFit> nodes = new LinkedHashMap<>();
        for (Cell cell : cells.values()) {
            kinds.computeIfAbsent(cell.kind(), kind -> new KindFit())
                    .add(cell, nodes.computeIfAbsent(cell.node(), NodeFit::new));
        }
        for (int round = 0; round < ROUNDS; round++) {
            kinds.values().forEach(KindFit::vote);
            nodes.values().forEach(NodeFit::settle);
        }
        Map<String, Rates.Kind> byKind = new HashMap<>();
        kinds.forEach((name, kind) -> byKind.put(name, kind.result()));
        Map<String, Double> byNode = new HashMap<>();
        nodes.forEach((name, node) -> byNode.put(name, Math.exp(node.effect)));
        return new Rates(byKind, byNode);
    }

    /** How far so many seconds of running can be trusted, from 0 to 1. */
    static double confidence(double seconds) {
        return seconds * seconds / (seconds * seconds + NOISE_SECONDS * NOISE_SECONDS);
    }

    private static final class NodeFit {
        final double scatter;
        final double pairScatter;
        double effect;
        double votes;
        double precision;

        NodeFit(String place) {
            scatter = LearningKeys.isModel(place) ? MODEL_SCATTER : NODE_SCATTER;
            pairScatter = LearningKeys.isModel(place) ? MODEL_PAIR_SCATTER : PAIR_SCATTER;
        }

        void settle() {
            effect = votes / (precision + 1 / scatter);
            votes = 0;
            precision = 0;
        }
    }

    private static final class KindFit {
        private final List<Cell> cells = new ArrayList<>();
        private final List<NodeFit> nodes = new ArrayList<>();
        private double spread = TASK_SCATTER;
        private double freedom = 1;

        void add(Cell cell, NodeFit node) {
            cells.add(cell);
            nodes.add(node);
            spread += Math.max(0, cell.squares() - cell.logs() * cell.logs() / cell.weight());
            freedom += Math.max(0, cell.weight() - 1);
        }

        private double precision(int place) {
            return 1
                    / (nodes.get(place).pairScatter
                            + spread / freedom / cells.get(place).weight());
        }

        private double level() {
            double sum = 0;
            double total = 0;
            for (int i = 0; i < cells.size(); i++) {
                Cell cell = cells.get(i);
                sum += precision(i) * (cell.logs() / cell.weight() - nodes.get(i).effect);
                total += precision(i);
            }
            return sum / total;
        }

        void vote() {
            if (cells.size() < 2) {
                return; // A kind seen on one node only compares no nodes.
            }
            double level = level();
            for (int i = 0; i < cells.size(); i++) {
                Cell cell = cells.get(i);
                nodes.get(i).votes += precision(i) * (cell.logs() / cell.weight() - level);
                nodes.get(i).precision += precision(i);
            }
        }

        Rates.Kind result() {
            double level = level();
            Map<String, Double> byNode = new HashMap<>();
            double seconds = 0;
            double expected = 0;
            for (int i = 0; i < cells.size(); i++) {
                Cell cell = cells.get(i);
                double general = nodes.get(i).effect;
                double particular =
                        nodes.get(i).pairScatter * precision(i) * (cell.logs() / cell.weight() - level - general);
                byNode.put(cell.node(), Math.exp(particular));
                seconds += cell.seconds();
                expected += cell.expected() * Math.exp(general + particular);
            }
            return new Rates.Kind(Math.pow(seconds / expected, confidence(seconds)), byNode);
        }
    }
}
