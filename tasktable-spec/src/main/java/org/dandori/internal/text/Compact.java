package org.dandori.internal.text;

import java.util.List;

/** A list that makes its elements when they are asked for, so that an ordinary copy would be much larger. */
public interface Compact<T> extends List<T> {
    /** As {@link List#copyOf}, but as compact as the original. */
    static <T> List<T> copyOf(List<T> list) {
        return list instanceof Compact<T> compact ? compact.fixedCopy() : List.copyOf(list);
    }

    List<T> fixedCopy();
}
