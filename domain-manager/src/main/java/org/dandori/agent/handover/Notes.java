package org.dandori.agent.handover;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.dandori.internal.json.Json;

/**
 * At most one record of each type, which the parts of one build write and the same parts of the next read. So these
 * records are a stored format: they may gain components, and must keep those that they have.
 *
 * @param records as JSON, by their names
 */
public record Notes(Map<String, String> records) {
    public static Notes empty() {
        return new Notes(new TreeMap<>());
    }

    public void put(Record value) {
        records.put(Json.nameOf(value.getClass()), new String(Json.bytes(value), StandardCharsets.UTF_8));
    }

    public <T extends Record> Optional<T> find(Class<T> type) throws IOException {
        String json = records.get(Json.nameOf(type));
        return json == null ? Optional.empty() : Optional.of(Json.read(json, type));
    }

    public <T extends Record> T get(Class<T> type) throws IOException {
        return find(type).orElseThrow(() -> new IOException("the last build left no " + Json.nameOf(type)));
    }
}
