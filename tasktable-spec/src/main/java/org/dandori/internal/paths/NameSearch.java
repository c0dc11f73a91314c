package org.dandori.internal.paths;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Narrows a pattern down to the few names that share a rare piece of text with it, wherever in the name that lies. */
public final class NameSearch {
    /** Up to so many patterns, trying each on every name is cheaper than an index. */
    private static final int FEW = 16;

    private final Collection<String> names;
    private final Map<Integer, Map<String, List<String>>> byLength = new HashMap<>();
    private int asked;

    /** @param names a live view; {@link #added} must hear of each that joins it */
    public NameSearch(Collection<String> names) {
        this.names = names;
    }

    boolean isIndexed() {
        return !byLength.isEmpty();
    }

    void added(String name) {
        byLength.forEach((length, index) -> put(name, length, index));
    }

    /** Names among which are all that match the pattern or lie under a match. Some may have left the view. */
    public Collection<String> candidates(String pattern) {
        if (names.size() <= FEW || ++asked <= FEW) {
            return names;
        }
        List<String> fragments = Fragments.of(pattern);
        Map<String, List<String>> index =
                byLength.computeIfAbsent(fragments.get(0).length(), length -> {
                    Map<String, List<String>> fresh = new HashMap<>();
                    names.forEach(name -> put(name, length, fresh));
                    return fresh;
                });
        return fragments.stream()
                .map(fragment -> index.getOrDefault(fragment, List.of()))
                .min(Comparator.comparingInt(List::size))
                .orElseThrow();
    }

    private static void put(String name, int length, Map<String, List<String>> index) {
        String framed = Fragments.framed(name);
        for (int start = 0; start + length <= framed.length(); start++) {
            List<String> having =
                    index.computeIfAbsent(framed.substring(start, start + length), unused -> new ArrayList<>(1));
            if (having.isEmpty() || !having.get(having.size() - 1).equals(name)) {
                having.add(name);
            }
        }
    }
}
