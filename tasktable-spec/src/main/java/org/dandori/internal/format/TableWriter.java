package org.dandori.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import java.io.IOException;
import java.io.Writer;
import java.util.function.Predicate;
import org.dandori.internal.format.encoding.TaskEncoder;
import org.dandori.internal.format.table.FieldParser;
import org.dandori.internal.shell.BashSyntax;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** Writes a table as JSON, one task a line, which {@link TableReader} reads back equal but for the tasks' values. */
public final class TableWriter {
    private TableWriter() {}

    /** Flushes {@code out} and leaves it open. */
    public static void write(TaskTable table, Writer out) throws IOException {
        // Left out, the default shell would be read back as bash.
        write(table, out, BashSyntax::isIn);
    }

    /** For tasks that no reader has seen: where they have the default shell, the reader is left to choose one. */
    public static void writeUnread(TaskTable table, Writer out) throws IOException {
        write(table, out, task -> false);
    }

    private static void write(TaskTable table, Writer out, Predicate<Task> statesShell) throws IOException {
        JsonFactory factory = JsonFactory.builder()
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build();
        try (JsonGenerator json = factory.createGenerator(out)) {
            json.setPrettyPrinter(new TaskPerLine());
            json.setHighestNonEscapedChar('~'); // the output is safe in any terminal and locale
            new TaskEncoder(json, FieldParser.LEAST_BARE_MEMORY, statesShell, false).table(table);
            json.writeRaw('\n');
        }
    }

    private static final class TaskPerLine extends MinimalPrettyPrinter {
        private static final long serialVersionUID = 1;
        private static final int TASK_LIST_DEPTH = 2;

        @Override
        public void beforeArrayValues(JsonGenerator json) throws IOException {
            json.writeRaw(inTaskList(json) ? "\n  " : "");
        }

        @Override
        public void writeArrayValueSeparator(JsonGenerator json) throws IOException {
            json.writeRaw(inTaskList(json) ? ",\n  " : ", ");
        }

        @Override
        public void writeEndArray(JsonGenerator json, int values) throws IOException {
            json.writeRaw(inTaskList(json) ? "\n]" : "]");
        }

        @Override
        public void writeObjectFieldValueSeparator(JsonGenerator json) throws IOException {
            json.writeRaw(": ");
        }

        @Override
        public void writeObjectEntrySeparator(JsonGenerator json) throws IOException {
            json.writeRaw(", ");
        }

        private static boolean inTaskList(JsonGenerator json) {
            return json.getOutputContext().getNestingDepth() == TASK_LIST_DEPTH;
        }
    }
}
