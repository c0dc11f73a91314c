package benchmarks.planning;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.dandori.internal.text.Numbers;

/** The bars on plans, against the published schedules and bounds. */
final class Plans {
    private Plans() {}

    static void classics(Bench bench) {
        Map<String, String> columns =
                new TreeMap<>(Map.of("min-min", "minmin", "max-min", "maxmin", "sufferage", "sufferage"));
        List<Long> equal = bench.each(matrices(bench, ""), row -> {
            Instance matrix = bench.data.matrix(DataSets.text(row, "instance"));
            return columns.entrySet().stream()
                    .filter(column -> {
                        double length = matrix.plan(column.getKey());
                        boolean same = Math.abs(length - DataSets.number(row, column.getValue())) < 0.001;
                        if (!same) {
                            bench.detail(matrix.name(), column.getKey() + " gives " + Bench.number(length, 3));
                        }
                        return same;
                    })
                    .count();
        });
        long count = equal.stream().mapToLong(each -> each).sum();
        bench.bar(
                count == 3L * equal.size(),
                "min-min, max-min, sufferage: " + count + " of " + 3 * equal.size() + " equal the reference",
                "all");
        List<String> lengths = Stream.of(
                        bench.data.paper("heft").plan("heft"),
                        bench.data.paper("peft").plan("heft"),
                        bench.data.paper("peft").plan("peft"))
                .map(Numbers::format)
                .toList();
        bench.bar(
                lengths.equals(List.of("80", "133", "122")),
                "the papers' examples, heft, heft, peft: " + lengths,
                "80, 133, 122");
    }

    static void independent(Bench bench) {
        for (String size : List.of("512", "1024")) {
            List<double[]> ratios = bench.each(matrices(bench, size), row -> {
                Instance matrix = bench.data.matrix(DataSets.text(row, "instance"));
                double length = matrix.plan("auto", bench.seconds(10));
                double published = length / DataSets.number(row, "published_best");
                double bound = DataSets.number(row, "lp_bound");
                bench.detail(
                        matrix.name(),
                        Bench.percent(published) + " to the best published, " + Bench.percent(length / bound)
                                + " to the LP bound; our bound " + Bench.percent(matrix.lowerBound() / bound));
                return new double[] {published, DataSets.number(row, "minmin") / length};
            });
            if (ratios.isEmpty()) {
                continue;
            }
            double mean = ratios.stream().mapToDouble(each -> each[0]).average().orElseThrow();
            boolean small = size.equals("512");
            bench.bar(
                    small ? mean <= 1.0025 : mean < 1,
                    bench.named("auto", 10) + ", " + (small ? "512x16: " : "1024x32: ") + Bench.percent(mean)
                            + " to the best published, shorter on "
                            + ratios.stream().filter(each -> each[0] < 1).count() + " of " + ratios.size(),
                    small ? "+0.25% at most" : "below 0");
            bench.note("min-min there: "
                    + Bench.percent(Bench.geometricMean(ratios.stream().mapToDouble(each -> each[1]))) + " to auto");
        }
    }

    /** Braun et al. compare min-min with a genetic search on these matrices. */
    static void genetic(Bench bench) {
        List<Double> ratios = bench.each(
                matrices(bench, "512"),
                row -> DataSets.number(row, "minmin")
                        / bench.data.matrix(DataSets.text(row, "instance")).plan("genetic", bench.seconds(2)));
        bench.note("min-min at 512x16: "
                + Bench.percent(Bench.geometricMean(ratios.stream().mapToDouble(each -> each))) + " to "
                + bench.named("genetic", 2));
    }

    static void graphs(Bench bench) {
        List<Map<String, String>> rows = bench.data.reference("stg").stream()
                .filter(row -> !DataSets.text(row, "published_optimum").equals("NA")
                        && bench.wants(DataSets.text(row, "graph")))
                .toList();
        long reached = bench
                .each(rows, row -> {
                    Instance graph =
                            bench.data.graph(DataSets.text(row, "graph"), (int) DataSets.number(row, "processors"));
                    double optimum = DataSets.number(row, "published_optimum");
                    double length = graph.plan("auto", bench.seconds(1));
                    if (graph.lowerBound() > optimum + 1e-6) {
                        throw new IllegalStateException("the lower bound of " + graph.name() + " is above its optimum");
                    }
                    if (Math.abs(length - optimum) > 1e-6) {
                        bench.detail(graph.name(), Bench.number(length, 0) + ", published " + Bench.number(optimum, 0));
                    }
                    return length <= optimum + 1e-6;
                })
                .stream()
                .filter(each -> each)
                .count();
        bench.bar(
                reached >= 0.99 * rows.size(),
                bench.named("auto", 1) + ", task graphs: " + reached + " of " + rows.size() + " published optima",
                "99%");
    }

    static void workflows(Bench bench) {
        List<double[]> ratios =
                bench.each(bench.data.workflows().stream().filter(bench::wants).toList(), name -> {
                    Instance workflow = bench.data.workflow(name);
                    double length = workflow.plan("auto", bench.seconds(2));
                    double[] to = {length / workflow.plan("heft"), length / workflow.lowerBound()};
                    bench.detail(name, Bench.percent(to[0]) + " to heft, " + Bench.percent(to[1]) + " to the bound");
                    return to;
                });
        double heft = Bench.geometricMean(ratios.stream().mapToDouble(each -> each[0]));
        double bound = Bench.geometricMean(ratios.stream().mapToDouble(each -> each[1]));
        bench.bar(
                heft <= 0.975,
                bench.named("auto", 2) + ", workflows: " + Bench.percent(heft) + " to heft",
                "-2.5% or less");
        bench.bar(
                bound <= 1.01,
                bench.named("auto", 2) + ", workflows: " + Bench.percent(bound) + " to its lower bound",
                "+1% at most");
    }

    private static List<Map<String, String>> matrices(Bench bench, String tasks) {
        return bench.data.reference("etc").stream()
                .filter(row -> tasks.isEmpty() || DataSets.text(row, "tasks").equals(tasks))
                .filter(row -> bench.wants(DataSets.text(row, "instance")))
                .toList();
    }
}
