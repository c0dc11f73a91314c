package org.dandori.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.format.encoding.TaskStreams;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Reads values in the form that {@link Json} describes. Each method starts on a value's first token and ends on its last. */
public final class JsonReader {
    private final JsonParser in;
    private @Nullable TaskStreams tasks;
    private boolean strict;
    private boolean onlooker;

    JsonReader(JsonParser in) {
        this.in = in;
    }

    JsonReader strict() {
        strict = true;
        return this;
    }

    /** Whether tasks are only looked at, so that their unknown fields can be left out. */
    public void onlooker(boolean value) {
        onlooker = value;
    }

    /** Steps into a wrapper object and gives its one key. */
    public String unwrap() throws IOException {
        if (in.currentToken() != JsonToken.START_OBJECT || in.nextToken() != JsonToken.FIELD_NAME) {
            throw fault("expected an object with one key, the message's name");
        }
        String name = in.currentName();
        in.nextToken();
        return name;
    }

    /** The value that follows {@link #unwrap}. */
    public Object rest(JsonShape shape) throws IOException {
        Object value = read(shape);
        if (in.nextToken() != JsonToken.END_OBJECT) {
            throw fault("expected an object with one key, the message's name");
        }
        return value;
    }

    Object read(JsonShape shape) throws IOException {
        return switch (shape.kind) {
            case TEXT -> expect(JsonToken.VALUE_STRING, "text").getText();
            case INT ->
                (Object) expect(JsonToken.VALUE_NUMBER_INT, "a whole number").getIntValue();
            case LONG ->
                (Object) expect(JsonToken.VALUE_NUMBER_INT, "a whole number").getLongValue();
            case DOUBLE -> (Object) number();
            case BOOLEAN -> (Object) in.getBooleanValue();
            case BYTES -> expect(JsonToken.VALUE_STRING, "base64 text").getBinaryValue();
            case ENUM -> choice(expect(JsonToken.VALUE_STRING, "text").getText(), shape);

            case LIST -> list(shape.argument(0));
            case SET -> new LinkedHashSet<>(list(shape.argument(0)));
            case MAP -> map(shape.argument(0), shape.argument(1));
            case RECORD -> record(shape);
            case SEALED -> rest(JsonShape.of((Class<?>) choice(unwrap(), shape)));
            case TASKS -> tasks(shape);
        };
    }

    private Object tasks(JsonShape shape) throws IOException {
        if (tasks == null) {
            tasks = new TaskStreams(onlooker);
        }
        return tasks.read(in, shape.raw);
    }

    /** JSON has no infinity, so Jackson writes it as text. */
    private double number() throws IOException {
        if (in.currentToken() == JsonToken.VALUE_STRING && in.getText().endsWith("Infinity")) {
            return Double.parseDouble(in.getText());
        }
        if (in.currentToken() == JsonToken.VALUE_STRING && in.getText().equals("NaN")) {
            return Double.NaN;
        }
        return in.getDoubleValue();
    }

    private Object choice(String name, JsonShape shape) throws MalformedException {
        Object chosen = shape.choices().get(name);
        if (chosen == null) {
            throw fault(Printable.quote(name) + " is none of "
                    + String.join(", ", shape.choices().keySet()));
        }
        return chosen;
    }

    private List<Object> list(JsonShape element) throws IOException {
        expect(JsonToken.START_ARRAY, "a list");
        List<Object> values = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            values.add(read(element));
        }
        return values;
    }

    private Map<Object, Object> map(JsonShape keys, JsonShape values) throws IOException {
        expect(JsonToken.START_OBJECT, "an object");
        Map<Object, Object> map = new LinkedHashMap<>();
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            String name = in.currentName();
            Object key = switch (keys.kind) {
                case INT -> (Object) Integer.valueOf(name);
                case LONG -> (Object) Long.valueOf(name);
                case ENUM -> choice(name, keys);
                default -> name;
            };
            in.nextToken();
            map.put(key, read(values));
        }
        return map;
    }

    private Object record(JsonShape shape) throws IOException {
        expect(JsonToken.START_OBJECT, "an object");
        JsonShape.Layout layout = shape.layout();
        @Nullable Object[] values = new Object[layout.fields.size()];
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            JsonShape.Field field = layout.byName.get(in.currentName());
            if (field == null && strict) {
                throw fault("unknown field" + Nearest.hint(in.currentName(), layout.byName.keySet()));
            }
            if (in.nextToken() == JsonToken.VALUE_NULL || field == null) {
                in.skipChildren();
            } else {
                values[field.index] = read(field.shape);
            }
        }
        for (JsonShape.Field field : layout.fields) {
            if (values[field.index] == null && !field.nullable()) {
                values[field.index] = empty(field);
            }
        }
        try {
            return layout.constructor.newInstance(values);
        } catch (InvocationTargetException e) {
            throw fault(String.valueOf(e.getTargetException().getMessage()));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot make " + shape.raw, e);
        }
    }

    private Object empty(JsonShape.Field field) throws MalformedException {
        return switch (field.shape.kind) {
            case TEXT -> "";
            case INT -> (Object) 0;
            case LONG -> (Object) 0L;
            case DOUBLE -> (Object) 0.0;
            case BOOLEAN -> (Object) false;
            case BYTES -> new byte[0];
            case LIST -> List.of();
            case SET -> Set.of();
            case MAP -> Map.of();
            case ENUM, RECORD, SEALED, TASKS -> throw fault("'" + field.name + "' is missing");
        };
    }

    private JsonParser expect(JsonToken token, String what) throws MalformedException {
        if (in.currentToken() != token) {
            throw fault("expected " + what);
        }
        return in;
    }

    private MalformedException fault(String what) {
        String path = in.getParsingContext().pathAsPointer().toString();
        return new MalformedException(path.isEmpty() ? what : "at " + Printable.quote(path) + ": " + what);
    }
}
