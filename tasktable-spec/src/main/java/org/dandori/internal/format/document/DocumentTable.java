package org.dandori.internal.format.document;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.dandori.internal.format.table.Entries;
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
    public static final List<String> KEYS = List.of("tasktable", "name", "policy", "defaults", "tasks", "files");

    private final TableDraft draft;
    private final Entries entries;
    private final Set<String> seen = new HashSet<>();
    private final Map<String, InputException> unlessAnchorIsUsed = new HashMap<>();
    private final boolean secondPass;
    private @Nullable Value lateDefaults;
    private @Nullable InputException unlessDefaultsFollow;

    private DocumentTable(TableDraft draft, Map<String, String> environment, @Nullable Value defaults) {
        this.draft = draft;
        entries = new Entries(draft, environment);
        secondPass = defaults != null;
        if (defaults != null) {
            entries.defaults(defaults);
        }
    }

    public static TableDraft read(Source source, Supplier<TableDraft> blank, Map<String, String> environment) {
        DocumentTable table = new DocumentTable(blank.get(), environment, null);
        Document.walk(source, table::top);
        if (table.lateDefaults != null) {
            // Reading twice costs less memory than keeping every entry in case defaults come last.
            table = new DocumentTable(blank.get(), environment, table.lateDefaults);
            Document.walk(source, table::top);
        }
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
        if (unlessDefaultsFollow != null && lateDefaults == null) {
            throw unlessDefaultsFollow;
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
                    draft.name(value.text());
                }
            }
            case "policy" -> {
                if (!value.isEmpty()) {
                    draft.policy(value.text());
                }
            }
            case "defaults" -> defaults(value);
            case "files" -> value.fields().forEach(this::file);
            default -> other(typed, where, anchor);
        }
    }

    private void defaults(Value value) {
        if (secondPass) {
            return;
        }
        if (seen.contains("tasks")) {
            lateDefaults = value;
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
        if (entry.isEmpty() || unlessDefaultsFollow != null) {
            return;
        }
        if (!entry.isMap()) {
            throw new InputException(
                    entry.where(),
                    "expected a task, such as '- run: ./program', but found "
                            + (entry.isList() ? "a list" : Printable.quote(entry.text())));
        }
        Map<TaskField, Value> fields = Entries.fields(entry);
        boolean defaultsMayFollow = !secondPass && !seen.contains("defaults");
        try {
            entries.add(fields, entry.where());
        } catch (InputException e) {
            if (!defaultsMayFollow || draft.size() >= Limits.TASKS) {
                throw e;
            }
            unlessDefaultsFollow = e;
        }
    }

    private void file(String path, Value value) {
        value.only("size", "on", "temporary", "keep");
        draft.file(
                value.withText(path).text(),
                new DataFile(
                        value.find("size").map(Value::size).orElse(0L),
                        value.find("on").map(Value::texts).orElse(List.of()),
                        value.find("temporary").map(Value::flag).orElse(false),
                        value.find("keep").map(Value::flag).orElse(false)));
    }
}
