package org.dandori.agent.cgroup;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.dandori.agent.cgroup.Enforcement.Finding;
import org.jspecify.annotations.Nullable;

/**
 * The groups, below the agent's own, in which its tasks get theirs. Each controller is taken from the cgroup version
 * in which a trial has shown it to work, and is null if there is none.
 */
public record Controllers(
        @Nullable CgroupFolder freezer,
        @Nullable CgroupFolder memory,
        @Nullable CgroupFolder cpu,
        Enforcement enforcement) {
    public static final Controllers NONE = new Controllers(null, null, null, Enforcement.withoutCgroups("signals"));

    private static final long TRIAL_MEMORY = 1 << 30;

    /**
     * @param own as from {@link CgroupFolder#own}
     * @param name of the groups to make
     * @param cpus how many CPUs all tasks together stand for
     */
    public static Controllers probe(Map<String, CgroupFolder> own, String name, int niceness, int cpus) {
        Search search = new Search(own, name);
        CgroupFolder freezer;
        CgroupFolder memory;
        CgroupFolder cpu;
        boolean quota;
        try (TrialProcess trial = new TrialProcess()) {
            freezer = search.first(
                    "freezer",
                    group -> group.unified()
                            ? trial.accepts(group, "cgroup.freeze", 0)
                            : trial.accepts(group, "freezer.state", "THAWED"));
            memory = search.first(
                    "memory",
                    group -> trial.accepts(
                            group, group.unified() ? "memory.max" : "memory.limit_in_bytes", TRIAL_MEMORY));
            cpu = search.first("cpu", group -> trial.accepts(group, CpuWeights.file(group), 100));
            quota = cpu != null && trial.accepts(cpu, cpu.unified() ? "cpu.max" : "cpu.cfs_quota_us", 100_000);
        }
        for (CgroupFolder made : search.made) {
            if (!made.equals(freezer) && !made.equals(memory) && !made.equals(cpu)) {
                made.remove();
            }
        }
        if (cpu != null) {
            CpuWeights.setForNiceness(cpu, niceness, cpus);
        }
        Enforcement enforcement = new Enforcement(
                search.finding("freezer", freezer, "signals"),
                search.finding("memory", memory, "watching"),
                search.finding("cpu", quota ? cpu : null, "watching"),
                CpuWeights.ownerFirst(cpu != null ? cpu : own.getOrDefault("cpu", own.get("")), niceness));
        return new Controllers(freezer, memory, cpu, enforcement);
    }

    private static final class Search {
        private final Map<String, CgroupFolder> own;
        private final String name;
        private final Optional<Delegation> delegation;
        private final Optional<CgroupFolder> unified;
        private final List<CgroupFolder> made = new ArrayList<>();

        Search(Map<String, CgroupFolder> own, String name) {
            this.own = own;
            this.name = name;
            delegation = Optional.ofNullable(own.get("")).map(Delegation::around);
            unified = delegation.flatMap(found -> found.makeForTasks(name));
            unified.ifPresent(made::add);
        }

        @Nullable
        CgroupFolder first(String controller, Predicate<CgroupFolder> works) {
            return unified.filter(works)
                    .or(() -> versionOne(controller).filter(works))
                    .orElse(null);
        }

        private Optional<CgroupFolder> versionOne(String controller) {
            Optional<CgroupFolder> group = Optional.ofNullable(own.get(controller))
                    .map(parent -> parent.child(name))
                    .filter(CgroupFolder::make);
            group.ifPresent(made::add);
            return group;
        }

        Finding finding(String controller, @Nullable CgroupFolder working, String otherwise) {
            if (working != null) {
                return new Finding(working.unified() ? "cgroup v2" : "cgroup v1", null);
            }
            CgroupFolder versionOne = own.get(controller);
            if (versionOne != null) {
                return new Finding(
                        otherwise, made.contains(versionOne.child(name)) ? Obstacle.REFUSED : Obstacle.NOT_DELEGATED);
            }
            return new Finding(
                    otherwise,
                    delegation
                            .map(found -> found.obstacle(controller.equals("freezer") ? "" : controller))
                            .orElse(Obstacle.NO_CGROUPS));
        }
    }
}
