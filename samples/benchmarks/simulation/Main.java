package benchmarks.simulation;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Simulator;
import org.dandori.simulator.Trial;

/** Runs the parts of the benchmark, and exits 1 if a bar is missed. Seeds and steps fix every figure. */
public final class Main {
    private boolean missed;

    private Main() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments.length == 0 ? "" : arguments[0], "wfformat");
        Map<String, Consumer<Main>> parts = new LinkedHashMap<>();
        parts.put("reproduction", report -> new Workflows(folder).reproduction(report));
        parts.put("wrong-work", report -> new Workflows(folder).wrongWork(report));
        parts.put("second-time", report -> new Workflows(folder).secondTime(report));
        parts.put("day", report -> new Workflows(folder).day(report));
        parts.put("replicas", Replicas::measure);
        parts.put("iterations", Iterations::measure);
        boolean chosen = arguments.length == 3 && arguments[1].equals("--only");
        List<String> only = chosen ? List.of(arguments[2].split(",", -1)) : List.copyOf(parts.keySet());
        if ((!chosen && arguments.length != 1)
                || !Files.isDirectory(folder)
                || !parts.keySet().containsAll(only)) {
            System.err.println(
                    "usage: run [FOLDER THAT HOLDS wfformat] [--only " + String.join(",", parts.keySet()) + "]");
            System.exit(2);
        }
        Main report = new Main();
        for (String name : only) {
            System.out.println(name);
            requireNonNull(parts.get(name)).accept(report);
        }
        System.exit(report.missed ? 1 : 0);
    }

    static Result run(RunConditions world, String policy, long steps, long seed) {
        return Simulator.run(world, new Trial(policy, Policies::create, () -> Budget.steps(steps), seed));
    }

    static double geometricMean(DoubleStream values) {
        return Math.exp(values.map(Math::log).average().orElse(Double.NaN));
    }

    static String number(double value) {
        return String.format(Locale.ROOT, "%.3f", value);
    }

    void detail(String subject, String text) {
        System.out.printf("  %-48s %s%n", subject, text);
    }

    void bar(boolean met, String figure, String bar) {
        missed |= !met;
        System.out.println((met ? "met     " : "MISSED  ") + figure + "  (bar: " + bar + ")");
    }
}
