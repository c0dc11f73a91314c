package org.dandori.simulator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Node;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/**
 * A domain, the work that comes to it, and what may befall it. A seed settles all that is left to chance, so every
 * policy meets the same {@link RunConditions}.
 *
 * @param speedError each node's true speed is off by a random factor of up to this
 * @param policies those to compare unless the user names others
 */
public record Scenario(
        DescribedDomain domain,
        List<UserProfile> users,
        List<Workload> workloads,
        List<Happening> happenings,
        double speedError,
        OwnerRules rules,
        double lease,
        List<String> policies) {

    /** One table that nothing disturbs. */
    public static Scenario of(DescribedDomain domain, Workload workload) {
        return new Scenario(
                domain,
                List.of(),
                List.of(workload),
                List.of(),
                1,
                OwnerRules.DEFAULTS,
                RunConditions.USUAL_LEASE,
                List.of());
    }

    /**
     * A table, submitted once or several times.
     *
     * @param table with the true run times
     * @param gap the mean time between submissions, which come at random
     * @param workError the scheduler is told each task's work wrong by a random factor of up to this
     * @param workHidden it is told nothing of the work
     * @param replicas each file that exists at first is on so many random nodes; 0 leaves it where the table says
     */
    public record Workload(
            TaskTable table,
            String user,
            double at,
            int count,
            double gap,
            String policy,
            int maxRunning,
            double workError,
            boolean workHidden,
            int replicas,
            boolean staged) {
        public static Workload once(TaskTable table, int maxRunning, double workError) {
            return new Workload(table, RunConditions.USER, 0, 1, 0, "", maxRunning, workError, false, 0, false);
        }
    }

    /**
     * @param kind null where the nodes only join at that time
     * @param gap the mean time from one's end to the next, each at random and of random length; 0 for once
     */
    public record Happening(
            Set<String> nodes,
            RunConditions.Incident.@Nullable Kind kind,
            double at,
            double gap,
            double seconds,
            double factor) {}

    public Scenario withDomain(DescribedDomain other) {
        return new Scenario(other, users, workloads, happenings, speedError, rules, lease, policies);
    }

    public RunConditions world(long seed) {
        List<RunConditions.Job> jobs = new ArrayList<>();
        for (int i = 0; i < workloads.size(); i++) {
            submit(workloads.get(i), dice(seed, "job " + i), jobs);
        }
        List<RunConditions.Machine> machines =
                domain.nodes().stream().map(node -> machine(node, seed)).toList();
        return new RunConditions(machines, domain, users, jobs, rules, lease);
    }

    // Each subject has dice of its own, so that adding a node changes nothing about the others.
    private static SplittableRandom dice(long seed, String subject) {
        return new SplittableRandom(
                new SplittableRandom(seed).nextLong() ^ new SplittableRandom(subject.hashCode()).nextLong());
    }

    private static double error(SplittableRandom dice, double most) {
        return Math.pow(most, 2 * dice.nextDouble() - 1);
    }

    private void submit(Workload workload, SplittableRandom dice, List<RunConditions.Job> jobs) {
        TaskTable truth = workload.table();
        Map<String, Task> trueTasks = new HashMap<>();
        List<Task> told = truth.tasks();
        if (workload.workHidden() || workload.workError() != 1) {
            told.forEach(task -> trueTasks.put(task.id(), task));
            told = told.stream()
                    .map(task -> workload.workHidden()
                            ? task.toBuilder().work(1).secondsOn(Map.of()).build()
                            : scaled(task, error(dice, workload.workError())))
                    .toList();
        }
        TaskTable table = new TaskTable(truth.name(), null, told, scatter(truth, workload.replicas(), dice));
        double at = workload.at();
        for (int i = 0; i < workload.count(); i++) {
            jobs.add(new RunConditions.Job(
                    table,
                    workload.user(),
                    at,
                    workload.policy(),
                    workload.maxRunning(),
                    (task, node) -> domain.seconds(trueTasks.getOrDefault(task.id(), task), node),
                    workload.staged(),
                    workload.workHidden()));
            at += dice.nextExponential() * workload.gap();
        }
    }

    private static Task scaled(Task task, double factor) {
        Map<String, Double> secondsOn = new HashMap<>(task.secondsOn());
        secondsOn.replaceAll((node, seconds) -> seconds * factor);
        return task.toBuilder().work(task.work() * factor).secondsOn(secondsOn).build();
    }

    private Map<String, DataFile> scatter(TaskTable table, int replicas, SplittableRandom dice) {
        if (replicas == 0) {
            return table.files();
        }
        Set<String> made = new HashSet<>();
        table.tasks().forEach(task -> made.addAll(task.outputs()));
        List<Node> nodes = domain.nodes();
        Map<String, DataFile> files = new LinkedHashMap<>(table.files());
        files.replaceAll((path, file) -> made.contains(path)
                ? file
                : new DataFile(
                        file.size(),
                        IntStream.generate(() -> dice.nextInt(nodes.size()))
                                .distinct()
                                .limit(Math.min(replicas, nodes.size()))
                                .mapToObj(place -> nodes.get(place).name())
                                .toList(),
                        file.temporary()));
        return files;
    }

    private RunConditions.Machine machine(Node node, long seed) {
        double joins = 0;
        List<Iterable<RunConditions.Incident>> incidents = new ArrayList<>();
        for (int i = 0; i < happenings.size(); i++) {
            Happening happening = happenings.get(i);
            RunConditions.Incident.Kind kind = happening.kind();
            String subject = "event " + i + " " + node.name();
            if (!happening.nodes().contains(node.name())) {
                continue;
            }
            if (kind == null) {
                joins = happening.at();
            } else if (happening.gap() == 0) {
                incidents.add(List.of(
                        new RunConditions.Incident(kind, happening.at(), happening.seconds(), happening.factor())));
            } else {
                incidents.add(() -> endless(happening, kind, dice(seed, subject)));
            }
        }
        return new RunConditions.Machine(node, error(dice(seed, "speed " + node.name()), speedError), joins, incidents);
    }

    private static Iterator<RunConditions.Incident> endless(
            Happening how, RunConditions.Incident.Kind kind, SplittableRandom dice) {
        return Stream.iterate(
                        new RunConditions.Incident(kind, how.at(), 0, how.factor()),
                        last -> new RunConditions.Incident(
                                kind,
                                last.at() + last.seconds() + dice.nextExponential() * how.gap(),
                                (dice.nextExponential() + Double.MIN_NORMAL) * how.seconds(),
                                how.factor()))
                .skip(1)
                .iterator();
    }
}
