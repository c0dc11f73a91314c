package org.dandori.cli.snakemake;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The source of a workflow, read as text, for what a job's script does not say of its rule. */
final class WorkflowText {
    private static final Pattern RULE = Pattern.compile("(\\s*+)(?:rule|checkpoint)\\s++(\\w++)\\s*+:.*");
    private static final Pattern SECTION = Pattern.compile("\\s++(input|output|params|threads|resources|log|benchmark"
            + "|message|conda|container|priority|group|retries|shell|run|script|notebook|wrapper)\\s*+:.*");
    private static final Set<String> ACTIONS = Set.of("shell", "run", "script", "notebook", "wrapper");
    private static final Pattern QUOTED = Pattern.compile("[\"']([\\w./ +-]{1,300}+)[\"']");
    private static final Pattern WORKFLOW_FILE = Pattern.compile(".*(\\.smk|\\.snake\\w*|\\.rules?|[Ss]nakefile)");
    private static final Pattern SCRIPT_FILE = Pattern.compile(".*\\.(py|R|r|Rmd|jl|rs|sh|ipynb)");
    private static final Pattern COMPUTED_INCLUDE =
            Pattern.compile("(?m)^\\s*+include\\s*+:(?!\\s*+[\"'][^\"'{]*+[\"']\\s*+$)");
    private static final Pattern MEMORY = Pattern.compile("\\bmem(_mb)?+\\s*+=");
    private static final Pattern WORD = Pattern.compile("\\w++");
    private static final long LARGEST_FILE_BYTES = 4 << 20;
    private static final int DEEPEST_SEARCH = 3;

    private final Set<Path> seen = new HashSet<>();

    /** Every job evaluates the whole workflow again, all but the other rules' actions. */
    private final StringBuilder common = new StringBuilder();

    private final Map<String, StringBuilder> actions = new HashMap<>();
    private final Map<String, StringBuilder> resources = new HashMap<>();

    private WorkflowText() {}

    static WorkflowText of(Path snakefile) throws IOException {
        WorkflowText workflow = new WorkflowText();
        workflow.read(snakefile);
        return workflow;
    }

    /**
     * The words that a job of the rule may take for names of variables.
     *
     * @param rule one that is not found, such as a group or a module's renamed rule, may be any
     */
    Set<String> wordsOf(String rule) {
        Stream<StringBuilder> own =
                actions.containsKey(rule) ? Stream.of(actions.get(rule)) : actions.values().stream();
        return Stream.concat(Stream.of(common), own)
                .flatMap(WorkflowText::words)
                .collect(Collectors.toSet());
    }

    static Stream<String> words(CharSequence text) {
        return WORD.matcher(text).results().map(MatchResult::group);
    }

    boolean statesMemory(String rule) {
        return MEMORY.matcher(resources.getOrDefault(rule, new StringBuilder())).find();
    }

    private void read(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !seen.add(file.toRealPath())) {
            return;
        }
        String text = textOf(file);
        Path folder = file.resolveSibling("");
        List<Path> included = new ArrayList<>();
        String rule = "";
        String section = "";
        int ruleIndent = 0;
        boolean inLongString = false;
        for (String line : text.lines().toList()) {
            if (!inLongString && (line.isBlank() || line.strip().startsWith("#"))) {
                continue;
            }
            Matcher header = RULE.matcher(line);
            Matcher start = SECTION.matcher(line);
            if (!inLongString && header.matches()) {
                rule = header.group(2);
                ruleIndent = header.group(1).length();
                section = "";
            } else if (!inLongString && line.length() - line.stripLeading().length() <= ruleIndent) {
                rule = "";
            } else if (!inLongString && start.matches()) {
                section = start.group(1);
            }
            inLongString ^= line.split("\"\"\"|'''", -1).length % 2 == 0;
            take(line, rule, section, folder, included);
        }
        if (COMPUTED_INCLUDE.matcher(text).find()) {
            included.addAll(workflowFilesUnder(folder, DEEPEST_SEARCH));
        }
        for (Path other : included) {
            read(other);
        }
    }

    private void take(String line, String rule, String section, Path folder, List<Path> included) throws IOException {
        StringBuilder into = common;
        if (!rule.isEmpty()) {
            StringBuilder action = actions.computeIfAbsent(rule, unused -> new StringBuilder());
            into = ACTIONS.contains(section) ? action : common;
            if (section.equals("resources")) {
                resources
                        .computeIfAbsent(rule, unused -> new StringBuilder())
                        .append(line)
                        .append('\n');
            }
        }
        into.append(line).append('\n');
        for (String name :
                QUOTED.matcher(line).results().map(quoted -> quoted.group(1)).toList()) {
            if (rule.isEmpty() && (WORKFLOW_FILE.matcher(name).matches() || name.endsWith(".py"))) {
                included.add(folder.resolve(name));
            } else if (SCRIPT_FILE.matcher(name).matches() && Files.isRegularFile(folder.resolve(name))) {
                into.append(textOf(folder.resolve(name))).append('\n');
            }
        }
    }

    private static List<Path> workflowFilesUnder(Path folder, int depth) {
        List<Path> found = new ArrayList<>();
        String[] names = folder.toFile().list();
        for (String name : names == null ? new String[0] : names) {
            if (WORKFLOW_FILE.matcher(name).matches() && !name.startsWith(".")) {
                found.add(folder.resolve(name));
            } else if (depth > 1 && !name.startsWith(".") && Files.isDirectory(folder.resolve(name))) {
                found.addAll(workflowFilesUnder(folder.resolve(name), depth - 1));
            }
        }
        return found;
    }

    private static String textOf(Path file) throws IOException {
        return !Files.isReadable(file) || Files.size(file) > LARGEST_FILE_BYTES
                ? ""
                : new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }
}
