package org.dandori.planning;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.format.value.Document;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * Reads a recorded workflow run (WfFormat 1.5) as a table to plan or simulate. Each task takes one CPU, its recorded
 * run time is its {@code work}, and its command only sleeps. Every fault is an {@link InputException}.
 */
public final class WfFormat {
    private WfFormat() {}

    public static TaskTable read(Path file) {
        return from(Document.read(file));
    }

    /** Whether the document says that it is one. */
    public static boolean isOne(Value document) {
        return document.isMap()
                && document.find("workflow").isPresent()
                && document.find("schemaVersion").isPresent();
    }

    public static TaskTable from(Value document) {
        Value workflow = document.get("workflow");
        Value specification = workflow.find("specification")
                .orElseThrow(() -> workflow.error("'specification' is missing; WfFormat is read from version 1.5 on"));
        Map<String, Value> runs = byId(workflow.get("execution").get("tasks"));
        Map<String, Value> entries = byId(specification.get("tasks"));
        Map<String, Set<String>> parents = parents(entries);
        List<Task> tasks = new ArrayList<>();
        entries.forEach((id, entry) -> {
            Value run = runs.get(id);
            if (run == null) {
                throw entry.error("the task " + Printable.quote(id) + " has no run time in workflow.execution");
            }
            double seconds = run.get("runtimeInSeconds").number(0);
            tasks.add(Task.builder(id, new Command.Argv(List.of("sleep", Numbers.format(seconds))))
                    .work(seconds)
                    .kind(kind(entry, run))
                    .after(List.copyOf(parents.getOrDefault(id, Set.of())))
                    .inputs(texts(entry, "inputFiles"))
                    .outputs(texts(entry, "outputFiles"))
                    .build());
        });
        refuseCycles(entries, parents);
        Map<String, DataFile> files = new LinkedHashMap<>();
        for (Value file : specification.find("files").map(Value::items).orElse(List.of())) {
            files.put(
                    file.get("id").text(),
                    new DataFile((long) file.get("sizeInBytes").number(0), List.of(), false));
        }
        return new TaskTable(document.find("name").map(Value::text).orElse("workflow"), null, tasks, files);
    }

    /** Its program, where that is a name and not a whole script; or else its name without the serial number. */
    private static String kind(Value entry, Value run) {
        return run.find("command")
                .flatMap(command -> command.find("program"))
                .map(Value::text)
                .filter(program -> program.matches("\\S+"))
                .orElseGet(
                        () -> entry.find("name").orElse(entry.get("id")).text().replaceFirst("_(ID)?[0-9]+$", ""));
    }

    /** An edge may be written at either end. */
    private static Map<String, Set<String>> parents(Map<String, Value> entries) {
        Map<String, Set<String>> parents = new HashMap<>();
        entries.forEach((id, entry) -> {
            for (String field : List.of("parents", "children")) {
                for (String other : texts(entry, field)) {
                    if (!entries.containsKey(other)) {
                        throw entry.get(field).error("there is no task " + Printable.quote(other));
                    }
                    boolean up = field.equals("parents");
                    parents.computeIfAbsent(up ? id : other, key -> new LinkedHashSet<>())
                            .add(up ? other : id);
                }
            }
        });
        return parents;
    }

    private static void refuseCycles(Map<String, Value> entries, Map<String, Set<String>> parents) {
        Map<String, Integer> children = new HashMap<>();
        parents.values().forEach(ids -> ids.forEach(id -> children.merge(id, 1, Integer::sum)));
        Deque<String> leaves = new ArrayDeque<>(entries.keySet());
        leaves.removeIf(children::containsKey);
        while (!leaves.isEmpty()) {
            for (String parent : parents.getOrDefault(leaves.remove(), Set.of())) {
                if (children.computeIfPresent(parent, (id, count) -> count > 1 ? count - 1 : null) == null) {
                    leaves.add(parent);
                }
            }
        }
        entries.forEach((id, entry) -> {
            if (children.containsKey(id)) {
                throw entry.error("the task " + Printable.quote(id) + " is in or leads to a cycle of dependencies");
            }
        });
    }

    private static Map<String, Value> byId(Value list) {
        Map<String, Value> byId = new LinkedHashMap<>();
        for (Value entry : list.items()) {
            Value id = entry.get("id");
            if (id.text().isEmpty() || byId.put(id.text(), entry) != null) {
                throw id.error("the id " + Printable.quote(id.text()) + " is empty or repeated");
            }
        }
        return byId;
    }

    private static List<String> texts(Value entry, String field) {
        return entry.find(field).map(Value::texts).orElse(List.of());
    }
}
