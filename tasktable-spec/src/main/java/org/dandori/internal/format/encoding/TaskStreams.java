package org.dandori.internal.format.encoding;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** The form in which tasks travel and are stored: the table's own field names, defaults left out, bytes and seconds as numbers. Equal values read by one instance share their memory. */
public final class TaskStreams {
    private final Interner pool = new Interner();
    private final boolean skipsUnknown;

    /** @param skipsUnknown for a reader that will neither run nor keep the tasks, and so can do without a later release's fields */
    public TaskStreams(boolean skipsUnknown) {
        this.skipsUnknown = skipsUnknown;
    }

    public static boolean handles(Class<?> type) {
        return type == Task.class || type == TaskTable.class || type == Command.class;
    }

    public static void write(JsonGenerator out, Object value) throws IOException {
        TaskEncoder encoder = new TaskEncoder(out, 0, task -> false, true);
        if (value instanceof Task task) {
            encoder.task(task);
        } else if (value instanceof TaskTable table) {
            encoder.table(table);
        } else {
            encoder.command((Command) value);
        }
    }

    public Object read(JsonParser in, Class<?> type) throws IOException {
        TaskDecoder decoder = new TaskDecoder(in, pool, skipsUnknown);
        if (type == Task.class) {
            return decoder.task();
        }
        return type == TaskTable.class ? decoder.table() : decoder.command();
    }
}
