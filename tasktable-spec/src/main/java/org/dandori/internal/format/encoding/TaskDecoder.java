package org.dandori.internal.format.encoding;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.SortedFields;
import org.dandori.internal.text.SweptValues;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.FolderUse;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * Reads what {@link TaskEncoder} wrote. Each method starts on its value's first token and ends on its last. Anything
 * else, an unknown field included, is an {@link IllegalArgumentException}.
 */
final class TaskDecoder {
    private static final Command UNSET = new Command.Shell("unset");

    private final JsonParser in;
    private final Interner pool;
    private final boolean skipsUnknown;

    /** @param skipsUnknown a task's unknown fields and requirements are left out, and are no error */
    TaskDecoder(JsonParser in, Interner pool, boolean skipsUnknown) {
        this.skipsUnknown = skipsUnknown;
        this.in = in;
        this.pool = pool;
    }

    TaskTable table() throws IOException {
        String name = "";
        String policy = null;
        List<Task> tasks = new ArrayList<>();
        Map<String, DataFile> files = new LinkedHashMap<>();
        expect(JsonToken.START_OBJECT);
        while (nextField()) {
            switch (in.currentName()) {
                case "tasktable" -> {
                    if (in.getIntValue() != 1) {
                        throw new IllegalArgumentException("unknown table version " + in.getIntValue());
                    }
                }
                case "name" -> name = text();
                case "policy" -> policy = text();
                case "tasks" -> {
                    expect(JsonToken.START_ARRAY);
                    while (in.nextToken() != JsonToken.END_ARRAY) {
                        tasks.add(task());
                    }
                }
                case "files" -> {
                    expect(JsonToken.START_OBJECT);
                    while (nextField()) {
                        files.put(in.currentName(), file());
                    }
                }
                default -> throw unknownField();
            }
        }
        return new TaskTable(name, policy, tasks, files);
    }

    Task task() throws IOException {
        Task.Builder task = Task.builder("", UNSET);
        boolean hasCommand = false;
        expect(JsonToken.START_OBJECT);
        while (nextField()) {
            switch (in.currentName()) {
                case "id" -> task.id(text());
                case "run" -> {
                    task.run(command());
                    hasCommand = true;
                }
                case "after" -> task.after(list());
                case "afterAny" -> task.afterAny(list());
                case "order" -> task.order(in.getDoubleValue());
                case "work" -> task.work(in.getDoubleValue());
                case "secondsOn" -> task.secondsOn(map(in::getDoubleValue));
                case "kind" -> task.kind(text());
                case "cpus" -> task.cpus(in.getIntValue());
                case "gpus" -> task.gpus(in.getIntValue());
                case "gpuShare" -> task.gpuShare(in.getDoubleValue());
                case "gpuMemory" -> task.gpuMemory(in.getLongValue());
                case "memory" -> task.memory(in.getLongValue());
                case "memoryMax" -> task.memoryMax(in.getLongValue());
                case "memoryWeight" -> task.memoryWeight(in.getDoubleValue());
                case "exclusive" -> task.exclusive(in.getBooleanValue());
                case "requires" -> requires(task);
                case "uses" -> task.uses(map(in::getIntValue));
                case "env" -> task.env(map(this::text));
                case "dir" -> task.dir(text());
                case "shell" -> task.shell(text());
                case "setup" -> task.setup(text());
                case "image" -> task.image(text());
                case "timeout" -> task.timeout(in.getDoubleValue());
                case "retries" -> task.retries(in.getIntValue());
                case "migrate" -> task.migrate(Migrate.valueOf(text().toUpperCase(Locale.ROOT)));
                case "checkpointEvery" -> task.checkpointEvery(in.getDoubleValue());
                case "repeatable" -> task.repeatable(in.getBooleanValue());
                case "ranks" -> task.ranks(in.getIntValue());
                case "inputs" -> task.inputs(list());
                case "outputs" -> task.outputs(list());
                case "strict" -> task.strict(in.getBooleanValue());
                case "folder" -> task.folder(FolderUse.valueOf(text().toUpperCase(Locale.ROOT)));
                case "found" -> task.found(list());
                case "tty" -> task.tty(in.getBooleanValue());
                case "port" -> task.ports(list().stream().map(Integer::valueOf).toList());
                case "values" -> task.values(values());
                default -> {
                    if (!skipsUnknown) {
                        throw unknownField();
                    }
                    in.skipChildren();
                }
            }
        }
        if (!hasCommand) {
            throw new IllegalArgumentException("a task has no command");
        }
        return task.build();
    }

    Command command() throws IOException {
        return pool.share(in.hasToken(JsonToken.START_ARRAY) ? new Command.Argv(list()) : new Command.Shell(text()));
    }

    private DataFile file() throws IOException {
        long size = 0;
        List<String> on = List.of();
        boolean temporary = false;
        boolean keep = false;
        expect(JsonToken.START_OBJECT);
        while (nextField()) {
            switch (in.currentName()) {
                case "size" -> size = in.getLongValue();
                case "on" -> on = list();
                case "temporary" -> temporary = in.getBooleanValue();
                case "keep" -> keep = in.getBooleanValue();
                default -> throw unknownField();
            }
        }
        return pool.share(new DataFile(size, on, temporary, keep));
    }

    private void requires(Task.Builder task) throws IOException {
        Map<String, List<String>> parts = new HashMap<>(map(this::list));
        Requirements requires = new Requirements(
                take(parts, "arch"),
                take(parts, "os"),
                take(parts, "group"),
                take(parts, "node"),
                take(parts, "labels"),
                take(parts, "paths"));
        task.gpuModels(take(parts, "gpu"));
        if (!parts.isEmpty() && !skipsUnknown) {
            throw new IllegalArgumentException("unknown requirement " + Printable.quote("" + parts.keySet()));
        }
        task.requires(pool.share(requires));
    }

    private static List<String> take(Map<String, List<String>> parts, String name) {
        List<String> part = parts.remove(name);
        return part == null ? List.of() : part;
    }

    private interface Element<V> {
        V read() throws IOException;
    }

    private <V> Map<String, V> map(Element<V> element) throws IOException {
        Map<String, V> map = new HashMap<>();
        expect(JsonToken.START_OBJECT);
        while (nextField()) {
            map.put(in.currentName(), element.read());
        }
        return pool.share(SortedFields.copyOf(map));
    }

    private Map<String, String> values() throws IOException {
        List<String> names = new ArrayList<>();
        List<String> values = new ArrayList<>();
        expect(JsonToken.START_OBJECT);
        while (nextField()) {
            names.add(in.currentName());
            values.add(text());
        }
        return SweptValues.of(pool.share(List.copyOf(names)), values);
    }

    private List<String> list() throws IOException {
        List<String> values = new ArrayList<>();
        expect(JsonToken.START_ARRAY);
        while (in.nextToken() != JsonToken.END_ARRAY) {
            values.add(text());
        }
        return pool.share(List.copyOf(values));
    }

    private String text() throws IOException {
        expect(JsonToken.VALUE_STRING);
        return pool.share(in.getText());
    }

    /** Moves to the next field's value, or to the object's end. */
    private boolean nextField() throws IOException {
        if (in.nextToken() != JsonToken.FIELD_NAME) {
            return false;
        }
        in.nextToken();
        return true;
    }

    private void expect(JsonToken token) {
        if (!in.hasToken(token)) {
            throw new IllegalArgumentException("expected " + token + " but found " + in.currentToken());
        }
    }

    private IllegalArgumentException unknownField() throws IOException {
        return new IllegalArgumentException("unknown field " + Printable.quote(in.currentName()));
    }
}
