package org.dandori.internal.format.dagman;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.format.dagman.CondorLines.Line;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.InputException;

/** The submitter's variables that submit files ask for by name. These pass even where they look like secrets. */
final class SubmitEnvironment {
    private static final Pattern GETENV = Pattern.compile("(?i)getenv\\s*+=(.*)");
    private static final Pattern REFERENCE = Pattern.compile("\\$ENV\\((\\w++)\\)");
    private static final Set<String> NAMES_NOTHING = Set.of("true", "false", "yes", "no", "*", "");

    private SubmitEnvironment() {}

    /** What a {@code getenv} list names: names or patterns in any letter case, less those after a {@code !}. */
    static Map<String, String> named(String list, Map<String, String> environment) {
        List<String> members = Stream.of(list.toLowerCase(Locale.ROOT).split("[\\s,;\"]+"))
                .filter(member -> !NAMES_NOTHING.contains(member))
                .toList();
        Map<String, String> named = new HashMap<>();
        if (!members.isEmpty()) {
            environment.forEach((name, value) -> {
                String lower = name.toLowerCase(Locale.ROOT);
                if (members.stream().anyMatch(member -> Globs.matches(member, lower))
                        && members.stream()
                                .noneMatch(member -> Globs.matches(member, "!" + lower) && member.startsWith("!"))) {
                    named.put(name, value);
                }
            });
        }
        // Every task inherits it, and one with a PATH of its own is not held to the submitter's programs.
        named.remove("PATH");
        named.keySet().removeIf(name -> name.startsWith("DANDORI_"));
        return named;
    }

    /**
     * What a file asks for that a task will read later, with the files that it leads to, as far as they exist now. That
     * task must have these variables to pass them on.
     */
    static Map<String, String> namedUnder(Path folder, String file, Map<String, String> environment) {
        record Place(Path folder, Path file) {}
        Map<String, String> named = new HashMap<>();
        Set<Path> seen = new HashSet<>();
        Deque<Place> open = new ArrayDeque<>(List.of(new Place(folder, folder.resolve(file))));
        while (!open.isEmpty()) {
            Place place = open.remove();
            for (Line line : seen.add(place.file().normalize()) ? linesOf(place.file()) : List.<Line>of()) {
                Matcher getenv = GETENV.matcher(line.text());
                if (getenv.matches()) {
                    named.putAll(named(getenv.group(1), environment));
                }
                REFERENCE
                        .matcher(line.text())
                        .results()
                        .forEach(name -> named.putAll(named(name.group(1), environment)));
                List<String> words = line.words();
                int at = switch (words.get(0).toUpperCase(Locale.ROOT)) {
                    case "INCLUDE" -> 1;
                    case "JOB", "NODE", "FINAL", "SPLICE" -> 2;
                    case "SUBDAG" -> 3;
                    default -> words.size();
                };
                if (at < words.size()) {
                    Path inner = place.folder().resolve(dirOption(words.subList(at, words.size())));
                    open.add(new Place(inner, inner.resolve(words.get(at))));
                }
            }
        }
        return named;
    }

    private static String dirOption(List<String> words) {
        for (int i = 1; i + 1 < words.size(); i++) {
            if (words.get(i).equalsIgnoreCase("DIR")) {
                return words.get(i + 1);
            }
        }
        return "";
    }

    private static List<Line> linesOf(Path file) {
        try {
            return Files.isRegularFile(file) ? CondorLines.read(Source.of(file, file.toString())) : List.of();
        } catch (InputException saidInItsTurn) {
            return List.of();
        }
    }
}
