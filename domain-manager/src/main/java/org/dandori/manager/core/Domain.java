package org.dandori.manager.core;

import java.util.Optional;
import org.dandori.internal.protocol.UserProfile;

/** The core. One thread at a time may use it. Times are seconds since 1970 on a clock that never goes back. */
@SuppressWarnings("DoNotCallSuggester")
public final class Domain {
    /** @param founder becomes the first admin, if the store has no users */
    public Domain(Stored stored, String founder, double now) {}

    /** Applies one event. Nothing is granted until {@link #advance}, so that a burst costs one pass. */
    public void handle(double now, Event event) {
        throw new UnsupportedOperationException("not built yet");
    }

    /** Fires the timers that are due, grants what can be granted, and hands over what has come of it all. */
    public Outcome advance(double now) {
        throw new UnsupportedOperationException("not built yet");
    }

    /** The user, unless unknown or removed. */
    public Optional<UserProfile> user(String name) {
        throw new UnsupportedOperationException("not built yet");
    }

    /** The job's user, if the job is in the history. */
    public Optional<String> ownerOf(String job) {
        throw new UnsupportedOperationException("not built yet");
    }

    /** The session of the node's agent, if it is connected. */
    public Optional<Long> sessionOf(String node) {
        throw new UnsupportedOperationException("not built yet");
    }

    /** Whether the run belongs to the job and is on that node now. */
    public boolean isRunning(String node, String job, long run) {
        throw new UnsupportedOperationException("not built yet");
    }
}
