package org.dandori.internal.format.document;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.dandori.internal.format.table.Entries;
import org.dandori.internal.format.table.Parameters;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.table.TaskField;
import org.dandori.internal.format.value.Document;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.table.DataFile;
import org.jspecify.annotations.Nullable;

/** Reads a YAML or JSON table, one task at a time. */
public final class DocumentTable {
    public static final List<String> KEYS =
            List.of("tasktable", "name", "policy", "params", "defaults", "tasks", "files");

    private final TableDraft draft;
    private final Entries entries;
    private final Set<String> seen = new HashSet<>();
    private final Map<String, InputException> unlessAnchorIsUsed = new HashMap<>();
    /** What every task depends on, and may yet stand below the tasks. */
    private final Map<String, Value> common;
    /** Outside the tasks, text waits for the parameters. */
    private final List<Runnable> atEnd = new ArrayList<>();

    private final boolean secondPass;
    private boolean late;
    private @Nullable InputException unlessCommonFollows;

    private DocumentTable(TableDraft draft, Map<String, String> environment, Map<String, Value> known) {
        this.draft = draft;
        entries = new Entries(draft, environment);
        secondPass = !known.isEmpty();
        common = new HashMap<>(known);
        known.forEach(this::apply);
    }

    public static TableDraft read(Source source, Supplier<TableDraft> blank, Map<String, String> environment) {
        DocumentTable table = new DocumentTable(blank.get(), environment, Map.of());
        Document.walk(source, table::top);
        if (table.late) {
            // Reading twice costs less memory than keeping every entry in case defaults come last.
            table = new DocumentTable(blank.get(), environment, table.common);
            Document.walk(source, table::top);
        }
        table.atEnd.forEach(Runnable::run);
        return table.draft;
    }

    private TableDraft top(Document document) throws IOException {
        if (document.atMap()) {
            document.eachField((key, where) -> field(document, key, where));
        } else {
            document.eachItem("", document.here(), this::task);
        }
        unlessAnchorIsUsed.forEach((anchor, unknown) -> {
            if (!document.wasUsed(anchor)) {
                throw unknown;
            }
        });
        if (unlessCommonFollows != null && !late) {
            throw unlessCommonFollows;
        }
        return draft;
    }

    private void field(Document document, String typed, Location where) throws IOException {
        String key = TaskField.fold(typed);
        if (KEYS.contains(key) && !seen.add(key)) {
            throw new InputException(where, "the key '" + key + "' is repeated");
        }
        if (key.equals("tasks")) {
            document.eachItem(key, where, this::task);
            return;
        }
        String anchor = document.anchor();
        Value value = document.value(typed, where);
        switch (key) {
            case "tasktable" -> {
                if (value.number() != 1) {
                    throw value.error("version " + Printable.quote(value.text()) + " is unknown; this Dandori reads 1");
                }
            }
            case "name" -> {
                if (!value.text().isBlank()) {
                    atEnd.add(() -> draft.name(draft.parameters().fill(value).text()));
                }
            }
            case "policy" -> {
                if (!value.isEmpty()) {
                    atEnd.add(() -> draft.policy(draft.parameters().fill(value).text()));
                }
            }
            case "defaults", "params" -> common(key, value);
            case "files" -> atEnd.add(() -> value.fields().forEach(this::file));
            default -> other(typed, where, anchor);
        }
    }

    private void common(String key, Value value) {
        if (secondPass) {
            return;
        }
        common.put(key, value);
        late = seen.contains("tasks");
        if (!late) {
            apply(key, value);
        }
    }

    private void apply(String key, Value value) {
        if (key.equals("params")) {
            draft.parameters().declare(value);
        } else {
            entries.defaults(value);
        }
    }

    /** Any other key may only point an editor at the schema or hold anchors. */
    private void other(String key, Location where, @Nullable String anchor) {
        if (key.equals("$schema") || key.startsWith("x-") || key.startsWith(".")) {
            return;
        }
        InputException unknown = TaskField.find(key) == null
                ? Value.unknown("field", key, where, KEYS)
                : new InputException(
                        where, Printable.quote(key) + " is a task's field; put it under 'tasks' or 'defaults'");
        if (anchor == null) {
            throw unknown;
        }
        unlessAnchorIsUsed.put(anchor, unknown);
    }

    private void task(Value entry) {
        if (entry.isEmpty() || unlessCommonFollows != null) {
            return;
        }
        if (!entry.isMap()) {
            throw new InputException(
                    entry.where(),
                    "expected a task, such as '- run: ./program', but found "
                            + (entry.isList() ? "a list" : Printable.quote(entry.text())));
        }
        Map<TaskField, Value> fields = Entries.fields(entry);
        boolean commonMayFollow = !secondPass && !(seen.contains("defaults") && seen.contains("params"));
        try {
            entries.add(fields, entry.where());
        } catch (InputException e) {
            if (!commonMayFollow || draft.size() >= Limits.TASKS) {
                throw e;
            }
            unlessCommonFollows = e;
        }
    }

    private void file(String path, Value value) {
        value.only("size", "on", "temporary", "keep");
        Parameters parameters = draft.parameters();
        draft.file(
                parameters.fill(value.withText(path)).text(),
                new DataFile(
                        value.find("size")
                                .map(parameters::fill)
                                .map(Value::size)
                                .orElse(0L),
                        value.find("on").map(Value::items).orElse(List.of()).stream()
                                .map(node -> parameters.fill(node).text())
                                .toList(),
                        value.find("temporary")
                                .map(parameters::fill)
                                .map(Value::flag)
                                .orElse(false),
                        value.find("keep")
                                .map(parameters::fill)
                                .map(Value::flag)
                                .orElse(false)));
    }
}
