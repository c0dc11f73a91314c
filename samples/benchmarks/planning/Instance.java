package benchmarks.planning;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.LowerBound;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Decision;
import org.dandori.policy.Estimates;
import org.dandori.policy.Forecast;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Snapshot;
import org.dandori.policy.plan.Problem;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** A table on a domain. */
record Instance(String name, TaskTable table, DescribedDomain domain) {
    static final Command NOTHING = new Command.Shell("true");

    private static final double[] LAB = {4, 4, 2, 2, 2, 1, 1, 1, 1, 0.5, 0.5, 0.5};

    /** Twelve one-CPU nodes of speeds from 4 down to 0.5. */
    static DescribedDomain lab() {
        return DescribedDomain.of(IntStream.range(0, LAB.length)
                .mapToObj(node -> Node.idle("n" + node, LAB[node], 1))
                .toList());
    }

    static List<Node> equalNodes(int count) {
        return IntStream.range(0, count)
                .mapToObj(node -> Node.idle("n" + node, 1, 1))
                .toList();
    }

    JobView view(Budget budget, long seed) {
        return Snapshot.of(table, domain.nodes(), new Snapshot.Settings(domain, budget, seed, Integer.MAX_VALUE));
    }

    /** The length of the policy's plan, once it is known to be one that could be carried out. */
    double plan(String policy, Budget budget) {
        return checked(Policies.create(policy).decide(view(budget, 1)));
    }

    double plan(String policy) {
        return plan(policy, Budget.steps(0));
    }

    double lowerBound() {
        return LowerBound.of(Problem.of(view(Budget.steps(0), 1)));
    }

    /** Checks run times, dependencies and that no one-CPU node does two things at once, without the planner's help. */
    private double checked(Decision decision) {
        Map<String, Forecast.Entry> entries = new HashMap<>();
        Objects.requireNonNull(decision.forecast()).tasks().forEach(entry -> entries.put(entry.task(), entry));
        Map<String, Node> nodes = domain.nodes().stream().collect(Collectors.toMap(Node::name, node -> node));
        for (Task task : table.tasks()) {
            Forecast.Entry entry = Objects.requireNonNull(entries.get(task.id()), task.id());
            double seconds = Estimates.stated(
                    task, Objects.requireNonNull(nodes.get(entry.nodes().get(0))));
            require(entry.start() >= 0 && entry.finish() - entry.start() >= seconds - 1e-6, task.id());
            for (String id : task.after()) {
                require(Objects.requireNonNull(entries.get(id)).finish() <= entry.start(), task.id());
            }
        }
        Map<String, Double> free = new HashMap<>();
        for (Forecast.Entry entry : entries.values().stream()
                .sorted(Comparator.comparingDouble(Forecast.Entry::start).thenComparingDouble(Forecast.Entry::finish))
                .toList()) {
            require(entry.start() >= free.getOrDefault(entry.nodes().get(0), 0.0), entry.task());
            free.put(entry.nodes().get(0), entry.finish());
        }
        return free.values().stream().mapToDouble(time -> time).max().orElse(0);
    }

    private void require(boolean holds, String task) {
        if (!holds) {
            throw new IllegalStateException("the plan for " + name + " is not valid at task " + task);
        }
    }
}
