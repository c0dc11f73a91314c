package org.dandori.internal.format.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.dandori.internal.format.value.Value.Form;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Reads YAML or JSON into {@link Value}s, with anchors and merges resolved and repeated keys refused. */
public final class Document {
    private static final Pattern JSON_START = Pattern.compile("\\s*+(\\[\\s*+)?\\{\\s*+\"");
    private static final Set<String> NULL_WORDS = Set.of("~", "null", "Null", "NULL");

    /** Takes what it needs from a document that stands on its first token. */
    public interface Walk<T> {
        T through(Document document) throws IOException;
    }

    /** Must consume the field's value, on whose first token the document stands. */
    public interface FieldVisitor {
        void visit(String key, Location where) throws IOException;
    }

    private final Source source;
    private final JsonParser in;
    private final @Nullable YamlTokens yaml;
    private final Map<String, Value> anchors = new HashMap<>();
    private final Set<String> usedAnchors = new HashSet<>();
    private long aliased;
    private int depth;
    private long values;
    private long anchored;

    private Document(Source source, JsonParser in) {
        this.source = source;
        this.in = in;
        this.yaml = in instanceof YamlTokens tokens ? tokens : null;
    }

    /** The whole of a YAML or JSON file. */
    public static Value read(Path file) {
        return walk(Source.of(file, file.toString()), document -> document.value("", document.here()));
    }

    /** The whole of a YAML or JSON text, which messages call {@code name}. */
    public static Value parse(String text, String name) {
        return walk(Source.of(text, name), document -> document.value("", document.here()));
    }

    static boolean looksLikeJson(String head) {
        return JSON_START.matcher(head).lookingAt();
    }

    public static <T> T walk(Source source, Walk<T> walk) {
        String extension = Source.extension(source.name());
        boolean json = extension.equals("json") || (!extension.matches("ya?ml") && looksLikeJson(source.head()));
        try (JsonParser in = json ? json(source) : YamlTokens.open(source)) {
            return new Document(source, in).whole(walk);
        } catch (IOException e) {
            throw Source.unreadable(source.name(), e);
        }
    }

    private static JsonParser json(Source source) throws IOException {
        return JsonFactory.builder()
                .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .build()
                .createParser(source.open());
    }

    private <T> T whole(Walk<T> walk) throws IOException {
        try {
            if (in.nextToken() == null) {
                throw new InputException(source.at(0), "there is nothing in it");
            }
            T result = walk.through(this);
            while (in.nextToken() != null) {
                Location second = here();
                if (!value("", second).isEmpty()) {
                    throw new InputException(second, "a second document starts here; a file holds one");
                }
            }
            return result;
        } catch (JsonProcessingException e) {
            throw malformed(e);
        }
    }

    public Location here() {
        return source.at(in.currentTokenLocation().getLineNr());
    }

    public boolean atMap() {
        return in.hasToken(JsonToken.START_OBJECT);
    }

    /** The anchor that the value about to be read defines. */
    @Nullable
    public String anchor() {
        return yaml == null ? null : yaml.anchor();
    }

    public boolean wasUsed(String anchor) {
        return usedAnchors.contains(anchor);
    }

    /** Hands over a list's items one by one, keeping none. */
    public void eachItem(String name, Location where, Consumer<Value> visitor) throws IOException {
        if (!in.hasToken(JsonToken.START_ARRAY) || anchor() != null) {
            value(name, where).items().forEach(visitor);
            return;
        }
        while (next() != JsonToken.END_ARRAY) {
            long valuesBefore = values;
            long anchoredBefore = anchored;
            visitor.accept(value(name, here()));
            values = anchored == anchoredBefore ? valuesBefore : values;
        }
    }

    public void eachField(FieldVisitor visitor) throws IOException {
        Map<String, Location> seen = new HashMap<>();
        while (next() != JsonToken.END_OBJECT) {
            String key = in.currentName();
            Location where = here();
            Location first = seen.putIfAbsent(key, where);
            if (first != null) {
                throw new InputException(
                        where, "the key " + Printable.quote(key) + " is repeated; it is first on line " + first.line());
            }
            next();
            visitor.visit(key, where);
        }
    }

