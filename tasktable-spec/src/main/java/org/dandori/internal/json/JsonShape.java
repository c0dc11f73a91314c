package org.dandori.internal.json;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.internal.format.encoding.TaskStreams;
import org.jspecify.annotations.Nullable;

/** What reflection says about a type that travels. Each part is worked out on first use; races repeat harmless work. */
public final class JsonShape {
    public enum Kind {
        TEXT,
        INT,
        LONG,
        DOUBLE,
        BOOLEAN,
        BYTES,
        ENUM,

        LIST,
        SET,
        MAP,
        RECORD,
        SEALED,
        TASKS
    }

    private static final Map<Type, JsonShape> KNOWN = new ConcurrentHashMap<>();

    /** The names of an enum's constants on the wire. */
    private static final ClassValue<Map<Object, String>> CONSTANTS = new ClassValue<>() {
        @Override
        protected Map<Object, String> computeValue(Class<?> type) {
            Map<Object, String> names = new HashMap<>();
            for (Object constant : type.getEnumConstants()) {
                String name = ((Enum<?>) constant).name();
                try {
                    names.put(constant, nameOf(type.getField(name), name.toLowerCase(Locale.ROOT)));
                } catch (NoSuchFieldException e) {
                    throw new LinkageError("a constant without its field", e);
                }
            }
            return names;
        }
    };

    final Class<?> raw;
    public final Kind kind;
    private final Type type;
    private volatile @Nullable Layout layout;
    private volatile @Nullable Map<String, Object> choices;

    private JsonShape(Type type) {
        this.type = type;
        raw = (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
        kind = kindOf(raw);
    }

    public static JsonShape of(Type type) {
        JsonShape shape = KNOWN.get(type);
        if (shape == null) {
            shape = type instanceof WildcardType wildcard ? of(wildcard.getUpperBounds()[0]) : new JsonShape(type);
            KNOWN.put(type, shape);
        }
        return shape;
    }

    private static Kind kindOf(Class<?> raw) {
        if (raw == String.class) {
            return Kind.TEXT;
        } else if (raw == int.class || raw == Integer.class) {
            return Kind.INT;
        } else if (raw == long.class || raw == Long.class) {
            return Kind.LONG;
        } else if (raw == double.class || raw == Double.class) {
            return Kind.DOUBLE;
        } else if (raw == boolean.class || raw == Boolean.class) {
            return Kind.BOOLEAN;
        } else if (raw == byte[].class) {
            return Kind.BYTES;
        } else if (raw.isEnum()) {
            return Kind.ENUM;
        } else if (raw == List.class || raw == Collection.class) {
            return Kind.LIST;
        } else if (raw == Set.class) {
            return Kind.SET;
        } else if (raw == Map.class) {
            return Kind.MAP;
        } else if (TaskStreams.handles(raw)) {
            return Kind.TASKS;
        } else if (raw.isRecord()) {
            return Kind.RECORD;
        } else if (raw.isSealed()) {
            return Kind.SEALED;
        }
        throw new IllegalStateException(raw.getName() + " has no JSON form");
    }

    /** The type of a collection's elements, of a map's keys (0) or of its values (1). */
    JsonShape argument(int index) {
        return of(((ParameterizedType) type).getActualTypeArguments()[index]);
    }

    /** An enum's constants, or the record classes under a sealed interface, by their names on the wire. */
    public Map<String, Object> choices() {
        Map<String, Object> known = choices;
        if (known == null) {
            known = new LinkedHashMap<>();
            if (kind == Kind.ENUM) {
                for (Object constant : raw.getEnumConstants()) {
                    known.put(nameOf((Enum<?>) constant), constant);
                }
            } else {
                addRecords(raw, known);
            }
            choices = known;
        }
        return known;
    }

    static String nameOf(Enum<?> constant) {
        return Objects.requireNonNull(
                CONSTANTS.get(constant.getDeclaringClass()).get(constant));
    }

    static String nameOf(AnnotatedElement element, String usual) {
        WireName kept = element.getDeclaredAnnotation(WireName.class);
        return kept == null ? usual : kept.value();
    }

    private static void addRecords(Class<?> sealed, Map<String, Object> records) {
        for (Class<?> permitted : sealed.getPermittedSubclasses()) {
            if (permitted.isSealed()) {
                addRecords(permitted, records);
                continue;
            }
            Object other = records.put(Json.nameOf(permitted), permitted);
            if (other != null && other != permitted) {
                throw new IllegalStateException(permitted + " and " + other + " have one name on the wire");
            }
        }
    }

    Layout layout() {
        Layout known = layout;
        if (known == null) {
            known = new Layout(raw);
            layout = known;
        }
        return known;
    }

    static final class Layout {
        final List<Field> fields = new ArrayList<>();
        final Map<String, Field> byName = new HashMap<>();
        final Constructor<?> constructor;

        Layout(Class<?> record) {
            RecordComponent[] components = record.getRecordComponents();
            Class<?>[] types = new Class<?>[components.length];
            for (int i = 0; i < components.length; i++) {
                types[i] = components[i].getType();
                Field field = new Field(components[i], i);
                fields.add(field);
                byName.put(field.name, field);
            }
            try {
                constructor = record.getDeclaredConstructor(types);
            } catch (NoSuchMethodException e) {
                throw new LinkageError("a record without its constructor", e);
            }
            constructor.setAccessible(true);
        }
    }

    static final class Field {
        final String name;
        final int index;
        /** Not its accessor, since Java 17 generates and compiles a class for each method that reflection calls often. */
        final java.lang.reflect.Field storage;

        final JsonShape shape;
        private final RecordComponent component;
        private volatile @Nullable Boolean nullable;

        Field(RecordComponent component, int index) {
            this.component = component;
            this.index = index;
            name = nameOf(component, component.getName());
            try {
                storage = component.getDeclaringRecord().getDeclaredField(component.getName());
            } catch (NoSuchFieldException e) {
                throw new LinkageError("a component without its field", e);
            }
            storage.setAccessible(true);
            shape = of(component.getGenericType());
        }

        boolean nullable() {
            Boolean known = nullable;
            if (known == null) {
                known = !shape.raw.isPrimitive() && component.getAnnotatedType().isAnnotationPresent(Nullable.class);
                nullable = known;
            }
            return known;
        }
    }
}
