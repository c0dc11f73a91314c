package org.dandori.engine;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.dandori.internal.packing.AlikeTasks;
import org.dandori.internal.packing.TaskPages;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * The end of a table that a policy has not been shown yet. Only ready tasks are kept back, and only behind others of
 * their like, so that seeing them would give the policy nothing else to start.
 */
final class SweepTail {
    private final Consumer<Task> show;
    private final Deque<List<Task>> pieces = new ArrayDeque<>();

    /** What the last tasks of the table are like; null if those are no sweep. */
    private @Nullable Task model;

    /** The place of the first of those. */
    private int start;

    /** Those of them that there has been news of, counted from the first. */
    private final BitSet touched = new BitSet();

    private int touchedCount;
    private int shown;
    private int hidden;

    /** @param show gets every task once, in the table's order */
    SweepTail(Consumer<Task> show) {
        this.show = show;
    }

    void add(List<Task> plain, List<AlikeTasks> packed) {
        Task like = model;
        if (like != null && plain.stream().allMatch(task -> AlikeTasks.areAlike(like, task))) {
            hide(plain);
        } else if (!plain.isEmpty()) {
            begin(null);
            hide(plain);
        }
        for (AlikeTasks page : packed) {
            if (model == null || !AlikeTasks.areAlike(model, page.first())) {
                begin(page.first().after().isEmpty() ? page.first() : null);
            }
            hide(TaskPages.of(List.of(page)));
        }
        if (model == null) {
            showWhile(Integer.MAX_VALUE);
        }
    }

    private void begin(@Nullable Task like) {
        showWhile(Integer.MAX_VALUE);
        model = like;
        start = shown;
        touched.clear();
        touchedCount = 0;
    }

    private void hide(List<Task> tasks) {
        if (!tasks.isEmpty()) {
            pieces.add(tasks);
            hidden += tasks.size();
        }
    }

    /** There is news of the task at this place, which must therefore be shown. */
    void touch(int place) {
        showWhile(place + 1L);
        if (model != null && place >= start && !touched.get(place - start)) {
            touched.set(place - start);
            touchedCount++;
        }
    }

    /** Shows more until so many of their like stand untouched. */
    void keepInView(int count) {
        showWhile((long) start + touchedCount + count);
    }

    private void showWhile(long fewerThan) {
        while (shown < fewerThan && !pieces.isEmpty()) {
            List<Task> piece = pieces.remove();
            piece.forEach(show);
            shown += piece.size();
            hidden -= piece.size();
        }
    }

    /** They are all like the last task that has been shown. */
    int hidden() {
        return hidden;
    }
}