    public Value value(String name, Location where) throws IOException {
        if (++values > Limits.VALUES) {
            throw Limits.exceeded(where, "too many values in one place", Limits.VALUES);
        }
        if (yaml != null && yaml.isCurrentAlias()) {
            return alias(in.getText(), where).movedTo(where, name);
        }
        if (++depth > Limits.NESTING) {
            throw Limits.exceeded(where, "nested too deeply", Limits.NESTING);
        }
        String anchor = anchor();
        Value value = switch (in.currentToken()) {
            case START_OBJECT -> map(name, where);
            case START_ARRAY -> list(name, where);
            case VALUE_NULL -> Value.scalar(Form.EMPTY, where, name, "");
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Value.scalar(Form.NUMBER, where, name, in.getText());
            default -> text(name, where);
        };
        depth--;
        if (anchor != null) {
            anchors.put(anchor, value);
            anchored++;
        }
        return value;
    }

    private Value text(String name, Location where) throws IOException {
        String text = in.getText();
        Form form = Form.TEXT;
        if (yaml != null && yaml.ownTag() != null) {
            throw new InputException(where, "YAML takes a leading ! for a tag; put the text in quotes");
        }
        if (yaml != null && yaml.isBare()) {
            form = text.isEmpty()
                    ? Form.EMPTY
                    : text.length() <= 4 && NULL_WORDS.contains(text) ? Form.NULL_WORD : form;
        }
        return Value.scalar(form, where, name, text);
    }

    private Value list(String name, Location where) throws IOException {
        List<Value> items = new ArrayList<>();
        while (next() != JsonToken.END_ARRAY) {
            items.add(value(name, here()));
        }
        return Value.list(where, name, items);
    }

    private Value map(String name, Location where) throws IOException {
        Map<String, Value> fields = new LinkedHashMap<>();
        eachField((key, place) -> {
            Value value = value(key, place);
            if (yaml == null || !key.equals("<<")) {
                fields.put(key, value);
            } else {
                value.items().forEach(merged -> merged.fields().forEach(fields::putIfAbsent));
            }
        });
        return Value.map(where, name, fields);
    }

    private Value alias(String anchor, Location where) {
        Value value = anchors.get(anchor);
        if (value == null) {
            String hint = Nearest.hint(anchor, anchors.keySet());
            throw new InputException(
                    where,
                    "no anchor " + Printable.quote(anchor) + " is complete before this alias"
                            + (hint.isEmpty() ? "; put quotes around text that starts with *" : hint));
        }
        usedAnchors.add(anchor);
        aliased += value.weight();
        if (aliased > Limits.BYTES) {
            throw Limits.exceeded(where, "aliases expand to too many characters", Limits.BYTES);
        }
        return value;
    }

    private JsonToken next() throws IOException {
        JsonToken token = in.nextToken();
        if (token == null) {
            throw new InputException(here(), "the text ends too soon");
        }
        return token;
    }

    /** The parsers give their reasons only as text, which is read here to add advice, and decides nothing else. */
    private InputException malformed(JsonProcessingException failure) {
        if (failure.getCause() instanceof MarkedYAMLException marked && marked.getProblemMark() != null) {
            int line = marked.getProblemMark().getLine() + 1;
            int start = marked.getContextMark() == null
                    ? line
                    : marked.getContextMark().getLine() + 1;
            String context = start == line ? "" : " (" + marked.getContext() + " from line " + start + ")";
            return new InputException(
                    source.at(line),
                    "not valid YAML: " + Printable.line(marked.getProblem()) + context + advice(marked));
        }
        if (failure.getCause() != null && failure.getCause().getCause() instanceof IOException) {
            return Source.unreadable(source.name(), failure);
        }
        JsonLocation place = failure.getLocation() == null ? in.currentLocation() : failure.getLocation();
        String cause = failure.getOriginalMessage()
                .replaceAll("\\[Source: .*?; line: (\\d+).*?]", "line $1")
                .replaceAll("(?s)(, from `|: enable `|, but got this instead).*", "");
        if (cause.startsWith("Expected a field name")) {
            cause = "a key must be text; put quotes around text that starts with {";
        }
        return new InputException(
                source.at(place.getLineNr()),
                "not valid " + (yaml == null ? "JSON" : "YAML") + ": " + Printable.shorten(cause, 200));
    }

    private String advice(MarkedYAMLException failure) {
        String problem = String.valueOf(failure.getProblem());
        if (problem.contains("TAB")) {
            return "; indent with spaces";
        }
        if (source.head().contains(":\u00A0")) {
            return "; a colon has a no-break space after it, as in text from a web page: type a plain space there";
        }
        return "; check the indentation, and put quotes around text that holds ': ' or starts with one of { [ * & ' \"";
    }
}
