package org.dandori.internal.format.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.format.table.Variants;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** The lists of values that a sweep is given, and the arguments that each of its tasks gets from them. */
final class ValueLists {
    private static final Pattern TAB = Pattern.compile("\t");

    /** @param stride how many tasks in a row share one of its values */
    private record Values(List<List<String>> rows, boolean linked, int stride) {}

    private final @Nullable Pattern separator;
    private final boolean headed;
    private final List<Values> lists = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private int count = 1;
    private int latest = -1;
    private List<String> latestArguments = List.of();

    /** @param headed the first value of each list names it, or its columns */
    ValueLists(@Nullable Pattern separator, boolean headed) {
        this.separator = separator;
        this.headed = headed;
    }

    /** Numbers, which are neither split nor named. */
    void addArray(List<String> numbers) {
        names.add("");
        lists.add(new Values(numbers.stream().map(List::of).toList(), false, 1));
    }

    /** @param linked it advances with the list before it, instead of multiplying it */
    void add(List<String> values, boolean linked, Location where) {
        List<List<String>> rows = values.stream().map(this::split).toList();
        if (headed) {
            if (rows.size() == 1) {
                throw new InputException(where, "--header takes the first value for a name, and no other follows it");
            }
            names.addAll(rows.get(0));
        }
        lists.add(new Values(headed ? rows.subList(1, rows.size()) : rows, linked && !lists.isEmpty(), 1));
    }

    /** As in GNU parallel, a header alone splits at tabs, and only a separator of one's own trims the columns. */
    private List<String> split(String value) {
        if (separator == null) {
            return headed ? List.of(TAB.split(value, -1)) : List.of(value);
        }
        List<String> columns = List.of(separator.split(value, -1));
        return columns.stream().map(String::strip).toList();
    }

    /** Once all are added: every combination makes a task, and the last list varies fastest. */
    void multiply() {
        List<Integer> sizes = new ArrayList<>();
        for (int i = 0; i < lists.size(); i++) {
            int size = lists.get(i).rows().size();
            if (!lists.get(i).linked()) {
                sizes.add(size);
            } else if (size != lists.get(i - 1).rows().size()) {
                throw new InputException(
                        Location.COMMAND_LINE,
                        "linked lists must be of one length, not "
                                + lists.get(i - 1).rows().size() + " and " + size);
            }
        }
        count = Variants.combinations(sizes, Location.COMMAND_LINE);
        int stride = count;
        for (int i = 0; i < lists.size(); i++) {
            Values list = lists.get(i);
            stride /= list.linked() ? 1 : list.rows().size();
            lists.set(i, new Values(list.rows(), list.linked(), stride));
        }
    }

    int lists() {
        return lists.size();
    }

    int tasks() {
        return count;
    }

    /** Whether values are split into columns. */
    boolean splits() {
        return headed || separator != null;
    }

    /** What the headers call the arguments, in order; empty without headers. */
    List<String> names() {
        return headed ? names : List.of();
    }

    /** The most arguments that a task has. */
    int widest() {
        return lists.stream()
                .mapToInt(
                        list -> list.rows().stream().mapToInt(List::size).max().orElse(0))
                .sum();
    }

    /** What suggests that the values were written for a reader of CSV, which this is not. */
    Optional<String> doubt() {
        return Stream.concat(
                        names.stream(),
                        lists.stream().flatMap(list -> list.rows().stream()).flatMap(List::stream))
                .filter(column -> column.startsWith("\""))
                .findFirst()
                .map(column -> "the quotes in " + Printable.quote(column)
                        + " stay, and protect no separator; a table's 'each: {s: {rows: FILE}}' reads CSV");
    }

    List<String> arguments(int task) {
        if (task != latest) {
            latest = task;
            latestArguments = new ArrayList<>();
            lists.forEach(list -> latestArguments.addAll(row(list, task)));
        }
        return latestArguments;
    }

    private static List<String> row(Values list, int task) {
        return list.rows().get(task / list.stride() % list.rows().size());
    }

    /** Those columns, of the lists from the one given, in which every value passes the test. By task. */
    List<IntFunction<String>> columnsOf(int firstList, Predicate<String> test) {
        List<IntFunction<String>> columns = new ArrayList<>();
        for (Values list : lists.subList(firstList, lists.size())) {
            for (int i = 0; i < list.rows().get(0).size(); i++) {
                int column = i;
                if (list.rows().stream().allMatch(row -> column < row.size() && test.test(row.get(column)))) {
                    columns.add(task -> row(list, task).get(column));
                }
            }
        }
        return columns;
    }
}
