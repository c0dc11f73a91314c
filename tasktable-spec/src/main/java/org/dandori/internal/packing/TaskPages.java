package org.dandori.internal.packing;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.dandori.internal.text.Compact;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * A list of tasks in which each page of {@link AlikeTasks} is kept packed. A task of such a page is made anew whenever
 * it is asked for. The static methods take any list, and save that work where it is one of these.
 */
public final class TaskPages extends AbstractList<Task> implements Compact<Task>, RandomAccess {
    private static final int PAGE = AlikeTasks.SIZE;
    private static final int MOST_PAGES_IN_A_PART = 100;
    private static final int MOST_CHARACTERS_IN_A_PART = 400_000;

    private final List<Page> pages = new ArrayList<>();
    private int size;
    private boolean fixed;

    /** @param plain empty if it is packed */
    private record Page(@Nullable AlikeTasks packed, List<Task> plain) {}

    public TaskPages() {}

    public TaskPages(List<Task> tasks) {
        int place = 0;
        while (place < tasks.size()) {
            AlikeTasks packed = packedAt(tasks, place);
            if (packed == null) {
                add(tasks.get(place++));
            } else {
                addPacked(packed);
                place += PAGE;
            }
        }
    }

    public static TaskPages of(List<AlikeTasks> packed) {
        TaskPages tasks = new TaskPages();
        packed.forEach(tasks::addPacked);
        return tasks;
    }

    /** The page that has the task at this place; null unless that is packed. */
    public static @Nullable AlikeTasks packedAt(List<Task> tasks, int place) {
        return tasks instanceof TaskPages paged && place < paged.size ? paged.pages.get(place / PAGE).packed : null;
    }

    public static String idAt(List<Task> tasks, int place) {
        AlikeTasks packed = packedAt(tasks, place);
        return packed == null ? tasks.get(place).id() : packed.id(place % PAGE);
    }

    /** The task at this place, or one that differs from it only in its texts. */
    public static Task likeOf(List<Task> tasks, int place) {
        AlikeTasks packed = packedAt(tasks, place);
        return packed == null ? tasks.get(place) : packed.first();
    }

    /** The tasks, with the first of each packed page standing for it. For questions that no text bears on. */
    public static List<Task> examples(List<Task> tasks) {
        if (!(tasks instanceof TaskPages paged)) {
            return tasks;
        }
        List<Task> examples = new ArrayList<>();
        for (Page page : paged.pages) {
            examples.addAll(page.packed == null ? page.plain : List.of(page.packed.first()));
        }
        return examples;
    }

    /** The places of the tasks that pass a test which no text bears on. */
    public static int[] placesWhere(List<Task> tasks, Predicate<Task> test) {
        int[] places = new int[1];
        int count = 0;
        int place = 0;
        while (place < tasks.size()) {
            int next = place + (packedAt(tasks, place) == null ? 1 : PAGE);
            if (test.test(likeOf(tasks, place))) {
                if (places.length < count + next - place) {
                    places = Arrays.copyOf(places, 2 * count + next - place);
                }
                while (place < next) {
                    places[count++] = place++;
                }
            }
            place = next;
        }
        return Arrays.copyOf(places, count);
    }

    /** As many tasks from this place on as make a message or a row: packed pages, or so many others at most. */
    public static List<Task> part(List<Task> tasks, int from, int mostPlain) {
        List<AlikeTasks> packed = packedRun(from, place -> packedAt(tasks, place));
        if (!packed.isEmpty()) {
            return of(packed);
        }
        int to = from;
        while (to < tasks.size() && to - from < mostPlain && (to % PAGE != 0 || packedAt(tasks, to) == null)) {
            to++;
        }
        return tasks.subList(from, to);
    }

