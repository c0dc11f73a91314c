package org.dandori.policy;

import java.util.List;

/** Where a claim may be granted. The task's own requirements always apply as well. */
public sealed interface Target {
    Target ANY = new Any();

    static Target node(String name) {
        return new Nodes(List.of(name));
    }

    /** Any node with room, whatever its speed. */
    record Any() implements Target {}

    /** The first of a few nodes that has room; the ranks of a task are spread over them in this order. */
    record Nodes(List<String> names) implements Target {
        public Nodes {
            names = List.copyOf(names);
            if (names.isEmpty()) {
                throw new IllegalArgumentException("a claim must name at least one node");
            }
        }
    }

    /** Any node of a group. */
    record Group(String name) implements Target {}

    /**
     * A group's ring: the task goes round until a node takes it. The group's master reports to the manager, which may
     * then move the task to another group, when any of these thresholds is passed.
     *
     * @param laps that one task has made
     * @param circulating tasks that have gone round more than once, for each member
     * @param queue tasks that wait in all, for each member
     */
    record Ring(String group, int laps, double circulating, double queue) implements Target {}
}
