package org.dandori.internal.names;

import java.util.List;
import java.util.Map;

/**
 * What a task names, in its own text and in the scripts that it runs. Each part is sorted.
 *
 * @param files the files, folders and globs that exist now and that it may read; relative if in the job's folder
 * @param variables the inherited variables that it mentions, whether or not they are set
 * @param programs the absolute paths of those outside the folder, by the word that names them
 * @param doubt why the lists cannot be whole, as a clause that starts with "it"; empty if nothing suggests that
 */
public record Named(List<String> files, List<String> variables, Map<String, String> programs, String doubt) {
    public static final Named NOTHING = new Named(List.of(), List.of(), Map.of(), "");
}
