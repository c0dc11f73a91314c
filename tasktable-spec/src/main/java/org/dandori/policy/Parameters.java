package org.dandori.policy;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A policy's settings, as in {@code --policy genetic:population=80}. A policy reads all of its own in its constructor,
 * so that a misspelt one is refused. A bad value is an {@link IllegalArgumentException} that names it.
 */
public final class Parameters {
    private final Map<String, String> values;
    private final Set<String> asked = new TreeSet<>();

    public Parameters(Map<String, String> values) {
        this.values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public static Parameters none() {
        return new Parameters(Map.of());
    }

    /** Reads {@code name=value,name=value}. */
    public static Parameters parse(String text) {
        Map<String, String> values = new TreeMap<>();
        for (String pair : text.split(",", -1)) {
            if (pair.isBlank()) {
                continue;
            }
            int equals = pair.indexOf('=');
            if (equals <= 0) {
                throw new IllegalArgumentException("write the parameter '" + pair + "' as name=value");
            }
            String name = pair.substring(0, equals).strip();
            if (values.put(name, pair.substring(equals + 1).strip()) != null) {
                throw new IllegalArgumentException("the parameter " + name + " is given twice");
            }
        }
        return new Parameters(values);
    }

    public String text(String name, String fallback) {
        asked.add(name);
        return values.getOrDefault(name, fallback);
    }

    /** The fallback where it was not given; a value outside the bounds is refused. */
    public double number(String name, double fallback, double least, double most) {
        String text = text(name, Double.toString(fallback));
        String complaint = "the parameter " + name + " must be a number from " + least + " to " + most + ", not ";
        try {
            double value = Double.parseDouble(text);
            if (value >= least && value <= most) {
                return value;
            }
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(complaint + "'" + text + "'", e);
        }
        throw new IllegalArgumentException(complaint + text);
    }

    public int whole(String name, int fallback, int least, int most) {
        String text = text(name, Integer.toString(fallback));
        if (!text.matches("-?[0-9]{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
            throw new IllegalArgumentException("the parameter " + name + " must be a whole number from " + least
                    + " to " + most + ", not '" + text + "'");
        }
        return Integer.parseInt(text);
    }

    /** Given as true, yes or on, or as false, no or off. */
    public boolean flag(String name, boolean fallback) {
        String text = text(name, Boolean.toString(fallback));
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default ->
                throw new IllegalArgumentException(
                        "the parameter " + name + " must be true or false, not '" + text + "'");
        };
    }

    /** Everything that was given, for a policy that checks the names itself. */
    public Map<String, String> all() {
        asked.addAll(values.keySet());
        return values;
    }

    /** Refuses the parameters that the policy has not read. */
    public void requireAllRead(String policy) {
        for (String name : values.keySet()) {
            if (!asked.contains(name)) {
                throw new IllegalArgumentException("the policy " + policy + " has no parameter '" + name
                        + "'; it takes " + (asked.isEmpty() ? "none" : String.join(", ", asked)));
            }
        }
    }
}
