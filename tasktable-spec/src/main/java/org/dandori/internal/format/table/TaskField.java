package org.dandori.internal.format.table;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.jspecify.annotations.Nullable;

/** The fields that a task may have, by the names users type. */
public enum TaskField {
    ID("id", Shape.TEXT),
    RUN("run", Shape.TEXT),
    EACH("each", Shape.MAP),
    AFTER("after", Shape.LIST),
    AFTER_ANY("afterAny", Shape.LIST),
    ORDER("order", Shape.NUMBER),
    WORK("work", Shape.NUMBER),
    SECONDS_ON("secondsOn", Shape.MAP),
    KIND("kind", Shape.TEXT),
    CPUS("cpus", Shape.NUMBER),
    GPUS("gpus", Shape.NUMBER),
    GPU_MEMORY("gpuMemory", Shape.NUMBER),
    MEMORY("memory", Shape.NUMBER),
    MEMORY_MAX("memoryMax", Shape.NUMBER),
    MEMORY_WEIGHT("memoryWeight", Shape.NUMBER),
    EXCLUSIVE("exclusive", Shape.FLAG),
    REQUIRES("requires", Shape.MAP),
    USES("uses", Shape.MAP),
    ENV("env", Shape.MAP),
    DIR("dir", Shape.TEXT),
    SHELL("shell", Shape.TEXT),
    SETUP("setup", Shape.TEXT),
    IMAGE("image", Shape.TEXT),
    TIMEOUT("timeout", Shape.NUMBER),
    RETRIES("retries", Shape.NUMBER),
    MIGRATE("migrate", Shape.TEXT),
    CHECKPOINT_EVERY("checkpointEvery", Shape.NUMBER),
    STRICT("strict", Shape.FLAG),
    FOLDER("folder", Shape.TEXT),
    TTY("tty", Shape.FLAG),
    PORT("port", Shape.LIST),
    REPEATABLE("repeatable", Shape.FLAG),
    RANKS("ranks", Shape.NUMBER),
    INPUTS("inputs", Shape.LIST),
    OUTPUTS("outputs", Shape.LIST);

    /** What a field holds. A number may have a unit. */
    public enum Shape {
        TEXT,
        NUMBER,
        FLAG,
        LIST,
        MAP
    }

    private static final Map<String, TaskField> BY_NAME = new HashMap<>();

    static {
        for (TaskField field : values()) {
            BY_NAME.put(field.key, field);
            BY_NAME.put(fold(field.key), field);
        }
    }

    private final String key;
    private final Shape shape;

    TaskField(String key, Shape shape) {
        this.key = key;
        this.shape = shape;
    }

    public String key() {
        return key;
    }

    public Shape shape() {
        return shape;
    }

    public static List<String> keys() {
        return Arrays.stream(values()).map(TaskField::key).toList();
    }

    public static @Nullable TaskField find(String typed) {
        TaskField exact = BY_NAME.get(typed);
        return exact != null ? exact : BY_NAME.get(fold(typed));
    }

    public static TaskField named(String typed, Location where) {
        TaskField field = find(typed);
        if (field == null) {
            throw Value.unknown("field", typed, where, keys());
        }
        return field;
    }

    /** A name without what does not tell names apart: letter case, spaces, dashes and underscores. */
    public static String fold(String name) {
        return Nearest.fold(name);
    }
}
