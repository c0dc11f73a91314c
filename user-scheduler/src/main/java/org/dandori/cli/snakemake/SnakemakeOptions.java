package org.dandori.cli.snakemake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/**
 * Merges Dandori's options for Snakemake with the profile's and the user's. Snakemake lets the last of an option
 * replace the earlier ones whole, and any on its command line replace the profile's.
 */
final class SnakemakeOptions {
    /** A resource that equals Snakemake's guess at a job's memory, by which a hook tells that from a rule's need. */
    static final String GUESSED_MEMORY = "guessed_mem_mb";

    private static final String GUESS = "max(2*input.size_mb, 1000)";
    private static final String MOST_JOBS = "500";

    private final List<String> rest;
    private final JsonNode profile;

    private SnakemakeOptions(List<String> typed, Path folder, Map<String, String> environment) {
        rest = new ArrayList<>(typed);
        String name = typed("--profile", "--prof", false, false).stream()
                .findFirst()
                .orElse(environment.getOrDefault("SNAKEMAKE_PROFILE", ""));
        profile = name.isEmpty() ? MissingNode.getInstance() : profile(name, folder, environment);
    }

    /**
     * All of Snakemake's arguments but those that name the hooks.
     *
     * @param mostCpus of the largest node; 0 if there is none
     */
    static List<String> merged(List<String> typed, Path folder, Map<String, String> environment, int mostCpus) {
        SnakemakeOptions options = new SnakemakeOptions(typed, folder, environment);
        List<String> merged = new ArrayList<>(List.of("--default-resources"));
        options.defaultResources().forEach((name, value) -> merged.add(name + "=" + value));
        // The user's own comes later, and wins.
        merged.addAll(
                List.of("--jobs", options.ofProfile("jobs").stream().findFirst().orElse(MOST_JOBS)));
        options.mostThreads(mostCpus).ifPresent(threads -> merged.addAll(List.of("--max-threads", threads)));
        merged.addAll(options.rest);
        return merged;
    }

    private Map<String, String> defaultResources() {
        Map<String, String> resources = pairs(ofProfile("default-resources"));
        resources.putAll(pairs(typed("--default-resources", "--default-res", true, true)));
        if (resources.containsKey("mem_mb") || resources.containsKey("mem")) {
            resources.put(GUESSED_MEMORY, "0");
        } else {
            // Snakemake cuts a job's resources down to the totals.
            List<String> totals = typed("--resources", "--res", true, false);
            String total =
                    pairs(totals.isEmpty() ? ofProfile("resources") : totals).get("mem_mb");
            resources.put(GUESSED_MEMORY, total == null ? GUESS : "min(" + GUESS + ", " + total + ")");
        }
        return resources;
    }

    private Optional<String> mostThreads(int mostCpus) {
        Optional<String> chosen = Stream.concat(
                        typed("--max-threads", "--max-t", false, true).stream(), ofProfile("max-threads").stream())
                .findFirst();
        boolean tooMany = chosen.map(text -> text.matches("\\d{1,9}") && Integer.parseInt(text) > mostCpus)
                .orElse(true);
        return mostCpus > 0 && tooMany ? Optional.of(Integer.toString(mostCpus)) : chosen;
    }

    /**
     * The values that the user gave an option, the last time that they gave it.
     *
     * @param shortest abbreviation that Snakemake takes for it
     * @param several whether it takes every word up to the next option
     * @param remove whether to take it out of the arguments
     */
    private List<String> typed(String option, String shortest, boolean several, boolean remove) {
        List<String> values = List.of();
        int at = 0;
        while (at < rest.size() && !rest.get(at).equals("--")) {
            String[] parts = rest.get(at).split("=", 2);
            int end = at + 1;
            if (parts[0].startsWith(shortest) && option.startsWith(parts[0])) {
                while (parts.length == 1
                        && end < rest.size()
                        && !rest.get(end).startsWith("-")
                        && (several || end == at + 1)) {
                    end++;
                }
                values = parts.length > 1 ? List.of(parts[1]) : List.copyOf(rest.subList(at + 1, end));
                if (remove) {
                    rest.subList(at, end).clear();
                    end = at;
                }
            }
            at = end;
        }
        return values;
    }

    private List<String> ofProfile(String key) {
        JsonNode value = profile.path(key);
        List<String> values = new ArrayList<>();
        if (value.isObject()) {
            value.properties()
                    .forEach(pair ->
                            values.add(pair.getKey() + "=" + pair.getValue().asText()));
        } else if (value.isArray()) {
            value.forEach(item -> values.add(item.asText()));
        } else if (value.isValueNode() && !value.isNull() && !value.isBoolean()) {
            values.add(value.asText());
        }
        return values;
    }

    private static Map<String, String> pairs(List<String> items) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String item : items) {
            String[] parts = item.split("=", 2);
            if (parts.length < 2) {
                throw new InputException(
                        "the resource " + Printable.quote(item) + " is not NAME=VALUE; put targets before the options");
            }
            pairs.put(parts[0], parts[1]);
        }
        return pairs;
    }

    /** Looked for where Snakemake looks. If there is none, Snakemake says so. */
    private static JsonNode profile(String name, Path folder, Map<String, String> environment) {
        String own = environment.getOrDefault("XDG_CONFIG_HOME", environment.getOrDefault("HOME", "") + "/.config");
        String site = environment.getOrDefault("XDG_CONFIG_DIRS", "/etc/xdg").split(":", -1)[0];
        Optional<Path> file = Stream.of(
                        folder,
                        folder.resolve(own).resolve("snakemake"),
                        folder.resolve(site).resolve("snakemake"))
                .map(place -> place.resolve(name).resolve("config.yaml"))
                .filter(Files::isRegularFile)
                .findFirst();
        try {
            return file.isEmpty()
                    ? MissingNode.getInstance()
                    : new YAMLMapper().readTree(file.get().toFile());
        } catch (IOException e) {
            throw new InputException(
                    "cannot read the profile " + Printable.line(file.orElseThrow() + ": " + e.getMessage()), e);
        }
    }
}
