package org.dandori.manager.core.input;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Confidential;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Describes any request for the audit log, from its name and its fields, so that a new one needs no code here. */
public final class AuditEntries {
    private static final String WITHHELD = "(withheld)";
    private static final int LONGEST_VALUE = 500;
    private static final int MOST_DETAILS = 50;

    /** The first of these fields that a request has is what it is about. */
    private static final List<String> SUBJECTS = List.of("job", "node", "user", "name", "team", "group");

    /** A second guard, for text whose field should have been marked {@link Confidential}. */
    private static final Pattern SECRET_NAME =
            Pattern.compile("token|secret|invite|passw|credential|key|env", Pattern.CASE_INSENSITIVE);

    /** An invite, or the login in a URL. */
    private static final Pattern SECRET_TEXT = Pattern.compile("dandori_[\\w-]{40,}|(?<=://)[^/@\\s]+(?=@)");

    private final Map<String, String> details = new LinkedHashMap<>();

    private AuditEntries() {}

    /** @param more details that the request itself does not have */
    public static Audit.Entry of(double time, Caller caller, String via, Request<?> request, Map<String, String> more) {
        AuditEntries entry = new AuditEntries();
        entry.addFields((Record) request);
        entry.details.putAll(more);
        String subject = SUBJECTS.stream()
                .filter(entry.details::containsKey)
                .findFirst()
                .map(entry.details::remove)
                .orElse("");
        String action = Json.nameOf(request.getClass())
                .replaceAll("(?=\\p{Upper})", " ")
                .toLowerCase(Locale.ROOT);
        if (action.startsWith("set ") && entry.details.remove("create") != null) {
            action = action.replaceFirst("set", "add");
        }
        return new Audit.Entry(0, time, nameOf(caller), via, action, subject, entry.details);
    }

    public static String nameOf(Caller caller) {
        if (caller instanceof Caller.OfTask task) {
            return "job " + task.job();
        }
        return caller instanceof Caller.OfUser user ? user.name() : "node " + ((Caller.OfNode) caller).name();
    }

    private void addFields(Record record) {
        for (RecordComponent field : record.getClass().getRecordComponents()) {
            Object value = valueOf(field, record);
            if (value != null && !isUnset(value, field)) {
                add(field.getName(), field.isAnnotationPresent(Confidential.class) ? WITHHELD : value);
            }
        }
    }

    private static @Nullable Object valueOf(RecordComponent field, Record record) {
        try {
            return field.getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot read " + field, e);
        }
    }

    /** Where a null says "leave it", a zero or an empty text is a setting like any other. */
    private static boolean isUnset(Object value, RecordComponent field) {
        boolean empty = value.equals("")
                || value.equals(false)
                || (value instanceof Number number && number.doubleValue() == 0)
                || (value instanceof Collection<?> list && list.isEmpty())
                || (value instanceof Map<?, ?> map && map.isEmpty());
        return empty && !field.getAnnotatedType().isAnnotationPresent(Nullable.class);
    }

    private void add(String name, Object value) {
        if (value instanceof Number number) {
            put(name, name.startsWith("max") && number.doubleValue() < 0 ? "none" : text(number));
        } else if (value instanceof Boolean flag) {
            put(name, flag ? "yes" : "no");
        } else if (SECRET_NAME.matcher(name).find()) {
            put(name, WITHHELD);
        } else if (value instanceof Record record) {
            addFields(record);
        } else if (value instanceof Collection<?> list && list.stream().anyMatch(Record.class::isInstance)) {
            list.stream().limit(MOST_DETAILS).forEach(each -> add(name, each));
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, each) -> add(name + "." + text(key), each));
        } else {
            put(name, text(value));
        }
    }

    private static String text(Object value) {
        if (value instanceof Collection<?> list) {
            return list.stream().map(AuditEntries::text).collect(Collectors.joining(","));
        } else if (value instanceof Double number && Double.isFinite(number)) {
            return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
        } else if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        }
        return value instanceof String || value instanceof Number
                ? SECRET_TEXT.matcher(value.toString()).replaceAll(WITHHELD)
                : WITHHELD;
    }

    private void put(String name, String text) {
        if (details.size() < MOST_DETAILS) {
            details.merge(
                    Printable.shorten(name, LONGEST_VALUE),
                    Printable.shorten(text, LONGEST_VALUE),
                    (first, second) -> Printable.shorten(first + "," + second, LONGEST_VALUE));
        } else {
            details.put("more", "yes");
        }
    }
}
