package org.dandori.internal.format.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.SweptValues;

/**
 * The tasks that one entry stands for.
 *
 * @param values for each placeholder's name, its value in the task of a given index
 * @param swept those of the names that a task keeps as its {@link Task#values}, in order: not the derived forms
 */
public record Variants(int count, Map<String, IntFunction<String>> values, List<String> swept) {
    public static final Variants ONE = new Variants(1, Map.of(), List.of());

    public Variants {
        swept = List.copyOf(swept);
    }

    Map<String, String> sweptValues(int index) {
        List<String> own = new ArrayList<>(swept.size());
        for (String name : swept) {
            own.add(Objects.requireNonNull(values.get(name)).apply(index));
        }
        return SweptValues.of(swept, own);
    }

    /** Every combination of the lists' values; the last list varies fastest. */
    public static Variants product(Map<String, List<String>> lists, Location where) {
        double product = 1;
        for (List<String> list : lists.values()) {
            product *= list.size();
        }
        if (product > Limits.TASKS) {
            String count = product < 1e18 ? Long.toString((long) product) : "too many";
            throw Limits.exceeded(where, "these values make " + count + " tasks", Limits.TASKS);
        }
        Map<String, IntFunction<String>> values = new HashMap<>();
        int rest = (int) product;
        for (Map.Entry<String, List<String>> entry : lists.entrySet()) {
            List<String> list = entry.getValue();
            rest /= list.size();
            int stride = rest;
            values.put(entry.getKey(), index -> list.get(index / stride % list.size()));
        }
        return new Variants((int) product, values, List.copyOf(lists.keySet()));
    }
}
