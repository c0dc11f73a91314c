package org.dandori.internal.format.dagman;

import java.util.Map;
import java.util.SplittableRandom;

/**
 * Gives each node of a DAG a {@code $(Cluster)} that no other node or retry in the job has, though sub-DAGs are read
 * later and elsewhere. Numbers are digits of a mixed radix: a node's place in its DAG is one digit, and the digits
 * above it count its retries, or else belong to the DAG that it runs.
 *
 * @param offset the number of the node that runs this DAG; 0 for the job's own
 * @param unit what this DAG's digit counts in
 * @param radix more than its nodes
 * @param retried a node that runs this DAG may be retried, and all of its nodes with it
 */
record ClusterNumbers(long offset, long unit, long radix, boolean retried) {
    private static final String VARIABLE = "DANDORI_DAG_CLUSTERS";

    /** Leaves the shell's arithmetic room for any count of retries. */
    private static final long LARGEST_UNIT = 1L << 24;

    /** Keeps the numbers of a small DAG easy to read: 103 is the first retry of the third node. */
    private static final long LEAST_RADIX = 100;

    static ClusterNumbers of(Map<String, String> environment, int nodes) {
        String given = environment.getOrDefault(VARIABLE, "");
        long radix = Math.max(LEAST_RADIX, nodes + 1L);
        if (!given.matches("\\d{1,18} \\d{1,15} \\d{1,8} [01]")) {
            return new ClusterNumbers(0, 1, radix, false);
        }
        String[] parts = given.split(" ", -1);
        long offset = Long.parseLong(parts[0]);
        long unit = Long.parseLong(parts[1]);
        radix = Math.max(radix, Long.parseLong(parts[2]));
        boolean retried = parts[3].equals("1");
        // Deep in a DAG that runs itself the digits run out, and a far and arbitrary start has to do.
        return unit > LARGEST_UNIT
                ? new ClusterNumbers(new SplittableRandom(offset).nextLong(1L << 50, 1L << 59), 1, radix, retried)
                : new ClusterNumbers(offset, unit, radix, retried);
    }

    /** As {@link AttemptText}. */
    String of(DagNode node) {
        return isRetried(node) ? AttemptText.counting(first(node), unit * radix) : Long.toString(first(node));
    }

    /** Shell text after which a DAG is read as the one that this node runs. */
    String forDagOf(DagNode node) {
        return export(first(node), unit * radix, 0, node);
    }

    /** Shell text after which a DAG of this node alone gives it the numbers that it has here. */
    String forAlone(DagNode node) {
        return export(first(node) - unit, unit, radix, node);
    }

    private String export(long innerOffset, long innerUnit, long leastRadix, DagNode node) {
        return "export " + VARIABLE + "='" + innerOffset + " " + innerUnit + " " + leastRadix + " "
                + (isRetried(node) ? 1 : 0) + "'";
    }

    private long first(DagNode node) {
        return offset + unit * node.number;
    }

    private boolean isRetried(DagNode node) {
        return retried || node.retries > 0;
    }
}
