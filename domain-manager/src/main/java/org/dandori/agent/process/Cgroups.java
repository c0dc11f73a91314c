package org.dandori.agent.process;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.cgroup.Controllers;
import org.dandori.agent.cgroup.Enforcement;
import org.jspecify.annotations.Nullable;

/** Makes and finds the cgroups of an agent's process trees. */
public final class Cgroups {
    static final Cgroups NONE = new Cgroups(Controllers.NONE);

    private final @Nullable CgroupFolder freezer;
    private final @Nullable CgroupFolder memory;
    private final @Nullable CgroupFolder cpu;
    private final Enforcement enforcement;

    /** Begins beyond the numbers of any build that this process ran before, which made less than one a microsecond. */
    private final AtomicLong made = new AtomicLong(Math.max(0, System.nanoTime() / 1000));

    private Cgroups(Controllers controllers) {
        freezer = controllers.freezer();
        memory = controllers.memory();
        cpu = controllers.cpu();
        enforcement = controllers.enforcement();
    }

    static Cgroups below(Map<String, CgroupFolder> own, String name, int niceness, int cpus) {
        return new Cgroups(Controllers.probe(own, "dandori-" + name, niceness, cpus));
    }

    private static @Nullable CgroupFolder made(@Nullable CgroupFolder parent, String name) {
        return parent != null && parent.child(name).make() ? parent.child(name) : null;
    }

    /** A new, empty group for one tree, with whichever controllers can be had. */
    Cgroup create(Launch.Limits limits) {
        String name = ProcessHandle.current().pid() + "-" + made.incrementAndGet();
        Cgroup group =
                new Cgroup(made(freezer, name), limits.memory() > 0 ? made(memory, name) : null, made(cpu, name));
        group.limit(limits);
        return group;
    }

    /** The groups that exist now; at the start, those of an earlier life. */
    List<Cgroup> existing() {
        return folders().stream()
                .flatMap(folder -> Stream.of(
                        Objects.requireNonNullElse(new File(folder.path()).listFiles(File::isDirectory), new File[0])))
                .map(File::getName)
                .distinct()
                .map(name -> new Cgroup(child(freezer, name), child(memory, name), child(cpu, name)))
                .toList();
    }

    private static @Nullable CgroupFolder child(@Nullable CgroupFolder parent, String name) {
        return parent == null ? null : parent.child(name);
    }

    void remove() {
        folders().forEach(CgroupFolder::remove);
    }

    private List<CgroupFolder> folders() {
        return Stream.of(freezer, memory, cpu)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    Enforcement enforcement() {
        return enforcement;
    }
}
