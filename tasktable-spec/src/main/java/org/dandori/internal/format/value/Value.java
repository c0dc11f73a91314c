package org.dandori.internal.format.value;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Sizes;

/**
 * Part of a user's file, as it was typed: {@code no} and {@code 010} are text until someone asks for a flag or a
 * number. Whatever cannot be given throws an {@link InputException} that names file, line and field.
 */
public final class Value {
    public enum Form {
        /** Nothing was typed. */
        EMPTY,
        TEXT,
        /** YAML's bare {@code null} or {@code ~}: text where text is wanted, else nothing. */
        NULL_WORD,
        /** A JSON number. */
        NUMBER,
        /** A spreadsheet's cell, in which a list is words. */
        CELL,
        LIST,
        MAP
    }

    private final Form form;
    private final Location where;
    private final String name;
    private final String text;
    private final List<Value> items;
    private final Map<String, Value> fields;
    private final long weight;

    private Value(
            Form form,
            Location where,
            String name,
            String text,
            List<Value> items,
            Map<String, Value> fields,
            long weight) {
        this.form = form;
        this.where = where;
        this.name = name;
        this.text = text;
        this.items = items;
        this.fields = fields;
        this.weight = weight;
    }

    public static Value scalar(Form form, Location where, String name, String text) {
        return new Value(form, where, name, text, List.of(), Map.of(), text.length() + 1L);
    }

    public static Value list(Location where, String name, List<Value> items) {
        long weight = 1;
        for (Value item : items) {
            weight += item.weight;
        }
        return new Value(Form.LIST, where, name, "", items, Map.of(), weight);
    }

    public static Value map(Location where, String name, Map<String, Value> fields) {
        long weight = 1;
        for (Map.Entry<String, Value> field : fields.entrySet()) {
            weight += field.getKey().length() + field.getValue().weight;
        }
        return new Value(Form.MAP, where, name, "", List.of(), fields, weight);
    }

    /** The same content, met again under another name. */
    Value movedTo(Location place, String newName) {
        return new Value(form, place, newName, text, items, fields, weight);
    }

    /** Other text in the same place. */
    public Value withText(String other) {
        return scalar(Form.TEXT, where, name, other);
    }

    public Form form() {
        return form;
    }

    /** Its length in characters with every alias written out. */
    public long weight() {
        return weight;
    }

    public Location where() {
        return where;
    }

    public boolean isEmpty() {
        return form == Form.EMPTY || form == Form.NULL_WORD;
    }

    public boolean isList() {
        return form == Form.LIST;
    }

    public boolean isMap() {
        return form == Form.MAP;
    }

    /** A fault in this value, to be thrown. */
    public InputException error(String cause) {
        return new InputException(cause).at(where, Printable.shorten(name, 80));
    }

    public String text() {
        if (isMap()) {
            throw error("expected text but found a mapping; put quotes around text that starts with { or holds ': '");
        }
        if (isList()) {
            throw error("expected one value but found a list");
        }
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == 0 || (c >= Character.MIN_SURROGATE && isHalfAt(i))) {
                throw error("a NUL or half a character cannot be passed to a program");
            }
        }
        return text;
    }

    private boolean isHalfAt(int index) {
        return Character.isSurrogate(text.charAt(index))
                && Character.isBmpCodePoint(text.codePointAt(index))
                && Character.isBmpCodePoint(text.codePointBefore(index + 1));
    }

    /** The text as {@code parser} understands it; the parser's {@link InputException} gains this place. */
    public <T> T as(Function<String, T> parser) {
        String typed = text();
        try {
            return parser.apply(typed);
        } catch (InputException e) {
            throw e.at(where, Printable.shorten(name, 80));
        }
    }

    public double number() {
        return as(Numbers::parse);
    }

    public double number(int least) {
        return as(typed -> Numbers.parse(typed, least));
    }

    public int whole(int least) {
        return as(typed -> Numbers.parseWhole(typed, least));
    }

    /** Bytes. The unit may be left out only by a JSON number. */
    public long size() {
        return as(typed -> Sizes.parse(form == Form.NUMBER ? typed + "B" : typed));
    }

    public double seconds() {
        return as(Durations::parse);
    }

    public boolean flag() {
        return switch (text().strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "y", "on", "1" -> true;
            case "false", "no", "n", "off", "0" -> false;
            default -> throw error(Printable.quote(text) + " is neither true nor false");
        };
    }

    /** One of an enum's constants, in any letter case. */
    public <E extends Enum<E>> E choice(Class<E> type) {
        Map<String, E> choices = new LinkedHashMap<>();
        for (E constant : type.getEnumConstants()) {
            choices.put(constant.name().toLowerCase(Locale.ROOT), constant);
        }
        E chosen = choices.get(text().strip().toLowerCase(Locale.ROOT));
        if (chosen == null) {
            throw error(Printable.quote(text) + " is not one of " + String.join(", ", choices.keySet())
                    + Nearest.hint(text, choices.keySet()));
        }
        return chosen;
    }

    /** A list's items. One value counts as a list of one, and nothing as a list of none. */
    public List<Value> items() {
        if (form == Form.CELL) {
            return as(ShellWords::split).stream().map(this::withText).toList();
        }
        return isList() || isEmpty() ? Collections.unmodifiableList(items) : List.of(this);
    }

    public List<String> texts() {
        return items().stream().map(Value::text).toList();
    }

    /** A list of names, whose brackets may be left out: {@code a, b}. */
    public List<String> names() {
        return isList() || isEmpty() ? texts() : List.of(text().strip().split("\\s*,\\s*", -1));
    }

    /** A mapping's entries, in the order typed. */
    public Map<String, Value> fields() {
        if (!isMap() && !isEmpty()) {
            throw error("expected 'name: value' fields but found " + (isList() ? "a list" : Printable.quote(text)));
        }
        return Collections.unmodifiableMap(fields);
    }

    /** This mapping, once it is known to have no field but these. */
    public Value only(String... names) {
        List<String> known = List.of(names);
        fields().forEach((key, value) -> {
            if (!known.contains(key)) {
                throw unknown("field", key, value.where, known);
            }
        });
        return this;
    }

    /** The field, unless it is absent or left empty. */
    public Optional<Value> find(String key) {
        return Optional.ofNullable(fields().get(key)).filter(value -> !value.isEmpty());
    }

    /** A field that must be there. */
    public Value get(String key) {
        return find(key).orElseThrow(() -> error("'" + key + "' is missing"));
    }

    public static InputException unknown(String what, String key, Location where, Collection<String> known) {
        String hint = key.indexOf(':') > 0 ? "; a colon needs a space after it" : Nearest.hint(key, known);
        return new InputException(
                where,
                "unknown " + what + " " + Printable.quote(key)
                        + (hint.isEmpty() ? "; known are " + String.join(", ", known) : hint));
    }
}
