package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The order in which a job's tasks changed, so that each reader can ask for what is new to it. */
public final class TaskChanges {
    private final String generation;
    private final List<TaskEntry> entries = new ArrayList<>();
    private int furthestRead;

    /** What one reading found, and where the next begins. */
    public record Batch(List<TaskEntry> tasks, int next) {}

    TaskChanges(double now) {
        generation = Long.toString((long) (now * 1e6), Character.MAX_RADIX);
    }

    public void add(TaskEntry task) {
        if (task.logPosition < furthestRead) {
            task.logPosition = entries.size();
            entries.add(task);
        }
    }

    public int size() {
        return entries.size();
    }

    public Batch read(int from, int limit, Predicate<TaskEntry> wanted) {
        List<TaskEntry> found = new ArrayList<>();
        int position = from;
        for (; position < entries.size() && found.size() < limit; position++) {
            TaskEntry task = entries.get(position);
            if (task.logPosition == position && wanted.test(task)) {
                found.add(task);
            }
        }
        furthestRead = Math.max(furthestRead, position);
        return new Batch(found, position);
    }

    public String cursor(int position) {
        return generation + "." + position;
    }

    /** A cursor from before the job was last read from the store starts again. */
    public int position(String cursor) {
        String digits = cursor.startsWith(generation + ".") ? cursor.substring(generation.length() + 1) : "";
        return digits.matches("[0-9]{1,9}") ? Math.min(entries.size(), Integer.parseInt(digits)) : 0;
    }
}
