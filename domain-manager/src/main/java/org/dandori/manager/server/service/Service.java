package org.dandori.manager.server.service;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.manager.core.output.Effect;

/** A part of the manager beside its core: routes, files and background work of its own. */
public interface Service {
    /** Adds routes before any connection is accepted. Keep it quick, as a first command waits for it. */
    void install(ManagerContext manager, Routes routes) throws IOException;

    /**
     * A job has ended or was pruned, or a node or user was removed. One background thread brings these, in order. A
     * crash may lose one, so {@link #tidy} must reach the same end.
     */
    default void on(Effect effect) throws IOException {}

    /**
     * Pins have been committed, and nobody has been answered yet. This is the core's thread, so do not block. The first
     * call is a whole list, and comes before any connection. One that removes pins is also brought to {@link #on}.
     */
    default void pinned(Effect.Pinned pins) {}

    /** Called on that thread soon after the start, and hourly. */
    default void tidy() throws IOException {}

    /** Whether a file in the service's folder is a mere cache, which a backup leaves out. */
    default boolean isDispensable(Path file) {
        return false;
    }

    /** What the service keeps on the disk for the user. It is asked often. */
    default long bytesOf(String user) throws IOException {
        return 0;
    }

    /** Deletes what of that is a mere cache. */
    default void dropCopiesOf(String user) throws IOException {}

    /** The manager is stopping; its core still answers. */
    default void close() throws IOException {}
}
