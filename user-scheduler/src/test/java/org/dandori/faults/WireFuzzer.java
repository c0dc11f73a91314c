package org.dandori.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.RankRequest;
import org.dandori.internal.wire.Hello;
import org.dandori.table.Task;

/**
 * A Jazzer target for the wire's JSON: any bytes are called malformed, or give a message that reads back the same. The
 * first byte picks the family of messages. The seeds are made from the records, so new messages are covered unasked.
 */
public final class WireFuzzer {
    private static final List<Class<?>> FAMILIES = List.of(
            Hello.class,
            FromAgent.class,
            ToAgent.class,
            FromScheduler.class,
            ToScheduler.class,
            JobRequest.class,
            DomainRequest.class,
            ManagerRequest.class,
            FileRequest.class,
            RankRequest.class,
            RingMessage.class);

    private WireFuzzer() {}

    /** Writes the seeds into a folder. */
    public static void main(String[] arguments) throws IOException {
        List<String> seeds = seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.writeString(Path.of(arguments[0], "seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] data) throws IOException {
        accepts(data);
    }

    static boolean accepts(byte[] data) throws IOException {
        if (data.length == 0) {
            return false;
        }
        Class<?> family = FAMILIES.get(Math.floorMod(data[0] - 'a', FAMILIES.size()));
        Object message;
        try {
            message = Json.read(Arrays.copyOfRange(data, 1, data.length), family);
        } catch (MalformedException refused) {
            return false;
        }
        byte[] written = Json.bytes(message, family);
        if (!Arrays.equals(written, Json.bytes(Json.read(written, family), family))) {
            throw new AssertionError("reads back changed: " + new String(written, UTF_8));
        }
        return true;
    }

    /** One of every message, with every field. */
    static List<String> seeds() {
        List<String> seeds = new ArrayList<>();
        for (Class<?> family : FAMILIES) {
            char letter = (char) ('a' + FAMILIES.indexOf(family));
            examples(family).forEach(example -> seeds.add(letter + example));
        }
        return seeds;
    }

    private static Stream<String> examples(Class<?> family) {
        if (!family.isSealed()) {
            return Stream.of(example(family));
        }
        return Stream.of(family.getPermittedSubclasses())
                .flatMap(kind -> kind.isSealed()
                        ? examples(kind)
                        : Stream.of("{\"" + Json.nameOf(kind) + "\":" + example(kind) + "}"));
    }

    private static String example(Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            String last = example(arguments[arguments.length - 1]);
            return generic.getRawType().equals(Map.class) ? "{\"1\":" + last + "}" : "[" + last + "]";
        }
        Class<?> raw = (Class<?>) type;
        if (raw == Task.class) {
            return "{\"id\":\"a\",\"run\":[\"x\"],\"memory\":5,\"env\":{\"A\":\"b\"},\"requires\":{\"os\":[\"linux\"]}}";
        } else if (raw == AlikeTasks.class) {
            return """
                    {"first":{"id":"a1","run":["x"],"values":{"i":"1"}},\
                    "columns":[{"slot":0,"prefix":"a","start":1,"step":1}]}""";
        } else if (raw == String.class || raw == byte[].class) {
            return "\"YQ==\"";
        } else if (raw == boolean.class || raw == Boolean.class) {
            return "true";
        } else if (raw.isArray()) {
            return "[" + example(raw.getComponentType()) + "]";
        } else if (raw.isEnum()) {
            return "\"" + ((Enum<?>) raw.getEnumConstants()[0]).name().toLowerCase(Locale.ROOT) + "\"";
        } else if (raw.isRecord()) {
            return Stream.of(raw.getRecordComponents())
                    .map(field -> "\"" + field.getName() + "\":" + example(field.getGenericType()))
                    .collect(joining(",", "{", "}"));
        }
        return raw.isSealed() ? examples(raw).findFirst().orElseThrow() : "1";
    }
}
