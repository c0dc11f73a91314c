package benchmarks.planning;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.dandori.internal.text.Numbers;
import org.dandori.policy.Budget;

/** What the parts of the benchmark share: the data, the threads, the budgets and the report. */
final class Bench {
    final DataSets data;

    private final ForkJoinPool threads;
    private final String match;
    private final double time;
    private final long steps;
    private final List<String> bars = new ArrayList<>();
    private boolean missed;

    Bench(DataSets data, int threads, String match, double time, long steps) {
        this.steps = steps;
        this.data = data;
        this.threads = new ForkJoinPool(threads);
        this.match = match;
        this.time = time;
    }

    Budget seconds(double seconds) {
        return steps > 0 ? Budget.steps(steps) : Budget.seconds(seconds * time);
    }

    /** How the report names a search whose bar allows so many seconds. */
    String named(String policy, double seconds) {
        return policy + " " + (steps > 0 ? steps + " steps" : Numbers.format(seconds * time) + "s");
    }

    boolean wants(String instance) {
        return instance.matches(".*(" + match + ").*");
    }

    /** Each search has one thread; several instances run side by side. */
    <T, R> List<R> each(List<T> items, Function<T, R> work) {
        return items.stream().map(item -> threads.submit(() -> work.apply(item))).toList().stream()
                .map(task -> task.join())
                .toList();
    }

    static String number(double value, int decimals) {
        return String.format(Locale.ROOT, "%." + decimals + "f", value);
    }

    /** How far above 1 the ratio is, with its sign. */
    static String percent(double ratio) {
        return String.format(Locale.ROOT, "%+.3f%%", 100 * (ratio - 1));
    }

    static double geometricMean(DoubleStream values) {
        return Math.exp(values.map(Math::log).average().orElse(Double.NaN));
    }

    void detail(String instance, String text) {
        System.out.printf("  %-48s %s%n", instance, text);
    }

    void bar(boolean met, String figure, String bar) {
        missed |= !met;
        bars.add((met ? "met     " : "MISSED  ") + figure + "  (bar: " + bar + ")");
    }

    void note(String figure) {
        bars.add("        " + figure);
    }

    /** Prints the bars, and tells whether all were met. */
    boolean report() {
        System.out.println();
        bars.forEach(System.out::println);
        return !missed;
    }
}
