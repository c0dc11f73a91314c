package org.dandori.internal.text;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;

/**
 * A task's values by name, as an immutable map in the order declared. The tasks of a sweep share one list of names, so
 * each costs little more than its values.
 */
public final class SweptValues extends AbstractMap<String, String> {
    private final List<String> names;
    private final List<String> values;

    private SweptValues(List<String> names, List<String> values) {
        this.names = List.copyOf(names);
        this.values = List.copyOf(values);
    }

    /** @param names all different, and as many as the values; shared if the list is immutable */
    public static Map<String, String> of(List<String> names, List<String> values) {
        return switch (names.size()) {
            case 0 -> Map.of();
            case 1 -> Map.of(names.get(0), values.get(0));
            default -> new SweptValues(names, values);
        };
    }

    public static Map<String, String> copyOf(Map<String, String> map) {
        if (map instanceof SweptValues) {
            return map;
        }
        return map.size() < 2 ? Map.copyOf(map) : new SweptValues(List.copyOf(map.keySet()), List.copyOf(map.values()));
    }

    @Override
    public int size() {
        return names.size();
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public int size() {
                return names.size();
            }

            @Override
            public Iterator<Entry<String, String>> iterator() {
                return new Iterator<>() {
                    private int next;

                    @Override
                    public boolean hasNext() {
                        return next < names.size();
                    }

                    @Override
                    public Entry<String, String> next() {
                        if (!hasNext()) {
                            throw new NoSuchElementException();
                        }
                        next++;
                        return Map.entry(names.get(next - 1), values.get(next - 1));
                    }
                };
            }
        };
    }
}
