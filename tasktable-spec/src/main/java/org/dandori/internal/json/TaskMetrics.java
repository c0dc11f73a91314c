package org.dandori.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Sizes;

/** What a task reports of itself: one JSON object. Numbers stay as they were written. */
public final class TaskMetrics {
    /** Every attempt's metrics are stored, and travel with its status. */
    private static final int MOST_CHARACTERS = 16 << 10;

    private TaskMetrics() {}

    /**
     * One object of all that the file holds, or empty text for nothing. Where there are several, as when a line was
     * appended for each epoch, the last value of each name counts. NaN and the infinities become text, as JSON lacks them.
     *
     * @throws InputException if it holds anything else, or too much
     */
    public static String compact(byte[] content) throws IOException {
        Map<String, String> fields = new LinkedHashMap<>();
        try (JsonParser in = Json.FACTORY.createParser(content)) {
            in.enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature());
            // As bc prints a fraction.
            in.enable(JsonReadFeature.ALLOW_LEADING_DECIMAL_POINT_FOR_NUMBERS.mappedFeature());
            while (in.nextToken() != null) {
                if (!in.hasToken(JsonToken.START_OBJECT)) {
                    throw new InputException("it is not a JSON object, such as {\"loss\": 0.25}");
                }
                while (in.nextToken() == JsonToken.FIELD_NAME) {
                    String name = in.currentName();
                    in.nextToken();
                    fields.put(name, valueAt(in));
                }
            }
        }
        StringWriter text = new StringWriter();
        try (JsonGenerator out = Json.FACTORY.createGenerator(text)) {
            out.writeStartObject();
            for (Map.Entry<String, String> field : fields.entrySet()) {
                out.writeFieldName(field.getKey());
                out.writeRawValue(field.getValue());
            }
            out.writeEndObject();
        }
        if (text.getBuffer().length() > MOST_CHARACTERS) {
            throw tooLarge();
        }
        return fields.isEmpty() ? "" : text.toString();
    }

    public static InputException tooLarge() {
        return new InputException(
                "it is larger than " + Sizes.format(MOST_CHARACTERS) + "; write such data to an output");
    }

    /** A cell for each value, by names such as {@code test.loss} where objects are nested. A list stays JSON. */
    public static Map<String, String> cells(String json) throws IOException {
        Map<String, String> cells = new LinkedHashMap<>();
        if (!json.isEmpty()) {
            try (JsonParser in = Json.FACTORY.createParser(json)) {
                in.nextToken();
                addCells(in, "", cells);
            }
        }
        return cells;
    }

    private static void addCells(JsonParser in, String prefix, Map<String, String> cells) throws IOException {
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            String name = prefix + in.currentName();
            switch (in.nextToken()) {
                case START_OBJECT -> addCells(in, name + ".", cells);
                case START_ARRAY -> cells.put(name, valueAt(in));
                case VALUE_NULL -> cells.put(name, "");
                default -> cells.put(name, in.getText());
            }
        }
    }

    /** Writes compact metrics as a value, in the layout of what surrounds them. */
    public static void write(String json, JsonGenerator out) throws IOException {
        try (JsonParser in = Json.FACTORY.createParser(json.isEmpty() ? "{}" : json)) {
            in.nextToken();
            copy(in, out);
        }
    }

    private static String valueAt(JsonParser in) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = Json.FACTORY.createGenerator(text)) {
            copy(in, out);
        }
        return text.toString();
    }

    private static void copy(JsonParser in, JsonGenerator out) throws IOException {
        int depth = 0;
        do {
            JsonToken token = in.currentToken();
            if (!token.isNumeric()) {
                out.copyCurrentEvent(in);
            } else if (Character.isLetter(in.getText().charAt(in.getText().length() - 1))) {
                out.writeString(in.getText());
            } else {
                out.writeNumber(in.getText().replaceFirst("^(-?)\\.", "$10."));
            }
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        } while (depth > 0 && in.nextToken() != null);
    }
}
