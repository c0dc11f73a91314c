package benchmarks.planning;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.dandori.planning.DescribedDomain;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Scenario;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Trial;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Simulated workloads of the kinds in the published studies, and those for second copies and for data. */
final class Studies {
    private static final int SEEDS = 5;
    private static final double MBIT = 1e6 / 8;

    private Studies() {}

    static void measure(Bench bench) {
        grads(bench);
        sharedNodes(bench);
        straggler(bench);
        wordCount(bench);
    }

    /** Mandal et al.: a workflow with wide stages on clusters that suit its programs unequally. */
    private static void grads(Bench bench) {
        double full = mean(bench, seed -> run(clusters(seed, true), "auto", seed));
        bench.note("GrADS-like, against auto with full estimates: best-of-three "
                + Bench.number(mean(bench, seed -> run(clusters(seed, true), "best-of-three", seed)) / full, 2)
                + ", clock speed only "
                + Bench.number(mean(bench, seed -> run(clusters(seed, false), "auto", seed)) / full, 2)
                + ", ignoring transfers "
                + Bench.number(mean(bench, seed -> run(clusters(seed, true), "auto:data=false", seed)) / full, 2)
                + ", random " + Bench.number(mean(bench, seed -> run(clusters(seed, true), "random", seed)) / full, 2));
    }

