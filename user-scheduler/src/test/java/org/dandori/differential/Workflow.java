package org.dandori.differential;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.differential.Step.Kind;
import org.dandori.differential.Step.Read;
import org.dandori.differential.Step.Trait;

/**
 * All that the user has written.
 *
 * @param steps in an order that they can run in
 * @param sources inputs and scripts, by path
 * @param variable the value of {@link Commands#VARIABLE} in the user's environment
 */
record Workflow(Commands commands, List<Step> steps, Map<String, String> sources, String variable) {
    static final String TABLE = "table.json";
    static final String FIRST_PART = "first.json";
    static final String SECOND_PART = "second.json";

    /** The sources and the tables. */
    Map<String, String> files() {
        Map<String, String> files = new TreeMap<>(sources);
        files.put(TABLE, table(steps));
        int cut = cut();
        if (cut > 0) {
            files.put(FIRST_PART, table(steps.subList(0, cut)));
            files.put(SECOND_PART, table(steps.subList(cut, steps.size())));
        }
        return files;
    }

    /** Where the table can be cut into two jobs, with no {@code after} or temporary between them; 0 if nowhere. */
    int cut() {
        return IntStream.range(1, steps.size())
                .filter(cut -> steps.subList(0, cut).stream()
                        .noneMatch(early -> steps.subList(cut, steps.size()).stream()
                                .anyMatch(late -> late.after().contains(early.id())
                                        || (early.has(Trait.TEMPORARY) && reads(late, early)))))
                .boxed()
                .min(Comparator.comparing(cut -> Math.abs(steps.size() - 2 * cut)))
                .orElse(0);
    }

    private static boolean reads(Step reader, Step writer) {
        return reader.reads().stream().anyMatch(read -> read.writer().equals(writer.id()));
    }

    private String table(List<Step> rows) {
        ObjectNode table = JsonNodeFactory.instance.objectNode();
        ObjectNode files = table.putObject("files");
        ArrayNode tasks = table.putArray("tasks");
        for (Step step : rows) {
            describe(step, tasks.addObject());
            if (step.has(Trait.TEMPORARY)) {
                files.putObject(step.output()).put("temporary", true);
            }
        }
        return table.toPrettyString() + "\n";
    }

    private void describe(Step step, ObjectNode task) {
        boolean sweep = step.kind() == Kind.SWEEP;
        task.put("id", step.id() + (sweep ? "-{n}" : "")).put("run", commands.run(step));
        if (sweep) {
            Commands.SWEEP_VALUES.forEach(task.putObject("each").putArray("n")::add);
        }
        step.reads().stream()
                .filter(Read::declared)
                .forEach(read -> task.withArray("inputs").add(read.path()));
        step.after().forEach(id -> task.withArray("after").add(id + (step(id).kind() == Kind.SWEEP ? "-*" : "")));
        if (step.hasOutputs()) {
            task.putArray("outputs").add(step.output() + (sweep ? "/{n}.part" : ""));
        }
        if (step.has(Trait.LABEL_IN_ENV)) {
            task.putObject("env").put("LABEL", step.label());
        }
        if (step.has(Trait.RETRIES)) {
            task.put("retries", 1);
        }
        switch (step.place()) {
            case REPEATABLE -> task.put("repeatable", true);
            case PRIVATE -> task.put("folder", "private");
            case SHARED -> task.put("folder", "shared");
            case DEFAULT -> {}
        }
    }

    Step step(String id) {
        return steps.stream().filter(step -> step.id().equals(id)).findAny().orElseThrow();
    }

    /** Whether another step deletes or rewrites this one's output. */
    boolean isUndone(Step step) {
        return steps.stream()
                .anyMatch(other -> !other.equals(step)
                        && (other.kind() == Kind.CLEAN || other.kind() == Kind.UPDATE)
                        && other.output().equals(step.output()));
    }

    /**
     * The steps that may run though nothing has changed: those without outputs, those that update a file, those whose
     * outputs these delete or rewrite, and the makers of the temporaries that any of them read. A parent after any of
     * them runs too, as only the submitter can tell whether its children are up to date.
     */
    Set<String> neverUpToDate() {
        Set<String> ids = new HashSet<>();
        for (int before = -1; before < ids.size(); ) {
            before = ids.size();
            for (Step step : steps) {
                boolean needed = step.has(Trait.TEMPORARY)
                        && steps.stream().anyMatch(reader -> ids.contains(reader.id()) && reads(reader, step));
                boolean laterParent = step.kind() == Kind.PARENT && follows(step, ids);
                if (needed || laterParent || !step.hasOutputs() || step.kind() == Kind.UPDATE || isUndone(step)) {
                    ids.add(step.id());
                    ids.add(step.childId());
                }
            }
        }
        return ids;
    }

    private boolean follows(Step step, Set<String> ids) {
        return steps.stream()
                .filter(earlier -> reads(step, earlier) || step.after().contains(earlier.id()))
                .anyMatch(earlier -> ids.contains(earlier.id()) || follows(earlier, ids));
    }

    Workflow with(Step changed) {
        List<Step> all = steps.stream()
                .map(step -> step.id().equals(changed.id()) ? changed : step)
                .toList();
        return new Workflow(commands, all, sources, variable);
    }

    Workflow withSource(String path, String text) {
        Map<String, String> all = new TreeMap<>(sources);
        all.put(path, text);
        return new Workflow(commands, steps, all, variable);
    }

    Workflow withoutSource(String path) {
        Map<String, String> all = new TreeMap<>(sources);
        all.remove(path);
        return new Workflow(commands, steps, all, variable);
    }

    Workflow withVariable(String value) {
        return new Workflow(commands, steps, sources, value);
    }

    /** A line a step, for a failure's story. */
    String summary() {
        return steps.stream()
                .map(step -> "  %s %s '%s' from %s, after %s, %s, %s, %s"
                        .formatted(
                                step.id(),
                                step.kind(),
                                step.output(),
                                step.reads().stream()
                                        .map(read -> read.path() + (read.declared() ? "" : " (undeclared)"))
                                        .toList(),
                                step.after(),
                                step.form(),
                                step.place(),
                                step.traits()))
                .collect(Collectors.joining("\n"));
    }
}
