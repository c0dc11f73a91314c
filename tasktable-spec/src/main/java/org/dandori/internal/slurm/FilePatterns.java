package org.dandori.internal.slurm;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in the names of output files, such as {@code %x-%A_%3a.out}.
 *
 * @param number the element's own
 * @param index empty outside an array
 * @param step negative for the script
 */
public record FilePatterns(
        long job, long number, String index, String name, String user, String node, int nodeIndex, int step, int task) {
    /** What Slurm prints for the index of a job that is no array. */
    private static final long NO_INDEX = 4_294_967_294L;

    private static final Pattern PLACEHOLDER = Pattern.compile("%(\\d{0,3})([%AaJjNnstux])");
    private static final int WIDEST = 10;

    /** Whether the tasks of a step do not all get the same name. */
    public static boolean differsByTask(String pattern) {
        return pattern.indexOf('\\') < 0
                && PLACEHOLDER.matcher(pattern).results().anyMatch(found -> "Nnt".contains(found.group(2)));
    }

    public FilePatterns forTask(int other) {
        return new FilePatterns(job, number, index, name, user, node, nodeIndex, step, other);
    }

    public String fill(String pattern) {
        if (pattern.indexOf('\\') >= 0) {
            return pattern.replace("\\", "");
        }
        return PLACEHOLDER
                .matcher(pattern)
                .replaceAll(found -> Matcher.quoteReplacement(value(
                        found.group(2).charAt(0),
                        found.group(1).isEmpty() ? 0 : Math.min(WIDEST, Integer.parseInt(found.group(1))))));
    }

    private String value(char letter, int width) {
        return switch (letter) {
            case 'A' -> HostLists.padded(job, width);
            case 'a' -> HostLists.padded(index.isEmpty() ? NO_INDEX : Long.parseLong(index), width);
            case 'J' -> HostLists.padded(number, width) + (step < 0 ? "" : "." + step);
            case 'j' -> HostLists.padded(number, width);
            case 'N' -> node;
            case 'n' -> HostLists.padded(nodeIndex, width);
            case 's' -> step < 0 ? "batch" : HostLists.padded(step, width);
            case 't' -> HostLists.padded(task, width);
            case 'u' -> user;
            case 'x' -> name;
            default -> "%";
        };
    }
}
