package org.dandori.remote.slurm;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of a pool's Slurm jobs.
 *
 * @param limit its time limit in seconds; infinite where it has none
 * @param left of that limit
 * @param reason why it waits, in Slurm's words
 */
record Allocation(String id, String state, int cpus, double limit, double left, String reason) {
    /** What {@link #parse} expects of squeue. */
    static final String FORMAT = "%i|%T|%C|%l|%L|%r";

    private static final Pattern TIME = Pattern.compile("(?:(\\d+)-)?(?:(\\d+):)?(\\d+):(\\d+)");
    private static final Set<String> ENDED = Set.of(
            "BOOT_FAIL",
            "CANCELLED",
            "COMPLETED",
            "DEADLINE",
            "FAILED",
            "NODE_FAIL",
            "OUT_OF_MEMORY",
            "PREEMPTED",
            "REVOKED",
            "TIMEOUT");

    /** Empty for a line that is not a job, such as a login's greeting. */
    static Optional<Allocation> parse(String line) {
        String[] cells = line.strip().split("\\|", 6);
        if (cells.length < 6 || !cells[0].matches("\\d+") || !cells[2].matches("\\d{1,9}")) {
            return Optional.empty();
        }
        return Optional.of(new Allocation(
                cells[0], cells[1], Integer.parseInt(cells[2]), seconds(cells[3]), seconds(cells[4]), cells[5]));
    }

    private static double seconds(String text) {
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            // Slurm prints a negative time so, once a job has overrun.
            return text.equals("INVALID") ? 0 : Double.POSITIVE_INFINITY;
        }
        int[] units = {86_400, 3_600, 60, 1};
        double seconds = 0;
        for (int i = 0; i < units.length; i++) {
            seconds += time.group(i + 1) == null ? 0 : units[i] * Double.parseDouble(time.group(i + 1));
        }
        return seconds;
    }

    boolean hasEnded() {
        return ENDED.contains(state);
    }

    boolean isRunning() {
        return state.equals("RUNNING");
    }

    boolean isQueued() {
        return state.equals("PENDING");
    }
}
