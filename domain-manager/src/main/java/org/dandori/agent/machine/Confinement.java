package org.dandori.agent.machine;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.process.Proc;

/**
 * The tightest limits of this process's cgroups and all above them. OSHI and the JVM look at one level only, and miss
 * a limit on a systemd slice or a Slurm job.
 *
 * @param cpus its CPU quota; infinite for none
 * @param memory bytes; {@link Long#MAX_VALUE} for no limit
 */
public record Confinement(double cpus, long memory) {
    public static Confinement ofThisProcess() {
        return of(CgroupFolder.own());
    }

    public static Confinement of(Map<String, CgroupFolder> own) {
        double cpus = Double.POSITIVE_INFINITY;
        double memory = Double.POSITIVE_INFINITY;
        for (CgroupFolder folder : own.values()) {
            for (File level = new File(folder.path());
                    level != null && new File(level, "cgroup.procs").exists();
                    level = level.getParentFile()) {
                List<String> quota = Proc.words(
                        folder.unified()
                                ? Proc.read(level + "/cpu.max")
                                : Proc.read(level + "/cpu.cfs_quota_us") + Proc.read(level + "/cpu.cfs_period_us"));
                if (quota.size() == 2) {
                    cpus = Math.min(cpus, limit(quota.get(0)) / Long.parseLong(quota.get(1)));
                }
                memory = Math.min(
                        memory,
                        limit(Proc.read(level + (folder.unified() ? "/memory.max" : "/memory.limit_in_bytes"))));
            }
        }
        return new Confinement(cpus, (long) memory);
    }

    /** The kernel writes "max" or -1 for no limit. */
    private static double limit(String text) {
        return !text.isEmpty() && Character.isDigit(text.charAt(0))
                ? Double.parseDouble(text)
                : Double.POSITIVE_INFINITY;
    }
}
