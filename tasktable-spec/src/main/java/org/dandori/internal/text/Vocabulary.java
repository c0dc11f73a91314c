package org.dandori.internal.text;

import java.util.Set;

/** Lists of words, written as text. */
public final class Vocabulary {
    private Vocabulary() {}

    public static Set<String> of(String words) {
        return Set.of(words.replace('\n', ' ').split(" "));
    }
}
