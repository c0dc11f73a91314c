package org.dandori.internal.names;

import java.util.Set;

/** Lists of words, written as text. */
final class Vocabulary {
    private Vocabulary() {}

    static Set<String> of(String words) {
        return Set.of(words.replace('\n', ' ').split(" "));
    }
}
