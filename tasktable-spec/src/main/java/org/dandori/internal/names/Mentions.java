package org.dandori.internal.names;

import java.util.List;
import java.util.Map;

/**
 * What one script adds to the {@link Named} of the tasks that run it, beside files.
 *
 * @param variables the inherited variables that it mentions, sorted
 * @param programs the absolute paths of those outside the folder, by the word that names them
 */
public record Mentions(List<String> variables, Map<String, String> programs) {
    public static final Mentions NONE = new Mentions(List.of(), Map.of());
}
