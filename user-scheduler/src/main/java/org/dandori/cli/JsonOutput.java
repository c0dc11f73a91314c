package org.dandori.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;

/** What {@code --json} prints. */
public final class JsonOutput {
    private JsonOutput() {}

    /** Prints records, lists, maps or a tree. */
    public static void print(Context context, Object value) throws IOException {
        try (JsonGenerator json = open(context)) {
            new ObjectMapper().writeValue(json, value);
            json.writeRaw('\n');
        }
    }

    /** For a result too large to hold. End it with a line break, and close it. */
    public static JsonGenerator open(Context context) throws IOException {
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withArrayEmptySeparator("")
                .withObjectEmptySeparator("");
        return new JsonFactory()
                .createGenerator(context.out())
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT)
                .setPrettyPrinter(new DefaultPrettyPrinter(separators));
    }
}
