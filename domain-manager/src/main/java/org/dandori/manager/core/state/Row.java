package org.dandori.manager.core.state;

import org.dandori.manager.core.output.Change;
import org.jspecify.annotations.Nullable;

/**
 * Something that is stored as one row. Whatever changes a stored value marks the row, and the next commit writes each
 * marked row once, so that no caller has to remember a save.
 */
public abstract class Row {
    /** Null while the row is being restored, and once it has been deleted. */
    private @Nullable PendingOutcome pending;

    private boolean marked;

    /** One stored value. */
    public final class Column<T> {
        private T value;

        Column(T value) {
            this.value = value;
        }

        public T get() {
            return value;
        }

        public void set(T next) {
            if (!next.equals(value)) {
                value = next;
                mark();
            }
        }
    }

    abstract Change toChange();

    /** From now on its changes are stored. A row that the store does not have yet is written at once. */
    public final void storeThrough(PendingOutcome outcome, boolean isNew) {
        pending = outcome;
        if (isNew) {
            mark();
        }
    }

    /** The row is being deleted, and must not be written again. */
    public final void stopStoring() {
        pending = null;
        marked = false;
    }

    public void mark() {
        if (!marked && pending != null) {
            marked = true;
            pending.marked.add(this);
        }
    }

    /** Tells whether it was marked. */
    final boolean unmark() {
        boolean was = marked;
        marked = false;
        return was;
    }
}
