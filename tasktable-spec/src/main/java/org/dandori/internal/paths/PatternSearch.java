package org.dandori.internal.paths;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds, among many patterns, those that stand for a path, without trying them all. */
public final class PatternSearch {
    private final Map<String, List<String>> byFragment = new HashMap<>();
    private final BitSet lengths = new BitSet();

    /** Each pattern once. */
    public void add(String pattern) {
        String rarest = Fragments.of(pattern).stream()
                .min(Comparator.comparingInt(
                        fragment -> byFragment.getOrDefault(fragment, List.of()).size()))
                .orElseThrow();
        byFragment.computeIfAbsent(rarest, unused -> new ArrayList<>(1)).add(pattern);
        lengths.set(rarest.length());
    }

    /** Those that match the path, or a folder that it lies in. */
    public Set<String> covering(String path) {
        if (byFragment.isEmpty()) {
            return Set.of();
        }
        Set<String> found = new LinkedHashSet<>();
        String framed = Fragments.framed(path);
        lengths.stream().forEach(length -> {
            for (int start = 0; start + length <= framed.length(); start++) {
                found.addAll(byFragment.getOrDefault(framed.substring(start, start + length), List.of()));
            }
        });
        found.removeIf(pattern -> !FilePaths.covers(pattern, path));
        return found;
    }
}
