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
}
