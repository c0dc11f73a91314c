package org.dandori.internal.paths;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A map by path that also finds the keys for a pattern whose start does not set them apart, such as {@code *_s7.fq}. */
@SuppressWarnings("serial")
public final class PathMap<T> extends TreeMap<String, T> {
    private final NameSearch search = new NameSearch(keySet());

    /** Keys in order, among which are all that match the pattern or lie under a match. */
    public Collection<String> candidates(String pattern) {
        Collection<String> found = new TreeSet<>(search.candidates(pattern));
        found.removeIf(path -> !containsKey(path));
        return found;
    }

    private void note(String path) {
        if (search.isIndexed() && !containsKey(path)) {
            search.added(path);
        }
    }

    @Override
    public @Nullable T put(String path, T value) {
        note(path);
        return super.put(path, value);
    }

    @Override
    public void putAll(Map<? extends String, ? extends T> more) {
        more.forEach(this::put);
    }

    @Override
    public @Nullable T putIfAbsent(String path, T value) {
        note(path);
        return super.putIfAbsent(path, value);
    }

    @Override
    public T computeIfAbsent(String path, Function<? super String, ? extends T> value) {
        note(path);
        return super.computeIfAbsent(path, value);
    }

    @Override
    public @Nullable T compute(
            String path, BiFunction<? super String, ? super @Nullable T, ? extends @Nullable T> value) {
        note(path);
        return super.compute(path, value);
    }

    @Override
    public @Nullable T merge(String path, T value, BiFunction<? super T, ? super T, ? extends @Nullable T> both) {
        note(path);
        return super.merge(path, value, both);
    }
}
