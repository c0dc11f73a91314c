package org.dandori.differential;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Counts of what all the seeds did, in the order of their names. */
final class Tally {
    private final Map<String, Integer> counts = new TreeMap<>();

    synchronized void add(String what, int count) {
        counts.merge(what, count, Integer::sum);
    }

    @Override
    public synchronized String toString() {
        return counts.entrySet().stream()
                .map(count -> "%8d %s".formatted(count.getValue(), count.getKey()))
                .collect(Collectors.joining("\n"));
    }
}
