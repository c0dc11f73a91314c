package org.dandori.policy;

import java.util.List;

/**
 * A machine that is up.
 *
 * @param speed of one CPU; 1 is the reference
 * @param capacity what it offers to the domain
 * @param free the part of that which no task holds, whoever's
 * @param load CPUs kept busy by programs outside Dandori, beyond any that the machine has and does not offer
 * @param open whether it takes new tasks of this user
 */
public record Node(
        String name,
        double speed,
        Resources capacity,
        Resources free,
        double load,
        boolean open,
        String group,
        String arch,
        String os,
        List<String> labels) {
    public Node {
        labels = List.copyOf(labels);
        if (!(speed > 0) || Double.isInfinite(speed)) {
            throw new IllegalArgumentException("the speed of node " + name + " must be a number above 0");
        }
    }

    /** An idle, open node with memory to spare and no GPU. */
    public static Node idle(String name, double speed, int cpus) {
        Resources all = new Resources(cpus, Long.MAX_VALUE, 0);
        return new Node(name, speed, all, all, 0, true, "", "", "", List.of());
    }

    public Node withFree(Resources value) {
        return new Node(name, speed, capacity, value, load, open, group, arch, os, labels);
    }

    /** The share of its speed that a task gets when all CPUs are in use beside the outside load; 1 without any. */
    public double share() {
        return load <= 0 ? 1 : capacity.cpus() / (capacity.cpus() + load);
    }
}
