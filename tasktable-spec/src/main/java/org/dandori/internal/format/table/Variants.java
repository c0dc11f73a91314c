package org.dandori.internal.format.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.dandori.internal.format.template.PathForm;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.SweptValues;

/**
 * The tasks that one entry stands for.
 *
 * @param values for each placeholder's name, its value in the task of a given index
 * @param swept those of the names that a task keeps as its {@link Task#values}, in order: not the derived forms
 * @param rows for messages, the rows of sheets that the task of a given index is made from; empty if there are none
 */
public record Variants(
        int count, Map<String, IntFunction<String>> values, List<String> swept, IntFunction<String> rows) {
    public static final Variants ONE = new Variants(1, Map.of(), List.of());

    public Variants {
        swept = List.copyOf(swept);
    }

    public Variants(int count, Map<String, IntFunction<String>> values, List<String> swept) {
        this(count, values, swept, index -> "");
    }

    Map<String, String> sweptValues(int index) {
        return SweptValues.of(swept, sweptTexts(index));
    }

    List<String> sweptTexts(int index) {
        List<String> own = new ArrayList<>(swept.size());
        for (int name = 0; name < swept.size(); name++) {
            own.add(Objects.requireNonNull(values.get(swept.get(name))).apply(index));
        }
        return own;
    }

    /** A task for each value, with those of the name's path forms that are mentioned. */
    static Variants of(String name, List<String> list, Set<String> mentioned) {
        Map<String, IntFunction<String>> values = new HashMap<>();
        for (PathForm form : PathForm.values()) {
            if (form == PathForm.WHOLE || mentioned.contains(name + form.suffix())) {
                values.put(name + form.suffix(), form.of(list::get));
            }
        }
        return new Variants(list.size(), values, List.of(name));
    }

    /** How many tasks lists of these sizes make. */
    public static int combinations(List<Integer> sizes, Location where) {
        double product = 1;
        for (int size : sizes) {
            product *= size;
        }
        if (product > Limits.TASKS) {
            String count = product < 1e18 ? Long.toString((long) product) : "too many";
            throw Limits.exceeded(where, "these values make " + count + " tasks", Limits.TASKS);
        }
        return (int) product;
    }

    /** Every combination of the factors' tasks; the last factor varies fastest. */
    static Variants product(List<Variants> factors, Location where) {
        int count = combinations(factors.stream().map(Variants::count).toList(), where);
        Map<String, IntFunction<String>> values = new HashMap<>();
        List<String> swept = new ArrayList<>();
        List<IntFunction<String>> rows = new ArrayList<>();
        int rest = count;
        for (Variants factor : factors) {
            rest /= factor.count;
            int stride = rest;
            factor.values.forEach(
                    (name, value) -> values.put(name, index -> value.apply(index / stride % factor.count)));
            swept.addAll(factor.swept);
            rows.add(index -> factor.rows.apply(index / stride % factor.count));
        }
        return new Variants(
                count,
                values,
                swept,
                index -> rows.stream()
                        .map(row -> row.apply(index))
                        .filter(row -> !row.isEmpty())
                        .collect(Collectors.joining(" and ")));
    }
}
