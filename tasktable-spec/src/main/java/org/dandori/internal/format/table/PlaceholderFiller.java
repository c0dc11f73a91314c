package org.dandori.internal.format.table;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.dandori.internal.format.template.ShellTemplate;
import org.dandori.internal.format.template.Template;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.paths.Globs;

/** Puts one variant's values into an entry's text, each written as its place demands. */
final class PlaceholderFiller {
    private final Variants variants;
    private final LongConsumer growth;
    private final Map<String, Map<String, Template>> templates = new HashMap<>();
    private final Set<String> used = new HashSet<>();
    private int index;
    private long fills;
    private String lastShell = "";
    private String shellPurpose = "for ";

    /** {@code growth} is told the length of every value put in. */
    PlaceholderFiller(Variants variants, LongConsumer growth) {
        this.variants = variants;
        this.growth = growth;
    }

    void select(int variant) {
        index = variant;
    }

    /** How often a text has depended on the variant, so far. */
    long fills() {
        return fills;
    }

    /** In any of its forms, or by any of its columns. */
    boolean used(String name) {
        return used.stream()
                .anyMatch(text -> text.equals(name) || text.startsWith(name + ".") || text.startsWith(name + "/"));
    }

    Value text(Value value) {
        return fill(value, "text", text -> Template.of(text, names(), UnaryOperator.identity()));
    }

    /** For a name that may be a pattern: wildcards in a value match only themselves. */
    Value pattern(Value value) {
        return fill(value, "pattern", text -> Template.of(text, names(), Globs::escape));
    }

    Value command(Value value, String shell) {
        if (!shell.equals(lastShell)) {
            lastShell = shell;
            shellPurpose = "for " + shell;
        }
        return fill(value, shellPurpose, text -> ShellTemplate.of(text, names(), shell));
    }

    private Set<String> names() {
        return variants.values().keySet();
    }

    private Value fill(Value value, String purpose, Function<String, Template> compiler) {
        if (names().isEmpty()) {
            return value;
        }
        Map<String, Template> known = templates.computeIfAbsent(purpose, unused -> new HashMap<>());
        Template template = value.as(text -> known.computeIfAbsent(text, compiler));
        if (template.holes().isEmpty()) {
            return value;
        }
        fills++;
        return value.withText(value.as(unused -> template.fill(this::lookUp)));
    }

    private String lookUp(String name) {
        used.add(name);
        String value = Objects.requireNonNull(variants.values().get(name)).apply(index);
        growth.accept(value.length());
        return value;
    }
}
