package org.dandori.cli.slurm.options;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The options that were given, by their first names and in order, and the other words. */
public final class Options {
    private final List<Map.Entry<String, String>> given = new ArrayList<>();
    final List<String> rest = new ArrayList<>();

    public void add(String name, String value) {
        given.add(Map.entry(name, value));
    }

    public List<String> rest() {
        return rest;
    }

    public boolean has(String name) {
        return !all(name).isEmpty();
    }

    /** The last value; empty if there is none. */
    public String text(String name) {
        return text(name, "");
    }

    public String text(String name, String otherwise) {
        List<String> values = all(name);
        return values.isEmpty() ? otherwise : values.get(values.size() - 1);
    }

    public List<String> all(String name) {
        List<String> values = new ArrayList<>();
        for (Map.Entry<String, String> option : given) {
            if (option.getKey().equals(name)) {
                values.add(option.getValue());
            }
        }
        return values;
    }

    /** The items of all its values, which are separated by commas. */
    public List<String> list(String name) {
        List<String> items = new ArrayList<>();
        for (String value : all(name)) {
            items.addAll(SlurmValues.items(value));
        }
        return items;
    }

    /** 0 if it was not given. */
    public int count(String name) {
        return has(name) ? SlurmValues.count(name, text(name)) : 0;
    }

    /** Which of these was given last; empty if none was. */
    public String lastOf(String... names) {
        List<String> wanted = List.of(names);
        String last = "";
        for (Map.Entry<String, String> option : given) {
            last = wanted.contains(option.getKey()) ? option.getKey() : last;
        }
        return last;
    }

    public Set<String> names() {
        Set<String> names = new LinkedHashSet<>();
        given.forEach(option -> names.add(option.getKey()));
        return names;
    }

    public Options without(String... names) {
        Options fewer = new Options().under(this);
        fewer.given.removeIf(option -> List.of(names).contains(option.getKey()));
        return fewer;
    }

    /** These with others that win over them, and with the other words of those. */
    public Options under(Options stronger) {
        Options both = new Options();
        both.given.addAll(given);
        both.given.addAll(stronger.given);
        both.rest.addAll(stronger.rest);
        return both;
    }

    /** @param variables the option that each variable stands for */
    public static Options ofVariables(Map<String, String> environment, Map<String, String> variables) {
        Options found = new Options();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String value = environment.getOrDefault(variable.getKey(), "");
            if (!value.isEmpty()) {
                found.add(variable.getValue(), value);
            }
        }
        return found;
    }
}
