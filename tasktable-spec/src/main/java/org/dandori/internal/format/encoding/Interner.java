package org.dandori.internal.format.encoding;

import java.util.HashMap;
import java.util.Map;

/** Hands back an equal immutable value seen before, so that a million like tasks hold one copy of it. */
public final class Interner {
    // Most values are unique (ids, paths); forgetting them now and then keeps the pool itself small.
    private static final int MOST = 1 << 16;

    // The first hash of a record costs the JVM more than a one-task command may take in all.
    private static final int UNPOOLED = 32;

    private final Map<Object, Object> seen = new HashMap<>();
    private int records;

    @SuppressWarnings("unchecked") // each entry maps a value to itself
    public <T> T share(T value) {
        if (value instanceof Record && records < UNPOOLED) {
            records++;
            return value;
        }
        if (seen.size() >= MOST) {
            seen.clear();
        }
        Object earlier = seen.putIfAbsent(value, value);
        return earlier == null ? value : (T) earlier;
    }
}
