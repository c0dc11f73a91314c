package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.names.syntax.MentionedVariables;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.shell.ShellNode;
import org.jspecify.annotations.Nullable;

/** What one shell knows at a point of its text. A variable that a branch may have set has several possible values. */
final class Scope {
    private static final List<String> SEARCH_PATHS = List.of("PATH", "PYTHONPATH", "PERL5LIB", "RUBYLIB", "NODE_PATH");
    static final int MOST_VALUES = 32;
    static final List<String> UNKNOWN = List.of(WordMarks.UNKNOWN);

    /** Absolute, and in the job's folder starting with {@link WordMarks#FOLDER} unless the task spells that out. */
    String dir;

    String previousDir;
    /** {@code $0} */
    String name = "sh";
    /** The file being read, which differs from the name in one that is sourced. */
    String source = "";
    /** Null where they cannot be told. */
    @Nullable
    List<String> arguments = List.of();

    private final Map<String, String> job;
    private final Map<String, String> task;
    private final Map<String, List<String>> assigned = new HashMap<>();
    private final Map<String, ShellNode> functions = new HashMap<>();

    Scope(Map<String, String> job, Map<String, String> task, String dir) {
        this.job = job;
        this.task = task;
        this.dir = dir;
        previousDir = dir;
    }

    /** For a subshell or a script. Whether a variable is exported is not tracked. */
    Scope copy() {
        Scope copy = new Scope(job, task, dir);
        copy.name = name;
        copy.source = source;
        copy.arguments = arguments;
        copy.assigned.putAll(assigned);
        copy.functions.putAll(functions);
        return copy;
    }

    /** All that {@link #general} keeps. */
    List<String> searchPaths() {
        return SEARCH_PATHS.stream().map(this::value).toList();
    }

    /** With nothing of the task's own but where it looks for code, so that what is found serves other tasks too. */
    Scope general() {
        Scope general = new Scope(job, Map.of(), dir);
        general.arguments = null;
        for (String variable : SEARCH_PATHS) {
            general.set(variable, values(variable));
        }
        return general;
    }

    /** With the job's variables alone. */
    Scope inherited() {
        return new Scope(job, Map.of(), dir);
    }

    boolean hasOwnPath() {
        return assigned.containsKey("PATH") || task.containsKey("PATH");
    }

    /** Empty if it is not set. */
    List<String> values(String variable) {
        List<String> own = assigned.get(variable);
        if (own != null) {
            return own;
        }
        if (Character.isDigit(variable.charAt(0)) || variable.equals("@") || variable.equals("*")) {
            return positional(variable);
        }
        String value = switch (variable) {
            case "PWD", "SLURM_SUBMIT_DIR" -> dir;
            case "OLDPWD" -> previousDir;
            case "BASH_SOURCE" -> source;
            case "DANDORI_FOLDER" -> WordMarks.FOLDER;
            // A job that is yet to be submitted has a number that no file can be named after.
            case "DANDORI_JOB" -> job.getOrDefault(variable, "0");
            default -> task.getOrDefault(variable, job.get(variable));
        };
        return value != null ? List.of(value) : MentionedVariables.isPerNode(variable) ? UNKNOWN : List.of();
    }

    private List<String> positional(String variable) {
        if (variable.equals("0")) {
            return List.of(name);
        }
        if (arguments == null || variable.length() > 4) {
            return UNKNOWN;
        }
        if (!Character.isDigit(variable.charAt(0))) {
            return List.of(String.join(WordMarks.BREAK, arguments));
        }
        int place = Integer.parseInt(variable);
        return place >= 1 && place <= arguments.size() ? List.of(arguments.get(place - 1)) : List.of();
    }

    /** The value that was given last; empty if there is none. */
    String value(String variable) {
        List<String> values = values(variable);
        return values.isEmpty() ? "" : values.get(0);
    }

    void set(String variable, List<String> values) {
        assigned.put(variable, values);
    }

    /** The earlier values stay possible. */
    void maybeSet(String variable, List<String> values) {
        List<String> all = new ArrayList<>(values);
        values(variable).stream().filter(value -> !values.contains(value)).forEach(all::add);
        set(variable, all.size() > MOST_VALUES ? UNKNOWN : all);
    }

    void define(String function, ShellNode body) {
        functions.put(function, body);
    }

    @Nullable
    ShellNode function(String function) {
        return functions.get(function);
    }

    /** The text of a function that bash has exported; empty if there is none. */
    String exported(String function) {
        String variable = MentionedVariables.ofFunction(function);
        return task.getOrDefault(variable, job.getOrDefault(variable, ""));
    }

    String absolute(String path) {
        return path.startsWith("/") ? path : dir + "/" + path;
    }

    void enter(String path) {
        String target = path.equals("-") ? previousDir : absolute(path);
        previousDir = dir;
        dir = target;
    }
}
