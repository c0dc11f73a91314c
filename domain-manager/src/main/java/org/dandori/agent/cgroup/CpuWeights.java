package org.dandori.agent.cgroup;

import org.dandori.agent.cgroup.Enforcement.Finding;
import org.jspecify.annotations.Nullable;

/**
 * The shares in which the kernel divides busy CPUs. It divides them among the top-level cgroups first, then within
 * each, and heeds niceness only between the processes of one group. A weight of 1 here is that of an ordinary group.
 */
public final class CpuWeights {
    /** The niceness of tasks on a machine that has an owner. */
    public static final int OWNED_NICENESS = 19;

    /** Leaves an ordinary group 97% of a CPU that both want. */
    private static final double SLIGHT = 0.03;

    private static final double PER_STEP_OF_NICENESS = 1.25;

    private CpuWeights() {}

    public static void set(CgroupFolder group, double weight) {
        long units = Math.round(weight * ordinary(group));
        group.write(file(group), group.unified() ? Math.max(1, Math.min(10_000, units)) : Math.max(2, units));
    }

    /** Gives the group of all tasks the weight that their niceness stands for. */
    static void setForNiceness(CgroupFolder group, int niceness, int cpus) {
        double weight = cpus / Math.pow(PER_STEP_OF_NICENESS, niceness);
        set(group, niceness == OWNED_NICENESS ? Math.min(SLIGHT, weight) : weight);
    }

    /** @param tasks the group that tasks run in or below; null without cgroups */
    static Finding ownerFirst(@Nullable CgroupFolder tasks, int niceness) {
        if (niceness < OWNED_NICENESS) {
            return new Finding("nothing", Obstacle.NOT_ASKED);
        }
        if (tasks == null || tasks.isRoot()) {
            return new Finding("niceness", null);
        }
        CgroupFolder top = tasks;
        while (!top.parent().isRoot()) {
            if (!top.parent().has("cgroup.procs")) {
                return new Finding("freezing alone", Obstacle.IN_A_CONTAINER);
            }
            top = top.parent();
        }
        if (!top.has(file(top))) {
            // The controller is not in use, so all processes compete as if in one group.
            return new Finding("niceness", null);
        }
        if (isSlight(top)) {
            return new Finding("CPU weight", null);
        }
        boolean root = System.getProperty("user.name").equals("root");
        return new Finding("freezing alone", root ? Obstacle.OUTSIDE_THE_SLICE : Obstacle.NEEDS_ROOT);
    }

    private static boolean isSlight(CgroupFolder group) {
        return group.words("cpu.idle").contains("1")
                || group.words(file(group)).stream()
                        .anyMatch(units -> Long.parseLong(units) <= Math.round(SLIGHT * ordinary(group)));
    }

    static String file(CgroupFolder group) {
        return group.unified() ? "cpu.weight" : "cpu.shares";
    }

    private static int ordinary(CgroupFolder group) {
        return group.unified() ? 100 : 1024;
    }
}
