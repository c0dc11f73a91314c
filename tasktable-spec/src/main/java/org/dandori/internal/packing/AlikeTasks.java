package org.dandori.internal.packing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.dandori.internal.text.SweptValues;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A thousand tasks of a sweep, which differ only in their texts. Those are, slot by slot, the id, the command's words,
 * the values of the variables and the swept values.
 *
 * @param first the first of them, which has every other field as they all do
 * @param columns for the slots in which they differ, in order
 */
public record AlikeTasks(Task first, List<Column> columns) {
    public static final int SIZE = 1000;

    /** These bound the memory that a short message can stand for. */
    private static final int MOST_SLOTS = 200;

    private static final int MOST_REPEATED = 4000;

    public AlikeTasks {
        columns = List.copyOf(columns);
        String fault = fault(first, columns);
        if (!fault.isEmpty()) {
            throw new IllegalArgumentException("packed tasks " + fault);
        }
    }

    /** Making a task later must never fail. */
    private static String fault(Task first, List<Column> columns) {
        int slots = slots(first);
        if (first.values().isEmpty() || columns.isEmpty() || columns.get(0).slot() != 0) {
            return "need swept values, and ids of their own";
        }
        long repeated = 0;
        int last = -1;
        for (Column column : columns) {
            if (column.slot() <= last || column.slot() >= slots) {
                return "have a column for no text";
            }
            if (column.slot() <= 1 && column.hasBlank()) {
                return "have a blank id or command";
            }
            last = column.slot();
            repeated += column.prefix().length() + column.suffix().length();
        }
        return slots > MOST_SLOTS || repeated > MOST_REPEATED ? "have too much text" : "";
    }

    /** Null unless there are {@link #SIZE} of them, and they are alike. */
    static @Nullable AlikeTasks of(List<Task> tasks) {
        Task first = tasks.get(0);
        if (tasks.size() != SIZE || first.values().isEmpty() || slots(first) > MOST_SLOTS) {
            return null;
        }
        String[][] texts = new String[slots(first)][SIZE];
        for (int place = 0; place < SIZE; place++) {
            if (tasks instanceof Variations known) {
                put(
                        known.ids.get(place),
                        known.commands.get(place),
                        first.env(),
                        known.values.get(place),
                        texts,
                        place);
                continue;
            }
            Task task = tasks.get(place);
            if (!areAlike(first, task)) {
                return null;
            }
            put(task.id(), task.run(), task.env(), task.values().values(), texts, place);
        }
        List<Column> columns = new ArrayList<>();
        for (int slot = 0; slot < texts.length; slot++) {
            if (!Arrays.stream(texts[slot]).allMatch(texts[slot][0]::equals)) {
                columns.add(Column.of(slot, texts[slot]));
            }
        }
        return fault(first, columns).isEmpty() ? new AlikeTasks(first, columns) : null;
    }

    private static void put(
            String id, Command run, Map<String, String> env, Collection<String> values, String[][] texts, int place) {
        texts[0][place] = id;
        int slot = put(words(run), texts, 1, place);
        put(values, texts, env.isEmpty() ? slot : put(env.values(), texts, slot, place), place);
    }

    private static int put(Collection<String> own, String[][] texts, int firstSlot, int place) {
        int slot = firstSlot;
        for (String text : own) {
            texts[slot++][place] = text;
        }
        return slot;
    }

    /** Whether they differ in nothing but their texts. */
    public static boolean areAlike(Task one, Task other) {
        return one.run().getClass() == other.run().getClass()
                && words(one.run()).size() == words(other.run()).size()
                && haveSameNames(one.env(), other.env())
                && haveSameNames(one.values(), other.values())
                && withTexts(one, other.id(), other.run(), other.env(), other.values())
                        .equals(other);
    }

    private static boolean haveSameNames(Map<String, String> one, Map<String, String> other) {
        if (one.size() != other.size() || one.isEmpty()) {
            return one.size() == other.size();
        }
        Iterator<String> names = other.keySet().iterator();
        for (String name : one.keySet()) {
            if (!name.equals(names.next())) {
                return false;
            }
        }
        return true;
    }

    private static int slots(Task task) {
        return 1 + words(task.run()).size() + task.env().size() + task.values().size();
    }

    private static List<String> words(Command command) {
        return command instanceof Command.Shell shell ? List.of(shell.text()) : ((Command.Argv) command).words();
    }

    /** The same texts in the other fields of that task. */
    public AlikeTasks like(Task model) {
        return new AlikeTasks(withTexts(model, first.id(), first.run(), first.env(), first.values()), columns);
    }

    public String id(int place) {
        return columns.get(0).text(place);
    }

    public Command run(int place) {
        if (first.run() instanceof Command.Argv exact) {
            return varies(1, exact.words().size()) ? new Command.Argv(texts(exact.words(), 1, place)) : exact;
        }
        return columns.size() > 1 && columns.get(1).slot() == 1
                ? new Command.Shell(columns.get(1).text(place))
                : first.run();
    }

    /** False if no text that differs among them has this character, which is no digit. */
    public boolean mayDifferIn(char c) {
        for (Column column : columns) {
            if (column.prefix().indexOf(c) >= 0
                    || column.suffix().indexOf(c) >= 0
                    || column.middles().indexOf(c) >= 0) {
                return true;
            }
        }
        return false;
    }

    public boolean haveOneEnvironment() {
        return !varies(1 + words(first.run()).size(), first.env().size());
    }

    public Task get(int place) {
        int slot = 1 + words(first.run()).size();
        Map<String, String> env = first.env();
        if (!haveOneEnvironment()) {
            Iterator<String> texts = texts(env.values(), slot, place).iterator();
            env = new HashMap<>();
            for (String name : first.env().keySet()) {
                env.put(name, texts.next());
            }
        }
        Map<String, String> values = SweptValues.of(
                List.copyOf(first.values().keySet()), texts(first.values().values(), slot + env.size(), place));
        return withTexts(first, id(place), run(place), env, values);
    }

    private boolean varies(int firstSlot, int count) {
        for (Column column : columns) {
            if (column.slot() >= firstSlot && column.slot() < firstSlot + count) {
                return true;
            }
        }
        return false;
    }

    private List<String> texts(Collection<String> usual, int firstSlot, int place) {
        List<String> texts = new ArrayList<>(usual);
        for (Column column : columns) {
            if (column.slot() >= firstSlot && column.slot() < firstSlot + texts.size()) {
                texts.set(column.slot() - firstSlot, column.text(place));
            }
        }
        return texts;
    }

    /** Roughly how long they are in a message. */
    int characters() {
        return columns.stream().mapToInt(Column::characters).sum()
                + first.setup().length()
                + length(words(first.run()))
                + length(first.env().values())
                + length(first.after())
                + length(first.inputs());
    }

    private static int length(Collection<String> texts) {
        return texts.stream().mapToInt(text -> text.length() + 3).sum();
    }

    static Task withTexts(Task task, String id, Command run, Map<String, String> env, Map<String, String> values) {
        return task.toBuilder().id(id).run(run).env(env).values(values).build();
    }
}
