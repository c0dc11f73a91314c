package org.dandori.internal.reader;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * The form in which tasks travel and are stored: the table's own field names, defaults left out, bytes and seconds as
 * numbers. Equal values read in one call share their memory.
 */
public final class TaskCodec {
    private TaskCodec() {}

    /** Teaches a mapper {@link Task}, {@link TaskTable} and {@link Command}. */
    public static SimpleModule module() {
        SimpleModule module = new SimpleModule("tasktable");
        add(module, Task.class, TaskEncoder::task, TaskDecoder::task);
        add(module, TaskTable.class, TaskEncoder::table, TaskDecoder::table);
        add(module, Command.class, TaskEncoder::command, TaskDecoder::command);
        return module;
    }

    private interface Writing<T> {
        void write(TaskEncoder encoder, T value) throws IOException;
    }

    private interface Reading<T> {
        T read(TaskDecoder decoder) throws IOException;
    }

    private static <T> void add(SimpleModule module, Class<T> type, Writing<T> writing, Reading<T> reading) {
        module.addSerializer(type, new JsonSerializer<T>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                writing.write(new TaskEncoder(out, 0), value);
            }
        });
        module.addDeserializer(type, new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                try {
                    return reading.read(new TaskDecoder(in, pool(context)));
                } catch (IllegalArgumentException e) {
                    return context.reportInputMismatch(type, "%s", e.getMessage());
                }
            }
        });
    }

    private static Pool pool(DeserializationContext context) {
        if (context.getAttribute(Pool.class) instanceof Pool pool) {
            return pool;
        }
        Pool pool = new Pool();
        context.setAttribute(Pool.class, pool);
        return pool;
    }
}
