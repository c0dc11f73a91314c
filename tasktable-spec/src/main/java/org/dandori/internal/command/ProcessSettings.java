package org.dandori.internal.command;

import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * The umask and soft limits that a task inherits from its submitter. The launcher notes them in a variable before the
 * JVM raises its own limit of open files, and they travel with the job's other variables, through a manager of any
 * release.
 *
 * @param umask {@link #NO_UMASK} to leave the node's own
 * @param limits in the kernel's units, with {@link #UNLIMITED} for none
 */
public record ProcessSettings(int umask, Map<Resource, Long> limits) {
    /** Holds words such as {@code umask=0022 s=8192 t=unlimited}, with the letters and units of bash's {@code ulimit}. */
    public static final String VARIABLE = "DANDORI_PROCESS_SETTINGS";

    public static final int NO_UMASK = -1;
    public static final long UNLIMITED = Long.MAX_VALUE;
    public static final ProcessSettings NONE = new ProcessSettings(NO_UMASK, Map.of());

    /** A node asks for each task, and nearly always about the same text. */
    private static volatile Map.Entry<String, ProcessSettings> lastParsed = Map.entry("", NONE);

    /** What can be limited. */
    public enum Resource {
        CPU_TIME("t", 1),
        FILE_SIZE("f", 1024),
        DATA("d", 1024),
        STACK("s", 1024),
        CORE_FILE("c", 1024),
        RESIDENT_MEMORY("m", 1024),
        PROCESSES("u", 1),
        OPEN_FILES("n", 1),
        LOCKED_MEMORY("l", 1024),
        ADDRESS_SPACE("v", 1024);

        private final String letter;
        private final int unit;

        Resource(String letter, int unit) {
            this.letter = letter;
            this.unit = unit;
        }

        /** The option of {@code ulimit}. */
        public String letter() {
            return letter;
        }

        /** The amount as a POSIX shell's {@code ulimit} takes it, which counts files in blocks of 512 bytes. */
        public String forShell(long amount) {
            return amount == UNLIMITED
                    ? "unlimited"
                    : Long.toString(amount / (this == FILE_SIZE || this == CORE_FILE ? 512 : unit));
        }
    }

    /** Words that it does not know are passed over, since a later release may add some. */
    public static ProcessSettings in(Map<String, String> environment) {
        String text = environment.getOrDefault(VARIABLE, "");
        Map.Entry<String, ProcessSettings> last = lastParsed;
        if (!last.getKey().equals(text)) {
            last = Map.entry(text, parse(text));
            lastParsed = last;
        }
        return last.getValue();
    }

    private static ProcessSettings parse(String text) {
        Map<String, String> values = new HashMap<>();
        for (String word : text.split(" ", -1)) {
            int equals = word.indexOf('=');
            if (equals > 0) {
                values.put(word.substring(0, equals), word.substring(equals + 1));
            }
        }
        Map<Resource, Long> limits = new EnumMap<>(Resource.class);
        for (Resource resource : Resource.values()) {
            String value = values.getOrDefault(resource.letter, "");
            long amount = number(value, 10);
            if (value.equals("unlimited") || amount > UNLIMITED / resource.unit) {
                limits.put(resource, UNLIMITED);
            } else if (amount >= 0) {
                limits.put(resource, amount * resource.unit);
            }
        }
        long umask = number(values.getOrDefault("umask", ""), 8);
        return new ProcessSettings(
                umask < 0 || umask > 0777 ? NO_UMASK : (int) umask, Collections.unmodifiableMap(limits));
    }

    private static long number(String text, int radix) {
        try {
            return text.isEmpty() ? -1 : Long.parseLong(text, radix);
        } catch (NumberFormatException unknown) {
            return -1;
        }
    }
}
