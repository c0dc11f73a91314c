package org.dandori.planning;

/**
 * A whole plan in a form that can be changed at random and stay valid: an order that respects the dependencies, a node
 * for each task, and the places of each file's replicas.
 */
final class Genome {
    /** In place of a node: wherever the task ends first. */
    static final int BEST = -1;

    final int[] order;
    final int[] node;

    /** By file; empty for one that gets no replicas. Rows are shared between genomes, so they are replaced, not changed. */
    final int[][] replicas;

    double makespan;

    /** The makespan, and a little of the mean finish, which gives a search a slope where the makespan has none. */
    double fitness;

    Genome(int[] order, int[] node, int[][] replicas) {
        this.order = order;
        this.node = node;
        this.replicas = replicas;
    }

    Genome copy() {
        return new Genome(order.clone(), node.clone(), replicas.clone());
    }
}
