package org.dandori.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;

/**
 * Records as JSON, for the wire and the store. It drives Jackson's streaming layer itself, because setting up data
 * binding would be the largest part of a short command's time. Measured with Jackson 2.23 on Java 17, a process that
 * writes and reads two small messages takes 89 ms of CPU this way and 275 ms with data binding, both from a class
 * archive (124 and 507 ms without one; an empty JVM takes 66). Once warm, data binding is the faster: 0.25 against 0.36
 * microseconds to write a file's entry, and 0.36 against 0.39 to read it. That repays its start only after a million
 * records.
 *
 * <p>A record is an object of its components. A value declared as a sealed interface is wrapped in an object whose one
 * key is its {@link #nameOf name}. Enums are lower case. Empty text and collections, zero and false are left out and
 * read back as such. Unknown fields are ignored. Any other missing value is an error unless declared nullable.
 */
public final class Json {
    /** In bytes; a message may be no longer either. */
    public static final int LONGEST_TEXT = 512 << 20;

    public static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(64)
                    .maxStringLength(LONGEST_TEXT)
                    .build())
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();

    private static final ClassValue<String> NAMES = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
            String name = type.getSimpleName();
            return JsonShape.nameOf(type, Character.toLowerCase(name.charAt(0)) + name.substring(1));
        }
    };

    private Json() {}

    /** A message's name on the wire: its {@link WireName}, or else its record's name with a small first letter. */
    public static String nameOf(Class<?> type) {
        return NAMES.get(type);
    }

    /** A record, without a wrapper. */
    public static byte[] bytes(Object value) {
        return bytes(value, value.getClass());
    }

    /** A value as the given type; wrapped in its name if that is a sealed interface. */
    public static byte[] bytes(Object value, Type type) {
        return encode(value, type, false);
    }

    public static String text(Object value) {
        return new String(bytes(value), StandardCharsets.UTF_8);
    }

    /** With nothing left out, for readers who do not know the defaults. */
    public static byte[] completeBytes(Object value, Type type) {
        return encode(value, type, true);
    }

    private static byte[] encode(Object value, Type type, boolean complete) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
            new JsonWriter(out, complete, null).write(value, JsonShape.of(type));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static <T> T read(String text, Class<T> type) throws MalformedException {
        return read(text.getBytes(StandardCharsets.UTF_8), type);
    }

    public static <T> T read(byte[] bytes, Class<T> type) throws MalformedException {
        return type.cast(parse(bytes, 0, bytes.length, reader -> reader.read(JsonShape.of(type))));
    }

    /** For what a person may have typed: an unknown field is an error, not a newer peer's addition. */
    public static <T> T readStrictly(byte[] bytes, Class<T> type) throws MalformedException {
        return type.cast(parse(bytes, 0, bytes.length, reader -> reader.strict().read(JsonShape.of(type))));
    }

    public interface Parsing<T> {
        T from(JsonReader reader) throws IOException;
    }

    public static <T> T parse(byte[] bytes, int offset, int length, Parsing<T> parsing) throws MalformedException {
        try (JsonParser in = FACTORY.createParser(bytes, offset, length)) {
            in.nextToken();
            T value = parsing.from(new JsonReader(in));
            if (in.nextToken() != null) {
                throw new MalformedException("more follows the end of the message");
            }
            return value;
        } catch (MalformedException e) {
            throw e;
        } catch (JsonProcessingException e) {
            throw new MalformedException(e.getOriginalMessage(), e);
        } catch (IOException | IllegalArgumentException e) {
            throw new MalformedException(String.valueOf(e.getMessage()), e);
        }
    }
}
