package org.dandori.cli.slurm.options;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.TreeSet;
import org.dandori.cli.slurm.client.SlurmFailure;

/**
 * The options of one command, read as GNU's getopt reads them: scripts rely on {@code -N5}, on {@code --out} for {@code
 * --output}, and on a later option replacing an earlier one.
 */
public final class OptionTable {
    private final NavigableMap<String, Option> byName = new TreeMap<>();
    private final Map<Character, Option> byLetter = new HashMap<>();
    private final int failureStatus;

    private enum Value {
        NONE,
        REQUIRED,
        OPTIONAL
    }

    private record Option(String name, Value value) {}

    /**
     * @param definitions words such as {@code output/o=}: a name, its other names and letter after slashes, and then
     *     {@code =} if it needs a value or {@code ?} if it may have one
     */
    public OptionTable(int failureStatus, String definitions) {
        this.failureStatus = failureStatus;
        for (StringTokenizer words = new StringTokenizer(definitions); words.hasMoreTokens(); ) {
            String word = words.nextToken();
            Value value = word.endsWith("=") ? Value.REQUIRED : word.endsWith("?") ? Value.OPTIONAL : Value.NONE;
            String[] names = word.substring(0, word.length() - (value == Value.NONE ? 0 : 1))
                    .split("/", -1);
            Option option = new Option(names[0], value);
            for (String name : names) {
                if (name.length() == 1) {
                    byLetter.put(name.charAt(0), option);
                } else {
                    byName.put(name, option);
                }
            }
        }
    }

    /** The first names in such definitions. */
    static Set<String> namesIn(String definitions) {
        Set<String> names = new HashSet<>();
        new OptionTable(0, definitions).byName.values().forEach(option -> names.add(option.name));
        return names;
    }

    /** Options may stand anywhere among the other words. */
    public Options parse(List<String> words) {
        return parse(words, false);
    }

    /** All from the first other word on is left as it is. */
    public Options parseBeforeCommand(List<String> words) {
        return parse(words, true);
    }

    private Options parse(List<String> words, boolean stops) {
        Options found = new Options();
        Deque<String> left = new ArrayDeque<>(words);
        while (!left.isEmpty()) {
            String word = left.remove();
            if (word.equals("--")) {
                break;
            } else if (word.startsWith("--")) {
                readLong(word, left, found);
            } else if (word.startsWith("-") && word.length() > 1) {
                readLetters(word, left, found);
            } else {
                found.rest.add(word);
                if (stops) {
                    break;
                }
            }
        }
        found.rest.addAll(left);
        return found;
    }

    private void readLong(String word, Deque<String> left, Options found) {
        int equals = word.indexOf('=');
        Option option = find(word.substring(2, equals < 0 ? word.length() : equals), word);
        if (equals >= 0 && option.value == Value.NONE) {
            throw failure("option '--" + option.name + "' doesn't allow an argument");
        }
        if (equals < 0 && option.value == Value.REQUIRED && left.isEmpty()) {
            throw failure("option '--" + option.name + "' requires an argument");
        }
        found.add(
                option.name,
                equals >= 0 ? word.substring(equals + 1) : option.value == Value.REQUIRED ? left.remove() : "");
    }

    private Option find(String name, String word) {
        Option exact = byName.get(name);
        if (exact != null) {
            return exact;
        }
        Set<String> possible = new TreeSet<>();
        byName.subMap(name, name + Character.MAX_VALUE).values().forEach(option -> possible.add(option.name));
        if (possible.size() == 1) {
            return Objects.requireNonNull(byName.get(possible.iterator().next()));
        }
        throw failure(
                possible.isEmpty()
                        ? "unrecognized option '" + word + "'"
                        : "option '" + word + "' is ambiguous; possibilities: '--" + String.join("' '--", possible)
                                + "'");
    }

    private void readLetters(String word, Deque<String> left, Options found) {
        for (int place = 1; place < word.length(); place++) {
            Option option = byLetter.get(word.charAt(place));
            String after = word.substring(place + 1);
            if (option == null) {
                throw failure("invalid option -- '" + word.charAt(place) + "'");
            }
            if (option.value == Value.REQUIRED && after.isEmpty() && left.isEmpty()) {
                throw failure("option requires an argument -- '" + word.charAt(place) + "'");
            }
            if (option.value != Value.NONE) {
                found.add(option.name, after.isEmpty() && option.value == Value.REQUIRED ? left.remove() : after);
                return;
            }
            found.add(option.name, "");
        }
    }

    private SlurmFailure failure(String message) {
        return new SlurmFailure(failureStatus, message);
    }
}
