package org.dandori.internal.protocol;

import java.util.List;

/**
 * The reply to a request that changes something.
 *
 * @param count how many tasks or nodes it touched
 * @param notes what the user should know, a sentence each
 */
public record Done(int count, List<String> notes) {
    public Done() {
        this(0, List.of());
    }

    public static Done of(int count) {
        return new Done(count, List.of());
    }

    public static Done of(int count, String note) {
        return new Done(count, List.of(note));
    }
}
