package org.dandori.agent.process;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.cgroup.CpuWeights;
import org.jspecify.annotations.Nullable;

/** The cgroups of one process tree. Any of the three controllers may be missing. Its tree's lock guards it. */
public final class Cgroup {
    private static final long PERIOD_MICROSECONDS = 100_000;

    private final @Nullable CgroupFolder freezer;
    private final @Nullable CgroupFolder memory;
    private final @Nullable CgroupFolder cpu;
    private final List<CgroupFolder> folders;
    private boolean limitsMemory;
    private boolean limitsCpu;

    public Cgroup(@Nullable CgroupFolder freezer, @Nullable CgroupFolder memory, @Nullable CgroupFolder cpu) {
        this.freezer = freezer;
        this.memory = memory;
        this.cpu = cpu;
        folders = Stream.of(freezer, memory, cpu)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    public void limit(Launch.Limits limits) {
        if (memory != null && memory.unified()) {
            limitsMemory = Proc.write(memory.file("memory.max"), limits.memory());
            Proc.write(memory.file("memory.swap.max"), 0);
        } else if (memory != null) {
            limitsMemory = Proc.write(memory.file("memory.limit_in_bytes"), limits.memory());
            Proc.write(memory.file("memory.memsw.limit_in_bytes"), limits.memory());
        }
        if (cpu != null) {
            CpuWeights.set(cpu, limits.cpus());
            long quota = Math.round(limits.cpus() * Launch.Limits.CPU_ALLOWANCE * PERIOD_MICROSECONDS);
            limitsCpu = limits.capped()
                    && (cpu.unified()
                            ? Proc.write(cpu.file("cpu.max"), quota + " " + PERIOD_MICROSECONDS)
                            : Proc.write(cpu.file("cpu.cfs_quota_us"), quota));
        }
    }

    record HandedCgroups(
            @Nullable CgroupFolder freezer,
            @Nullable CgroupFolder memory,
            @Nullable CgroupFolder cpu,
            boolean limitsMemory,
            boolean limitsCpu) {}

    HandedCgroups handOver() {
        return new HandedCgroups(freezer, memory, cpu, limitsMemory, limitsCpu);
    }

    static Cgroup takeOver(HandedCgroups handed) {
        Cgroup group = new Cgroup(handed.freezer(), handed.memory(), handed.cpu());
        group.limitsMemory = handed.limitsMemory();
        group.limitsCpu = handed.limitsCpu();
        return group;
    }

    boolean limitsMemory() {
        return limitsMemory;
    }

    boolean limitsCpu() {
        return limitsCpu;
    }

    boolean weighsCpu() {
        return cpu != null;
    }

    /** Moves a process in, and says whether every controller took it. */
    boolean add(int pid) {
        boolean taken = true;
        for (CgroupFolder folder : folders) {
            taken &= Proc.write(folder.file("cgroup.procs"), pid);
        }
        return taken;
    }

    Set<Integer> pids() {
        Set<Integer> pids = new LinkedHashSet<>();
        folders.forEach(folder -> pids.addAll(Proc.numbers(Proc.read(folder.file("cgroup.procs")))));
        return pids;
    }

    /** Says whether the freezer did it. */
    boolean setFrozen(boolean frozen) {
        if (freezer == null) {
            return false;
        }
        return freezer.unified()
                ? Proc.write(freezer.file("cgroup.freeze"), frozen ? 1 : 0)
                : Proc.write(freezer.file("freezer.state"), frozen ? "FROZEN" : "THAWED");
    }

    boolean ranOutOfMemory() {
        return memory != null
                && Proc.field(memory.file(memory.unified() ? "memory.events" : "memory.oom_control"), "oom_kill") > 0;
    }

    boolean mostlyThrottled() {
        if (cpu == null || !limitsCpu) {
            return false;
        }
        long throttled = Proc.field(cpu.file("cpu.stat"), "nr_throttled");
        return throttled >= 10 && throttled * 2 > Proc.field(cpu.file("cpu.stat"), "nr_periods");
    }

    /** Says whether it is gone; a group with processes in it stays. */
    boolean remove() {
        boolean gone = true;
        for (CgroupFolder folder : folders) {
            gone &= folder.remove();
        }
        return gone;
    }
}
