package org.dandori.agent.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * What the kernel does for an agent's tasks, as far as trying it has shown.
 *
 * @param ownerFirst whether tasks that are not frozen take under 5% of the CPU time that other programs want
 */
public record Enforcement(Finding freezing, Finding memoryLimit, Finding cpuLimit, Finding ownerFirst) {
    /**
     * @param means how it is done, by the kernel or else by the agent, such as "cgroup v2" or "watching"
     * @param obstacle why the kernel does not do it; null if it does
     */
    public record Finding(String means, @Nullable Obstacle obstacle) {
        public boolean works() {
            return obstacle == null;
        }
    }

    /** @param freezing the means of it */
    public static Enforcement withoutCgroups(String freezing) {
        Finding watching = new Finding("watching", Obstacle.NO_CGROUPS);
        return new Enforcement(
                new Finding(freezing, Obstacle.NO_CGROUPS), watching, watching, new Finding("niceness", null));
    }

    public String description() {
        return "freezing by " + freezing.means() + ", memory limits by " + memoryLimit.means() + ", CPU limits by "
                + cpuLimit.means();
    }
}
