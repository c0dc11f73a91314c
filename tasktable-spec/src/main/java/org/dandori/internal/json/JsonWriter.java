package org.dandori.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.dandori.internal.format.encoding.TaskStreams;
import org.jspecify.annotations.Nullable;

/** Writes values in the form that {@link Json} describes. */
public final class JsonWriter {
    private final JsonGenerator out;
    private final boolean complete;
    private final @Nullable UnaryOperator<Object> adapter;

    /** @param adapter gives what to write in the place of each record */
    public JsonWriter(JsonGenerator out, boolean complete, @Nullable UnaryOperator<Object> adapter) {
        this.adapter = adapter;
        this.out = out;
        this.complete = complete;
    }

    public void wrapped(String name, Object value, JsonShape shape) throws IOException {
        out.writeStartObject();
        out.writeFieldName(name);
        write(value, shape);
        out.writeEndObject();
    }

    void write(@Nullable Object value, JsonShape shape) throws IOException {
        if (value == null) {
            out.writeNull();
            return;
        }
        switch (shape.kind) {
            case TEXT -> out.writeString((String) value);
            case INT, LONG -> out.writeNumber(((Number) value).longValue());
            case DOUBLE -> out.writeNumber((Double) value);
            case BOOLEAN -> out.writeBoolean((Boolean) value);
            case BYTES -> out.writeBinary((byte[]) value);
            case ENUM -> out.writeString(JsonShape.nameOf((Enum<?>) value));

            case LIST, SET -> collection((Collection<?>) value, shape.argument(0));
            case MAP -> map((Map<?, ?>) value, shape.argument(1));
            case RECORD -> record(adapted(value), shape);
            case SEALED -> wrapped(Json.nameOf(value.getClass()), value, JsonShape.of(value.getClass()));
            case TASKS -> TaskStreams.write(out, adapted(value));
        }
    }

    private Object adapted(Object record) {
        return adapter == null ? record : adapter.apply(record);
    }

    private void collection(Collection<?> values, JsonShape element) throws IOException {
        out.writeStartArray();
        for (Object value : values) {
            write(value, element);
        }
        out.writeEndArray();
    }

    private void map(Map<?, ?> map, JsonShape values) throws IOException {
        out.writeStartObject();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            out.writeFieldName(
                    entry.getKey() instanceof Enum<?> constant
                            ? JsonShape.nameOf(constant)
                            : entry.getKey().toString());
            write(entry.getValue(), values);
        }
        out.writeEndObject();
    }

    private void record(Object record, JsonShape shape) throws IOException {
        out.writeStartObject();
        for (JsonShape.Field field : shape.layout().fields) {
            Object value;
            try {
                value = field.storage.get(record);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot read " + field.storage, e);
            }
            if (complete || (value != null && (!isEmpty(value, field.shape) || field.nullable()))) {
                out.writeFieldName(field.name);
                write(value, field.shape);
            }
        }
        out.writeEndObject();
    }

    private static boolean isEmpty(Object value, JsonShape shape) {
        return switch (shape.kind) {
            case TEXT -> ((String) value).isEmpty();
            case INT, LONG, DOUBLE -> ((Number) value).doubleValue() == 0;
            case BOOLEAN -> !(Boolean) value;
            case BYTES -> ((byte[]) value).length == 0;
            case LIST, SET -> ((Collection<?>) value).isEmpty();
            case MAP -> ((Map<?, ?>) value).isEmpty();
            case ENUM, RECORD, SEALED, TASKS -> false;
        };
    }
}
