package org.dandori.internal.command;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/** The functions that {@code export -f} has put among the submitter's variables. Other shells than bash drop them. */
public final class ExportedFunctions {
    private static final String PREFIX = "BASH_FUNC_";

    /** The name of each one's variable. */
    private final Map<String, String> variables = new HashMap<>();

    private final Map<String, String> environment;

    public ExportedFunctions(Map<String, String> environment) {
        this.environment = environment;
        for (String variable : environment.keySet()) {
            if (isDefinition(variable)) {
                variables.put(variable.substring(PREFIX.length(), variable.length() - 2), variable);
            }
        }
    }

    public static boolean isDefinition(String variable) {
        return variable.startsWith(PREFIX) && (variable.endsWith("%%") || variable.endsWith("()"));
    }

    public boolean isEmpty() {
        return variables.isEmpty();
    }

    public boolean has(String name) {
        return variables.containsKey(name);
    }

    /**
     * The variables that define the functions which the text names, and those which they name in turn. A name in quotes
     * counts, as in {@code xargs bash -c 'work $1'}.
     */
    public Map<String, String> namedIn(String text) {
        Map<String, String> found = new HashMap<>();
        Deque<String> unread = new ArrayDeque<>(List.of(text));
        while (!unread.isEmpty()) {
            StringTokenizer words = new StringTokenizer(unread.remove(), " \t\n;&|<>(){}`'\"=");
            while (words.hasMoreTokens()) {
                String variable = variables.get(words.nextToken());
                String definition = variable == null ? null : environment.get(variable);
                if (definition != null && found.put(variable, definition) == null) {
                    unread.add(definition);
                }
            }
        }
        return found;
    }
}
