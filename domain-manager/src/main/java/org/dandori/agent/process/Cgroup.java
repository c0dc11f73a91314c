package org.dandori.agent.process;

import java.io.File;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.agent.process.Cgroups.Folder;
import org.jspecify.annotations.Nullable;

/** The cgroups of one process tree. Any of the three controllers may be missing. Its tree's lock guards it. */
public final class Cgroup {
    private static final long PERIOD_MICROSECONDS = 100_000;

    private final @Nullable Folder freezer;
    private final @Nullable Folder memory;
    private final @Nullable Folder cpu;
    private final List<Folder> folders;
    private boolean limitsMemory;
    private boolean limitsCpu;

    public Cgroup(@Nullable Folder freezer, @Nullable Folder memory, @Nullable Folder cpu) {
        this.freezer = freezer;
        this.memory = memory;
        this.cpu = cpu;
        folders = Stream.of(freezer, memory, cpu)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    static void weigh(Folder folder, double cpus) {
        if (folder.unified()) {
            Proc.write(folder.file("cpu.weight"), Math.max(1, Math.min(10_000, Math.round(100 * cpus))));
        } else {
            Proc.write(folder.file("cpu.shares"), Math.max(2, Math.round(1024 * cpus)));
        }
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
            weigh(cpu, limits.cpus());
            long quota = Math.round(limits.cpus() * Launch.Limits.CPU_ALLOWANCE * PERIOD_MICROSECONDS);
            limitsCpu = limits.capped()
                    && (cpu.unified()
                            ? Proc.write(cpu.file("cpu.max"), quota + " " + PERIOD_MICROSECONDS)
                            : Proc.write(cpu.file("cpu.cfs_quota_us"), quota));
        }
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
        for (Folder folder : folders) {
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
        for (Folder folder : folders) {
            File file = new File(folder.path());
            gone &= file.delete() || !file.exists();
        }
        return gone;
    }
}
