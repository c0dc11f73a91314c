package org.dandori.internal.json;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Describes formats as {@link Json} writes them, a line a name, and compares that with pinned lines.
 *
 * <p>A line is {@code OWNER: NAME = TYPE}. Owners and capitalized types are only labels that join the lines up: a class
 * takes whichever label is pinned at the place where it is found, so its Java name and package are free to change.
 */
final class WireNames {
    private static final String WHOLE = "format";
    private static final Set<JsonShape.Kind> WITHOUT_DEFAULT =
            EnumSet.of(JsonShape.Kind.ENUM, JsonShape.Kind.RECORD, JsonShape.Kind.SEALED, JsonShape.Kind.TASKS);

    final Set<String> lines = new TreeSet<>();
    final Set<String> faults = new TreeSet<>();

    /** Types by owner and name. */
    private final Map<String, Map<String, String>> pinned = new HashMap<>();

    private final Map<Class<?>, String> labels = new HashMap<>();
    private final Set<List<Object>> visited = new HashSet<>();

    WireNames(Map<String, Type> formats, Collection<String> pinnedLines) {
        for (String line : pinnedLines) {
            String[] parts = line.split(": | = ", 3);
            pinned.computeIfAbsent(parts[0], owner -> new TreeMap<>()).put(parts[1], parts[2]);
        }
        Map<String, List<Object>> members = new TreeMap<>();
        formats.forEach((name, type) -> members.put(name, wordsOf(JsonShape.of(type))));
        // The first pass only learns which label each class has, so that additions use the same.
        compare(WHOLE, members, true);
        visited.clear();
        compare(WHOLE, members, false);
    }

    static String withoutPackage(Class<?> type) {
        return type.getName().substring(type.getPackageName().length() + 1).replace('$', '.');
    }

    private void visit(String label, JsonShape shape, boolean pinnedOnly) {
        if (!visited.add(List.of(label, shape.raw))) {
            return;
        }
        labels.putIfAbsent(shape.raw, label);
        Map<String, List<Object>> members = new TreeMap<>();
        members.put("(kind)", List.of(shape.kind.name().toLowerCase(Locale.ROOT)));
        if (shape.kind == JsonShape.Kind.RECORD) {
            for (JsonShape.Field field : shape.layout().fields) {
                List<Object> words = wordsOf(field.shape);
                if (field.nullable()) {
                    words.add("or null");
                } else if (WITHOUT_DEFAULT.contains(field.shape.kind)
                        && pinned.containsKey(label)
                        && !pinned.get(label).containsKey(field.name)) {
                    faults.add(label + ": " + field.name + " is new and has no default; make it nullable");
                }
                members.put(field.name, words);
            }
        } else {
            shape.choices()
                    .forEach((name, choice) -> members.put(
                            name,
                            choice instanceof Class<?> variant ? wordsOf(JsonShape.of(variant)) : List.of("constant")));
        }
        compare(label, members, pinnedOnly);
    }

    private void compare(String owner, Map<String, List<Object>> members, boolean pinnedOnly) {
        Map<String, String> expected = pinned.getOrDefault(owner, Map.of());
        expected.keySet().stream()
                .filter(name -> !members.containsKey(name))
                .forEach(name -> faults.add(owner + ": " + name + " is gone"));
        members.forEach((name, words) -> {
            String was = expected.get(name);
            if (was == null && pinnedOnly) {
                return;
            }
            String type = spell(words, was == null ? List.of() : List.of(was.split(" ", -1)), pinnedOnly);
            lines.add(owner + ": " + name + " = " + type);
            if (was != null && !was.equals(type)) {
                faults.add(owner + ": " + name + " was " + was + " and is now " + type);
            }
        });
    }

    private String spell(List<Object> words, List<String> was, boolean pinnedOnly) {
        List<String> spelled = new ArrayList<>();
        for (Object word : words) {
            if (word instanceof JsonShape shape) {
                int place = spelled.size();
                String label =
                        place < was.size() && pinned.containsKey(was.get(place)) ? was.get(place) : labelOf(shape.raw);
                visit(label, shape, pinnedOnly);
                spelled.add(label);
            } else {
                spelled.add(word.toString());
            }
        }
        return String.join(" ", spelled);
    }

    private String labelOf(Class<?> type) {
        String label = labels.get(type);
        for (int number = 1; label == null; number++) {
            String free = withoutPackage(type) + (number == 1 ? "" : "#" + number);
            label = pinned.containsKey(free) || labels.containsValue(free) ? null : free;
        }
        return label;
    }

    /** The words of a type, with a shape in the place of each label. */
    private static List<Object> wordsOf(JsonShape shape) {
        List<Object> words = new ArrayList<>();
        switch (shape.kind) {
            case ENUM, RECORD, SEALED -> words.add(shape);
            case LIST, SET -> {
                words.addAll(List.of("list", "of"));
                words.addAll(wordsOf(shape.argument(0)));
            }
            case MAP -> {
                words.addAll(wordsOf(shape.argument(0)));
                words.add("to");
                words.addAll(wordsOf(shape.argument(1)));
            }
            case TASKS -> words.add(Json.nameOf(shape.raw));
            default -> words.add(shape.kind.name().toLowerCase(Locale.ROOT));
        }
        return words;
    }
}
