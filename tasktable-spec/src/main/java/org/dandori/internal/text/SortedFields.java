package org.dandori.internal.text;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map in key order, so that whatever is derived from a task is the same in every process. Copying one
 * returns it as it is, so tasks can share it.
 */
public final class SortedFields<V> extends AbstractMap<String, V> {
    private final Map<String, V> entries;

    private SortedFields(Map<String, V> entries) {
        this.entries = Collections.unmodifiableMap(new TreeMap<>(Map.copyOf(entries)));
    }

    public static <V> Map<String, V> copyOf(Map<String, V> map) {
        if (map instanceof SortedFields<V>) {
            return map;
        }
        return map.size() < 2 ? Map.copyOf(map) : new SortedFields<>(map);
    }

    @Override
    public Set<Entry<String, V>> entrySet() {
        return entries.entrySet();
    }

    @Override
    public @Nullable V get(Object key) {
        return entries.get(key);
    }

    @Override
    public boolean containsKey(Object key) {
        return entries.containsKey(key);
    }
}
