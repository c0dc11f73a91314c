package benchmarks.planning;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Runs the parts of the planning benchmark, and exits 1 if a bar is missed. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Map<String, Consumer<Bench>> parts = new LinkedHashMap<>();
        parts.put("scale", Scale::measure);
        parts.put("classics", Plans::classics);
        parts.put("graphs", Plans::graphs);
        parts.put("workflows", Plans::workflows);
        parts.put("independent", Plans::independent);
        parts.put("genetic", Plans::genetic);
        parts.put("studies", Studies::measure);

        Map<String, String> options = new HashMap<>(Map.of(
                "--only",
                String.join(",", parts.keySet()),
                "--match",
                "",
                "--threads",
                Integer.toString(Runtime.getRuntime().availableProcessors()),
                "--steps",
                "0",
                "--time",
                "1"));
        for (int i = 1; i < arguments.length; i += 2) {
            if (i + 1 == arguments.length || options.replace(arguments[i], arguments[i + 1]) == null) {
                refuse("the options are " + new TreeSet<>(options.keySet()) + ", each with a value");
            }
        }
        if (arguments.length == 0 || !Files.isDirectory(Path.of(arguments[0], "wfformat"))) {
            refuse("name the data folder, which holds etc, stg and wfformat");
        }
        List<String> only = List.of(options.getOrDefault("--only", "").split(",", -1));
        if (!parts.keySet().containsAll(only)) {
            refuse("the parts are " + parts.keySet());
        }
        Bench bench = new Bench(
                new DataSets(Path.of(arguments[0])),
                Integer.parseInt(options.getOrDefault("--threads", "")),
                options.getOrDefault("--match", ""),
                Double.parseDouble(options.getOrDefault("--time", "")),
                Long.parseLong(options.getOrDefault("--steps", "")));
        parts.forEach((name, part) -> {
            if (only.contains(name)) {
                System.out.println(name);
                part.accept(bench);
            }
        });
        System.exit(bench.report() ? 0 : 1);
    }

    private static void refuse(String message) {
        System.err.println(message);
        System.exit(2);
    }
}
