package org.dandori.internal.format.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.dandori.internal.format.template.PathForm;
import org.dandori.internal.format.template.Template;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/** The names that have one value in a whole table: its {@code params}, and what {@code --set} gives. */
public final class Parameters {
    /** Parameters that use each other could otherwise double in length with each line. */
    private static final int LONGEST = 1 << 20;

    private final Map<String, String> settings;
    private final Map<String, String> values = new LinkedHashMap<>();
    private final Map<String, Location> declared = new HashMap<>();
    private final Set<String> used = new HashSet<>();

    Parameters(Map<String, String> settings) {
        this.settings = settings;
        values.putAll(settings);
    }

    /** Reads the words of {@code --set}. As with make, the last value for a name counts. */
    public static Map<String, String> parseSettings(List<String> words) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String word : words) {
            int equals = word.indexOf('=');
            if (equals < 0 || !Each.isName(word.substring(0, equals))) {
                throw new InputException("--set: write " + Printable.quote(word) + " as NAME=VALUE, such as q=30");
            }
            settings.put(word.substring(0, equals), word.substring(equals + 1));
        }
        return settings;
    }

    /** Takes a table's {@code params}. Each may use those above it. */
    public void declare(Value params) {
        Map<String, Value> fields = params.fields();
        for (String name : settings.keySet()) {
            if (!fields.containsKey(name) && !fields.isEmpty()) {
                throw params.error("--set names " + Printable.quote(name) + ", which is not among them"
                        + Nearest.of(name, fields.keySet())
                                .map(near -> "; did you mean " + Printable.quote(near) + "?")
                                .orElse("; they are " + Printable.shorten(String.join(", ", fields.keySet()), 200)));
            }
        }
        fields.forEach((name, value) -> {
            Each.requireName(name, params);
            if (value.isList()) {
                throw value.error("a parameter is one value; a list of them goes under a task's 'each'");
            }
            if (!settings.containsKey(name)) {
                if (value.form() == Value.Form.EMPTY) {
                    throw value.error("it has no value; give one with --set " + name + "=VALUE");
                }
                for (String mention : Each.mentionsIn(List.of(value))) {
                    String other = nameOf(mention, fields.keySet());
                    if (!other.isEmpty() && !declared.containsKey(other)) {
                        throw value.error("{" + mention + "} can be used only by the parameters below it");
                    }
                }
                values.put(name, fill(value).text());
            }
            declared.put(name, value.where());
        });
    }

    private static String nameOf(String mention, Set<String> names) {
        for (PathForm form : PathForm.values()) {
            if (names.contains(form.nameIn(mention))) {
                return form.nameIn(mention);
            }
        }
        return "";
    }

    boolean isEmpty() {
        return values.isEmpty();
    }

    Set<String> names() {
        return values.keySet();
    }

    /** One variant, with the parameters that are mentioned. */
    Variants among(Set<String> mentioned) {
        Set<String> wanted = new LinkedHashSet<>();
        mentioned.forEach(mention -> wanted.add(nameOf(mention, names())));
        wanted.remove("");
        used.addAll(wanted);
        List<Variants> factors = new ArrayList<>();
        wanted.forEach(name -> factors.add(Variants.of(name, List.of(values.getOrDefault(name, "")), mentioned)));
        return Variants.product(factors, Location.COMMAND_LINE);
    }

    /** For text outside a task's own fields. */
    public Value fill(Value value) {
        return fill(value, UnaryOperator.identity());
    }

    /** A parameter may be the whole pattern. Within one, its wildcards match only themselves. */
    Value fillPattern(Value value) {
        return fill(value, Globs.isGlob(value.text()) ? Globs::escape : UnaryOperator.identity());
    }

    private Value fill(Value value, UnaryOperator<String> writer) {
        if (isEmpty() || value.text().indexOf('{') < 0) {
            return value;
        }
        Variants mentioned = among(Each.mentionsIn(List.of(value)));
        long[] length = {0};
        return value.withText(Template.of(value.text(), mentioned.values().keySet(), writer)
                .fill(name -> {
                    String text =
                            mentioned.values().getOrDefault(name, index -> "").apply(0);
                    length[0] += text.length();
                    if (length[0] > LONGEST) {
                        throw value.error(Limits.exceeded("the parameters expand to too many characters", LONGEST));
                    }
                    return text;
                }));
    }

    /** A setting that changes nothing would give the old results under a new name. */
    void requireUsed(Location table, BiConsumer<Location, String> warn) {
        for (String name : names()) {
            Location where = declared.get(name);
            if (!used.contains(name) && where == null) {
                throw new InputException(
                        table, "--set names " + Printable.quote(name) + ", but there is no {" + name + "} in it");
            } else if (!used.contains(name) && where != null) {
                warn.accept(where, "params declares " + Printable.quote(name) + " but no field uses {" + name + "}");
            }
        }
    }
}
