package org.dandori.internal.folder;

import java.io.IOException;

/** Whose rights files are opened with. Calls must not nest. */
public interface Rights {
    /** Those of this process. */
    Rights OWN = new Rights() {
        @Override
        public <T> T call(Action<T> action) throws IOException {
            return action.run();
        }
    };

    <T> T call(Action<T> action) throws IOException;

    default void run(Step step) throws IOException {
        call(() -> {
            step.run();
            return true;
        });
    }

    /** Work on files that gives a result. */
    interface Action<T> {
        T run() throws IOException;
    }

    /** Work on files. */
    interface Step {
        void run() throws IOException;
    }
}
