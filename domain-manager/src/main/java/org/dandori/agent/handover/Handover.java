package org.dandori.agent.handover;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One try at replacing the agent's program. Closing it means that the try has failed, and that this build goes on. */
public final class Handover implements AutoCloseable {
    private final Set<Integer> descriptors = new HashSet<>();
    private final List<Runnable> resumptions = new ArrayList<>();

    /** Any other but the standard three is closed. */
    public void keepOpen(int descriptor) {
        descriptors.add(descriptor);
    }

    public Set<Integer> descriptors() {
        return descriptors;
    }

    /** For a part that stands still once it has written its notes, so that they stay true. */
    public void ifCalledOff(Runnable resumption) {
        resumptions.add(resumption);
    }

    @Override
    public void close() {
        resumptions.forEach(Runnable::run);
    }
}