    /** 271 CPUs in four clusters; 200 pipelines of two steps between a split and a join. */
    private static RunConditions clusters(long seed, boolean told) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Node> nodes = new ArrayList<>();
        for (int cpus : new int[] {110, 80, 51, 30}) {
            nodes.add(Node.idle("c" + nodes.size(), random.nextDouble(0.7, 2), cpus));
        }
        DescribedDomain domain = new DescribedDomain(
                nodes, nodes.stream().collect(Collectors.toMap(Node::name, node -> 100 * MBIT)), List.of(), false);
        Map<String, Double> suits = new HashMap<>();
        Function<Task, Task> timed = task -> task.toBuilder()
                .secondsOn(nodes.stream()
                        .collect(Collectors.toMap(
                                Node::name,
                                node -> task.work()
                                        / node.speed()
                                        * suits.computeIfAbsent(
                                                task.kind() + node.name(),
                                                key -> Math.pow(2, random.nextDouble(-1, 1))))))
                .build();
        List<Task> tasks = new ArrayList<>(List.of(step("split", "split", 300, List.of())));
        List<String> ends = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            tasks.add(step("classify" + i, "classify", random.nextDouble(1500, 4500), List.of("split")));
            tasks.add(step("align" + i, "align", random.nextDouble(500, 1500), List.of("classify" + i)));
            ends.add("align" + i);
        }
        tasks.add(step("join", "join", 300, ends));
        Map<String, DataFile> files = tasks.stream()
                .collect(Collectors.toMap(
                        Task::id,
                        task -> new DataFile(task.kind().equals("classify") ? 8L << 30 : 10L << 20, List.of(), false)));
        Map<String, Task> truth = tasks.stream().map(timed).collect(Collectors.toMap(Task::id, task -> task));
        TaskTable table =
                new TaskTable("grads", null, told ? tasks.stream().map(timed).toList() : tasks, files);
        RunConditions quiet = RunConditions.quiet(table, nodes, domain, 0);
        RunConditions.Job job = new RunConditions.Job(
                table,
                "me",
                0,
                "",
                0,
                (task, node) -> domain.seconds(truth.getOrDefault(task.id(), task), node),
                false);
        return new RunConditions(quiet.machines(), domain, quiet.users(), List.of(job), quiet.rules(), quiet.lease());
    }

    private static Task step(String id, String kind, double work, List<String> after) {
        return Task.builder(id, Instance.NOTHING)
                .kind(kind)
                .work(work)
                .after(after)
                .inputs(after)
                .outputs(List.of(id))
                .build();
    }

    /** Huadong et al.: 6.7 GB in 400 pieces on 80 nodes whose speeds are unknown and which others slow down. */
    private static void sharedNodes(Bench bench) {
        List<Node> nodes = Instance.equalNodes(80);
        DescribedDomain domain = new DescribedDomain(
                nodes, nodes.stream().collect(Collectors.toMap(Node::name, node -> 100 * MBIT)), List.of(), false);
        TaskTable table = pieces(400, 6_700_000_000L, 60, piece -> List.of());
        Scenario calm = Scenario.of(domain, Scenario.Workload.once(table, 0, 1));
        Scenario.Happening busy =
                new Scenario.Happening(domain.bandwidths().keySet(), RunConditions.Incident.Kind.SLOW, 0, 1200, 300, 3);
        Scenario shared = new Scenario(
                domain, List.of(), calm.workloads(), List.of(busy), 2, calm.rules(), calm.lease(), List.of());
        double fifo = mean(bench, seed -> run(shared.world(seed), "fifo", seed));
        bench.note("80 shared nodes, against fifo: auto "
                + Bench.percent(mean(bench, seed -> run(shared.world(seed), "auto", seed)) / fifo)
                + ", without second copies "
                + Bench.percent(mean(bench, seed -> run(shared.world(seed), "auto:copies=false", seed)) / fifo));
    }

    private static void straggler(Bench bench) {
        DescribedDomain domain = DescribedDomain.of(Instance.equalNodes(4));
        Scenario calm = Scenario.of(domain, Scenario.Workload.once(pieces(12, 0, 10, piece -> List.of()), 0, 1));
        Scenario.Happening slow = new Scenario.Happening(
                Set.of("n0"), RunConditions.Incident.Kind.SLOW, 10, 0, Double.POSITIVE_INFINITY, 10);
        RunConditions world = new Scenario(
                        domain, List.of(), calm.workloads(), List.of(slow), 1, calm.rules(), calm.lease(), List.of())
                .world(1);
        double ratio = run(world, "auto", 1) / run(world, "auto:copies=false", 1);
        bench.bar(
                ratio <= 0.8,
                "simulated, 12 tasks on 4 nodes, one slowed tenfold: " + Bench.percent(ratio) + " with second copies",
                "-20% or less");
    }

    /** 1 GB in 32 pieces, half in each of two groups that 100 Mbit/s joins, counted at 32 MB a second. */
    private static void wordCount(Bench bench) {
        Resources one = new Resources(1, Long.MAX_VALUE, 0);
        List<Node> nodes = IntStream.range(0, 4)
                .mapToObj(node -> new Node("n" + node, 1, one, one, 0, true, "g" + node / 2, "", "", List.of()))
                .toList();
        DescribedDomain domain =
                new DescribedDomain(nodes, Map.of(), List.of(new DescribedDomain.Link("g0", "g1", 100 * MBIT)), false);
        RunConditions world = RunConditions.quiet(
                pieces(32, 1L << 30, 1, piece -> List.of(piece < 16 ? "n0" : "n2")), nodes, domain, 0);
        double ratio = run(world, "auto:data=false", 1) / run(world, "auto", 1);
        bench.bar(
                ratio >= 1.5,
                "simulated word count on two groups: blind to data takes " + Bench.number(ratio, 2) + " times as long",
                "1.5");
    }

    private static TaskTable pieces(int count, long bytes, double work, IntFunction<List<String>> holders) {
        Map<String, DataFile> files = new HashMap<>();
        List<Task> tasks = new ArrayList<>();
        for (int piece = 0; piece < count; piece++) {
            files.put("f" + piece, new DataFile(bytes / count, holders.apply(piece), false));
            tasks.add(Task.builder("t" + piece, Instance.NOTHING)
                    .kind("piece")
                    .work(work)
                    .repeatable(true)
                    .inputs(List.of("f" + piece))
                    .build());
        }
        return new TaskTable("pieces", null, tasks, files);
    }

    private static double mean(Bench bench, LongToDoubleFunction makespan) {
        List<Double> all = bench.each(LongStream.rangeClosed(1, SEEDS).boxed().toList(), makespan::applyAsDouble);
        return Bench.geometricMean(all.stream().mapToDouble(each -> each));
    }

    private static double run(RunConditions world, String policy, long seed) {
        return Simulator.run(world, new Trial(policy, Policies::create, () -> Budget.steps(200), seed))
                .makespan();
    }
}
