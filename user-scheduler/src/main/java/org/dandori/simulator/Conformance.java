package org.dandori.simulator;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.dandori.engine.PolicyFailure;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.planning.DescribedDomain;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Resources;
import org.dandori.table.Command;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;
import org.jspecify.annotations.Nullable;

/** Small situations that every policy must get a job through, for a policy's author to try theirs on. */
public final class Conformance {
    private static final long GIB = 1L << 30;
    private static final long STEPS = 20;

    private Conformance() {}

    /** @param problem empty if it passed */
    public record Verdict(String check, String problem, double makespan, double fifoMakespan) {
        public boolean passed() {
            return problem.isEmpty();
        }
    }

    /** Tells each verdict as soon as it is known. */
    public static void check(String policy, Function<String, Policy> loader, Consumer<Verdict> listener) {
        Trial trial = new Trial(policy, loader, () -> Budget.steps(STEPS), 1);
        Trial baseline = new Trial(Policies.FALLBACK, Policies::create, trial.budget(), 1);
        boolean first = true;
        for (Map.Entry<String, Scenario> situation : situations().entrySet()) {
            RunConditions world = situation.getValue().world(1);
            double fifo = Simulator.run(world, baseline).makespan();
            try {
                Result result = Simulator.run(world, trial);
                listener.accept(new Verdict(situation.getKey(), "", result.makespan(), fifo));
                if (first) {
                    boolean same = Simulator.run(world, trial).spans().equals(result.spans());
                    String problem = same ? "" : "two runs differed; draw random numbers from the job's seed only";
                    listener.accept(new Verdict("the same seed again", problem, result.makespan(), fifo));
                }
            } catch (PolicyFailure e) {
                listener.accept(new Verdict(situation.getKey(), String.valueOf(e.getMessage()), 0, fifo));
                if (first) {
                    return; // What fails here fails everywhere.
                }
            }
            first = false;
        }
    }

    private static Map<String, Scenario> situations() {
        List<Task> plain = tasks((task, i) -> task);
        Map<String, Scenario> all = new LinkedHashMap<>();
        all.put("independent tasks", quiet(plain, 0, 1));
        all.put(
                "dependencies, against table order",
                quiet(
                        tasks((task, i) ->
                                task.after(i < 11 ? List.of("t" + (2 * i + 1), "t" + (2 * i + 2)) : List.of())),
                        0,
                        1));
        all.put(
                "CPUs, memory, GPUs and exclusive tasks",
                quiet(
                        tasks((task, i) -> task.cpus(1 + i % 4)
                                .memory(i % 5 == 0 ? 12 * GIB : GIB)
                                .gpus(i % 7 == 0 ? 1 : 0)
                                .exclusive(i % 11 == 3)),
                        0,
                        1));
        Requirements annex = new Requirements(List.of(), List.of(), List.of("annex"), List.of(), List.of(), List.of());
        all.put("requirements", quiet(tasks((task, i) -> i % 3 == 0 ? task.requires(annex) : task), 0, 1));
        all.put("tasks of several ranks", quiet(tasks((task, i) -> task.ranks(i % 6 == 0 ? 5 : 1)), 0, 1));
        all.put(
                "tasks without work, and odd ids",
                quiet(tasks((task, i) -> task.id("é \"" + i + "\"").work(i % 2)), 0, 1));
        all.put("a limit on running tasks", quiet(plain, 2, 1));
        all.put("wrong estimates", quiet(plain, 0, 4));
        all.put(
                "a task that fails and is retried",
                quiet(tasks((task, i) -> i == 5 ? task.timeout(0.1).retries(2) : task), 0, 1));
        all.put("a node that joins late", disturbed(plain, Set.of("fast"), null, 15, 0));
        all.put("no node at first", disturbed(plain, Set.of("fast", "large", "slow"), null, 15, 0));
        double ever = Double.POSITIVE_INFINITY;
        all.put("a node that dies", disturbed(plain, Set.of("fast"), RunConditions.Incident.Kind.FAIL, 7, ever));
        all.put("a node that restarts", disturbed(plain, Set.of("large"), RunConditions.Incident.Kind.FAIL, 7, 5));
        all.put(
                "a node that is drained",
                disturbed(plain, Set.of("large"), RunConditions.Incident.Kind.DRAIN, 7, ever));
        all.put(
                "an owner who comes back",
                disturbed(plain, Set.of("fast"), RunConditions.Incident.Kind.OWNER, 7, ever));
        TaskTable table = TaskTable.of("check", plain);
        all.put(
                "a user of higher priority",
                new Scenario(
                        domain(),
                        List.of(new UserProfile("other", "other", false, 1, null, null, null)),
                        List.of(
                                Scenario.Workload.once(table, 0, 1),
                                new Scenario.Workload(
                                        table, "other", 7, 1, 0, Policies.FALLBACK, 0, 1, false, 0, false)),
                        List.of(),
                        1,
                        OwnerRules.DEFAULTS,
                        RunConditions.USUAL_LEASE,
                        List.of()));
        return all;
    }

    private static List<Task> tasks(BiFunction<Task.Builder, Integer, Task.Builder> variation) {
        return IntStream.range(0, 24)
                .mapToObj(i -> variation
                        .apply(
                                Task.builder("t" + i, new Command.Shell("true"))
                                        .kind("step")
                                        .work(10 + i * 37 % 90),
                                i)
                        .build())
                .toList();
    }

    private static DescribedDomain domain() {
        return DescribedDomain.of(List.of(
                node("fast", 4, new Resources(2, 8 * GIB, 0), "lab"),
                node("large", 2, new Resources(4, 32 * GIB, 1), "lab"),
                node("slow", 1, new Resources(1, 4 * GIB, 0), "annex")));
    }

    private static Node node(String name, double speed, Resources all, String group) {
        return new Node(name, speed, all, all, 0, true, group, "x86_64", "linux", List.of());
    }

    private static Scenario quiet(List<Task> tasks, int maxRunning, double workError) {
        return Scenario.of(domain(), Scenario.Workload.once(TaskTable.of("check", tasks), maxRunning, workError));
    }

    private static Scenario disturbed(
            List<Task> tasks,
            Set<String> nodes,
            RunConditions.Incident.@Nullable Kind kind,
            double at,
            double seconds) {
        return new Scenario(
                domain(),
                List.of(),
                quiet(tasks, 0, 1).workloads(),
                List.of(new Scenario.Happening(nodes, kind, at, 0, seconds, 1)),
                1,
                OwnerRules.DEFAULTS,
                RunConditions.USUAL_LEASE,
                List.of());
    }
}
