package org.dandori.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.io.IOException;
import org.dandori.internal.json.WireName;
import org.jspecify.annotations.Nullable;

/** What {@code --json} prints. */
public final class JsonOutput {
    private JsonOutput() {}

    /** Prints records, lists, maps or a tree. */
    public static void print(Context context, Object value) throws IOException {
        try (JsonGenerator json = open(context)) {
            mapper().writeValue(json, value);
            json.writeRaw('\n');
        }
    }

    /** Names a record's components as the wire does, so that renaming one in Java changes nothing that is printed. */
    public static ObjectMapper mapper() {
        return new ObjectMapper().setAnnotationIntrospector(new JacksonAnnotationIntrospector() {
            @Override
            public @Nullable PropertyName findNameForSerialization(Annotated member) {
                WireName kept = member.getAnnotation(WireName.class);
                return kept == null ? super.findNameForSerialization(member) : PropertyName.construct(kept.value());
            }
        });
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
