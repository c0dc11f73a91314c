package org.dandori.task;

import java.util.List;

/** Some of the tasks that were waited for failed, were skipped or were cancelled. All the others are done. */
public final class ChildFailedException extends Exception {
    private static final long serialVersionUID = 1;

    private final int count;
    private final String[] examples;

    ChildFailedException(String message, int count, List<String> examples) {
        super(message);
        this.count = count;
        this.examples = examples.toArray(String[]::new);
    }

    /** How many did not succeed. */
    public int count() {
        return count;
    }

    /** The ids of up to twenty of them, those that failed first. */
    public List<String> examples() {
        return List.of(examples);
    }
}
