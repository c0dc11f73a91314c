package org.dandori.internal.format.encoding;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.dandori.table.Command;
import org.dandori.table.DataFile;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Writes tasks as JSON, leaving out every field that has its default. */
public final class TaskEncoder {
    private final JsonGenerator out;
    private final long leastBareMemory;

    private final Predicate<Task> statesShell;
    private final boolean statesValues;

    /**
     * Memory below {@code leastBareMemory} is written with its unit, and the default shell where {@code statesShell}.
     *
     * @param statesValues false for a table, which has no field for a task's values
     */
    public TaskEncoder(JsonGenerator out, long leastBareMemory, Predicate<Task> statesShell, boolean statesValues) {
        this.statesValues = statesValues;
        this.statesShell = statesShell;
        this.out = out;
        this.leastBareMemory = leastBareMemory;
    }

    public void table(TaskTable table) throws IOException {
        out.writeStartObject();
        out.writeNumberField("tasktable", 1);
        out.writeStringField("name", table.name());
        if (table.policy() != null) {
            out.writeStringField("policy", table.policy());
        }
        out.writeArrayFieldStart("tasks");
        for (Task task : table.tasks()) {
            task(task);
        }
        out.writeEndArray();
        if (!table.files().isEmpty()) {
            out.writeObjectFieldStart("files");
            for (Map.Entry<String, DataFile> file : table.files().entrySet()) {
                out.writeObjectFieldStart(file.getKey());
                whole("size", file.getValue().size(), 0);
                list("on", file.getValue().on());
                flag("temporary", file.getValue().temporary());
                flag("keep", file.getValue().keep());
                out.writeEndObject();
            }
            out.writeEndObject();
        }
        out.writeEndObject();
    }

    void task(Task task) throws IOException {
        out.writeStartObject();
        out.writeStringField("id", task.id());
        out.writeFieldName("run");
        command(task.run());
        list("after", task.afterSuccess());
        list("afterAny", task.afterAny());
        number("order", task.order(), 0);
        number("work", task.work(), 1);
        if (!task.secondsOn().isEmpty()) {
            out.writeObjectFieldStart("secondsOn");
            for (Map.Entry<String, Double> node : task.secondsOn().entrySet()) {
                number(node.getKey(), node.getValue(), -1);
            }
            out.writeEndObject();
        }
        text("kind", task.kind(), "");
        whole("cpus", task.cpus(), 1);
        gpus(task);
        size("memory", task.memory());
        size("memoryMax", task.memoryMax());
        number("memoryWeight", task.memoryWeight(), 0);
        flag("exclusive", task.exclusive());
        requires(task.requires(), task.gpuNeeds().models());

        if (!task.uses().isEmpty()) {
            out.writeObjectFieldStart("uses");
            for (Map.Entry<String, Integer> resource : task.uses().entrySet()) {
                out.writeNumberField(resource.getKey(), resource.getValue());
            }
            out.writeEndObject();
        }
        texts("env", task.env());
        text("dir", task.dir(), "");
        text("shell", task.shell(), statesShell.test(task) ? "" : Task.DEFAULT_SHELL);
        text("setup", task.setup(), "");
        text("image", task.image(), "");
        number("timeout", task.timeout(), 0);
        whole("retries", task.retries(), 0);
        text("migrate", task.migrate().name().toLowerCase(Locale.ROOT), "restart");
        number("checkpointEvery", task.checkpointEvery(), 0);
        flag("repeatable", task.repeatable());
        whole("ranks", task.ranks(), 1);
        list("inputs", task.inputs());
        list("outputs", task.outputs());
        flag("strict", task.strict());
        text("folder", task.folder().name().toLowerCase(Locale.ROOT), "auto");
        list("found", task.found());
        flag("tty", task.tty());
        list(
                "port",
                task.ports().isEmpty()
                        ? List.of()
                        : task.ports().stream().map(String::valueOf).toList());
        if (statesValues) {
            texts("values", task.values());
        }
        out.writeEndObject();
    }

    void command(Command command) throws IOException {
        if (command instanceof Command.Shell shell) {
            out.writeString(shell.text());
        } else {
            strings(((Command.Argv) command).words());
        }
    }

    /** On the wire a share is a field of its own, as the first release would read {@code gpus: 0.25} as none. */
    private void gpus(Task task) throws IOException {
        GpuNeeds needs = task.gpuNeeds();
        if (needs.isShare() && !statesValues) {
            number("gpus", needs.share(), 0);
        } else {
            whole("gpus", task.gpus(), 0);
            number("gpuShare", needs.share(), 1);
        }
        size("gpuMemory", needs.memory());
    }

    private void size(String field, long bytes) throws IOException {
        if (bytes > 0 && bytes < leastBareMemory) {
            out.writeStringField(field, bytes + "B");
        } else {
            whole(field, bytes, 0);
        }
    }

    private void requires(Requirements requires, List<String> gpuModels) throws IOException {
        if (requires.isEmpty() && gpuModels.isEmpty()) {
            return;
        }
        out.writeObjectFieldStart("requires");
        list("arch", requires.arch());
        list("os", requires.os());
        list("group", requires.group());
        list("node", requires.node());
        list("labels", requires.labels());
        list("paths", requires.paths());
        list("gpu", gpuModels);
        out.writeEndObject();
    }

    private void texts(String field, Map<String, String> texts) throws IOException {
        if (!texts.isEmpty()) {
            out.writeObjectFieldStart(field);
            for (Map.Entry<String, String> text : texts.entrySet()) {
                out.writeStringField(text.getKey(), text.getValue());
            }
            out.writeEndObject();
        }
    }

    private void list(String field, List<String> values) throws IOException {
        if (!values.isEmpty()) {
            out.writeFieldName(field);
            strings(values);
        }
    }

    private void strings(List<String> values) throws IOException {
        out.writeStartArray();
        for (String value : values) {
            out.writeString(value);
        }
        out.writeEndArray();
    }

    private void text(String field, String value, String usual) throws IOException {
        if (!value.equals(usual)) {
            out.writeStringField(field, value);
        }
    }

    private void number(String field, double value, double usual) throws IOException {
        if (value == usual) {
            return;
        }
        if (value == Math.rint(value) && Math.abs(value) < 1e15) {
            out.writeNumberField(field, (long) value);
        } else {
            out.writeNumberField(field, value);
        }
    }

    private void whole(String field, long value, long usual) throws IOException {
        if (value != usual) {
            out.writeNumberField(field, value);
        }
    }

    private void flag(String field, boolean value) throws IOException {
        if (value) {
            out.writeBooleanField(field, true);
        }
    }
}