    /**
     * The packed pages from this place on that make a message or a row.
     *
     * @param pageFrom gives the page that starts at a place; null if there is none that is packed
     */
    public static List<AlikeTasks> packedRun(int from, IntFunction<@Nullable AlikeTasks> pageFrom) {
        List<AlikeTasks> run = new ArrayList<>();
        long characters = 0;
        while (from % PAGE == 0 && run.size() < MOST_PAGES_IN_A_PART && characters < MOST_CHARACTERS_IN_A_PART) {
            AlikeTasks page = pageFrom.apply(from + run.size() * PAGE);
            if (page == null) {
                break;
            }
            run.add(page);
            characters += page.characters();
        }
        return run;
    }

    /** The pages of a {@link #part}; none if it is not packed. */
    public static List<AlikeTasks> packedIn(List<Task> part) {
        List<AlikeTasks> packed = new ArrayList<>();
        for (int place = 0; place < part.size(); place += PAGE) {
            AlikeTasks page = packedAt(part, place);
            if (page == null) {
                return List.of();
            }
            packed.add(page);
        }
        return packed;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Task get(int place) {
        Page page = pages.get(Objects.checkIndex(place, size) / PAGE);
        return page.packed == null ? page.plain.get(place % PAGE) : page.packed.get(place % PAGE);
    }

    @Override
    public boolean add(Task task) {
        requireChangeable();
        if (size % PAGE == 0) {
            pages.add(new Page(null, new ArrayList<>()));
        }
        opened(size).add(task);
        packIfLast(size++);
        return true;
    }

    /**
     * Adds the model with other texts.
     *
     * @param run of the same form as the model's, and with as many words
     * @param values for the model's swept names
     */
    public void addLike(Task model, String id, Command run, List<String> values) {
        requireChangeable();
        if (size == pages.size() * PAGE) {
            pages.add(new Page(null, new Variations(model)));
        }
        if (pages.get(size / PAGE).plain instanceof Variations page && page.model.equals(model)) {
            page.ids.add(id);
            page.commands.add(run);
            page.values.add(values);
            packIfLast(size++);
        } else {
            add(Variations.of(model, id, run, values));
        }
    }

    /** The tasks of the page that has this place, as a list that can be changed. */
    private List<Task> opened(int place) {
        Page page = pages.get(place / PAGE);
        if (page.packed != null || page.plain instanceof Variations) {
            page = new Page(null, page.packed != null ? unpacked(page.packed) : new ArrayList<>(page.plain));
            pages.set(place / PAGE, page);
        }
        return page.plain;
    }

    public void addPacked(AlikeTasks packed) {
        requireChangeable();
        if (size % PAGE == 0) {
            pages.add(new Page(packed, List.of()));
            size += PAGE;
        } else {
            addAll(unpacked(packed));
        }
    }

    /** Its page is packed again once its last task has been replaced. */
    @Override
    public Task set(int place, Task task) {
        requireChangeable();
        Task before = opened(Objects.checkIndex(place, size)).set(place % PAGE, task);
        packIfLast(place);
        return before;
    }

    /** Replaces the whole page that has this place. */
    public void setPacked(int place, AlikeTasks packed) {
        requireChangeable();
        Objects.checkIndex(place / PAGE * PAGE + PAGE - 1, size);
        pages.set(place / PAGE, new Page(packed, List.of()));
    }

    private void packIfLast(int place) {
        AlikeTasks packed = place % PAGE == PAGE - 1 ? AlikeTasks.of(pages.get(place / PAGE).plain) : null;
        if (packed != null) {
            pages.set(place / PAGE, new Page(packed, List.of()));
        }
    }

    private static List<Task> unpacked(AlikeTasks packed) {
        List<Task> tasks = new ArrayList<>(PAGE);
        for (int place = 0; place < PAGE; place++) {
            tasks.add(packed.get(place));
        }
        return tasks;
    }

    private void requireChangeable() {
        if (fixed) {
            throw new UnsupportedOperationException();
        }
    }

    @Override
    public List<Task> fixedCopy() {
        if (fixed) {
            return this;
        }
        TaskPages copy = new TaskPages(this);
        copy.fixed = true;
        return copy;
    }
}
