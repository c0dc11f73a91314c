package benchmarks.planning;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.planning.DescribedDomain;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Snapshot;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** How long {@code auto} takes over a huge job. It runs first and alone, so its first figure is from a cold JVM. */
final class Scale {
    private static final int NODES = 1000;
    private static final int CPUS = 4;
    private static final double LONGEST_CLAIMING = 600;

    private Scale() {}

    static void measure(Bench bench) {
        for (boolean layered : List.of(false, true)) {
            String shape = layered ? "in ten layers" : "independent";
            double[] cold = seconds(100_000, layered);
            bench.bar(
                    cold[0] <= 1,
                    "auto, 100,000 tasks " + shape + " on 1,000 nodes: every CPU claimed in " + Bench.number(cold[0], 2)
                            + " s, every task in calls of " + Bench.number(cold[1], 2) + " s ("
                            + Bench.number(cold[2], 2)
                            + " s of CPU)",
                    "1 s");
            double small = Math.min(seconds(50_000, layered)[2], seconds(50_000, layered)[2]);
            double large = Math.min(seconds(400_000, layered)[2], seconds(400_000, layered)[2]);
            double power = Math.log(large / small) / Math.log(8);
            bench.bar(
                    power <= 1.25,
                    "its CPU time from 50,000 to 400,000 tasks grows with the power " + Bench.number(power, 2),
                    "near 1");
        }
    }

    /** Until there are as many ready claims as CPUs, until every task has one, and the CPU time of the latter. */
    private static double[] seconds(int size, boolean layered) {
        SplittableRandom random = new SplittableRandom(1);
        List<Node> nodes = IntStream.range(0, NODES)
                .mapToObj(node -> Node.idle("n" + node, 0.5 + 3.5 * random.nextDouble(), CPUS))
                .toList();
        int width = layered ? size / 10 : size;
        List<Task> tasks = IntStream.range(0, size)
                .mapToObj(task -> Task.builder("t" + task, Instance.NOTHING)
                        .work(10 * Math.exp(random.nextGaussian()))
                        .after(random.ints(task < width ? 0 : 2, 0, width)
                                .distinct()
                                .mapToObj(other -> "t" + ((task / width - 1) * width + other))
                                .toList())
                        .build())
                .toList();
        Snapshot view = Snapshot.of(
                TaskTable.of("huge", tasks),
                nodes,
                new Snapshot.Settings(DescribedDomain.of(nodes), Budget.slice(0.05), 1, Integer.MAX_VALUE));
        double now = 0;
        Policy auto = Policies.create("auto");
        Set<String> claimed = new HashSet<>();
        int anywhere = 0;
        double filled = Double.POSITIVE_INFINITY;
        double spent = 0;
        long cpu = 0;
        for (JobView job = view; claimed.size() < size; job = view.later(now, List.of(), nodes)) {
            cpu -= ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            long begin = System.nanoTime();
            Decision decision = auto.decide(job);
            spent += (System.nanoTime() - begin) / 1e9;
            cpu += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            now += decision.callAgainIn();
            if (decision.claims().isEmpty() && now > LONGEST_CLAIMING) {
                throw new IllegalStateException("auto left tasks unclaimed");
            }
            Map<Target, Integer> tied = new HashMap<>();
            for (Claim claim : decision.claims()) {
                boolean fresh =
                        claimed.add(claim.task()) && job.task(claim.task()).phase() == TaskView.Phase.READY;
                // Claims on one node fill no more than its CPUs.
                if (fresh
                        && (claim.target() instanceof Target.Any
                                || tied.merge(claim.target(), 1, Integer::sum) <= CPUS)) {
                    anywhere++;
                }
            }
            filled = anywhere >= NODES * CPUS ? Math.min(filled, spent) : filled;
        }
        return new double[] {filled, spent, cpu / 1e9};
    }
}
